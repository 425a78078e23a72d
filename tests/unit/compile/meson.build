foreach name : ['compile', 'layout', 'negotiate', 'negotiate-signals']
  test(name, executable('test-' + name, name + '.c', dependencies: element_dep),
    env: test_env, protocol: 'tap', suite: 'unit', timeout: 300)
endforeach
