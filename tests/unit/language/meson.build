foreach name : ['grammar', 'errors', 'limits', 'files', 'reach']
  test('language-' + name,
    executable('test-' + name, name + '.c', 'common.c', dependencies: msdag_dep),
    env: test_env, suite: 'unit', protocol: 'tap', timeout: 120)
endforeach
