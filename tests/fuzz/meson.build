foreach name : ['cube', 'graph', 'packets', 'params', 'sigmf', 'table', 'tasks']
  test('replay-' + name, executable('replay-' + name, name + '.c', 'replay.c', dependencies: msdag_dep),
    args: meson.current_source_dir() / 'inputs' / name, workdir: meson.current_source_dir() / 'files',
    env: test_env, suite: 'unit', protocol: 'tap', timeout: 120)

  # Built by ./run, with clang.
  executable('fuzz-' + name, name + '.c', dependencies: msdag_dep,
    link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
