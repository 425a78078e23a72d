foreach name : ['cube', 'exif', 'graph', 'packets', 'params', 'sigmf', 'table', 'tasks']
  sources = [name + '.c', name == 'exif' ? files('../../lib/cli/run/exif.c') : []]
  test('replay-' + name, executable('replay-' + name, sources, 'replay.c', dependencies: msdag_dep),
    args: meson.current_source_dir() / 'inputs' / name, workdir: meson.current_source_dir() / 'files',
    env: test_env, suite: 'unit', protocol: 'tap', timeout: 120)

  # Built by ./run, with clang.
  executable('fuzz-' + name, sources, dependencies: msdag_dep,
    link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
