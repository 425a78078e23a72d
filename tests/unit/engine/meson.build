foreach name : ['plan', 'windows', 'patches', 'bundles', 'engine']
  test(name,
    executable('test-' + name, name + '.c', 'common.c', dependencies: test_backend_dep),
    env: test_env, protocol: 'tap', suite: 'unit', timeout: 300)
endforeach
