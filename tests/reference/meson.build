rig = shared_module('rig', 'rig.c', 'rig-json.c', 'rig-video.c',
  dependencies: [dependency('gstreamer-video-1.0'), glib_deps])

# The distribution's Python comes first, since that is the one with its NumPy, SciPy and OpenCV.
python = find_program('/usr/bin/python3', 'python3')
foreach shard : ['1', '2', '3', '4']
  test('reference-' + shard, python,
    args: ['-m', 'pytest', '-q', '-ra', '--shard=@0@/4'.format(shard), meson.current_source_dir()],
    env: test_env, depends: [rig, plugin, test_plugin, msdag_command],
    suite: 'reference', timeout: 900, priority: 1)
endforeach
