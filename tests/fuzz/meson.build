foreach name : ['caps', 'cube', 'exif', 'graph', 'kernel', 'labels', 'metas', 'options', 'packets',
    'params', 'png', 'sigmf', 'spec', 'table', 'tasks']
  # `msdag run` loads the plugin.
  links = {'dependencies': element_dep, 'link_with': commands,
    'link_depends': name == 'options' ? plugin : []}
  test('replay-' + name, executable('replay-' + name, name + '.c', 'replay.c', kwargs: links),
    args: meson.current_source_dir() / 'inputs' / name, workdir: meson.current_source_dir() / 'files',
    env: test_env, suite: 'unit', protocol: 'tap', timeout: 120)

  # Built by ./run, with clang.
  executable('fuzz-' + name, name + '.c', kwargs: links,
    link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
