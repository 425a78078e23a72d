foreach name : ['plan', 'engine']
  test(name,
    executable('test-' + name, name + '.c', 'common.c', dependencies: msdag_dep),
    env: test_env, protocol: 'tap', suite: 'unit', timeout: 300)
endforeach
