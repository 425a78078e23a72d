test('cli', python, args: ['-m', 'pytest', '-q', '-ra', meson.current_source_dir()],
  env: test_env, depends: msdag_command, suite: 'cli', timeout: 300)
