# The element with the switches of tests/backend. It is never installed.
test_plugin = shared_module('gstmsdag', link_whole: [element, test_backend])
