foreach name : ['schedulers', 'verifier']
  test(name, executable('test-' + name, name + '.c', dependencies: msdag_dep),
    env: test_env, suite: 'unit', protocol: 'tap', timeout: 120)
endforeach
