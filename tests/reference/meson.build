rig = shared_module('rig', 'rig.c',
  dependencies: [dependency('gstreamer-video-1.0'), glib_deps])

# The distribution's Python comes first, since that is the one with its NumPy, SciPy and OpenCV.
python = find_program('/usr/bin/python3', 'python3')
test('reference', python, args: ['-m', 'pytest', '-q', '-ra', meson.current_source_dir()],
  env: test_env, depends: rig, suite: 'reference', timeout: 1200)
