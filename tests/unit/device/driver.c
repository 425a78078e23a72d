/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA back end over a mock driver: old and odd machines, and the care of contexts. A process
 * loads one driver for good, so each test has its own. */
#include "common.h"
#include "mock-driver.h"

#include "cuda/tools.h"

#include <dlfcn.h>

static const MsdagDeviceOptions cuda = { MSDAG_BACKEND_CUDA };

/* NULL in the parent, and when the test is skipped. */
static MockDriver *
load_mock (void)
{
  const char *path = g_test_get_filename (G_TEST_BUILT, "mock-driver.so", NULL);

  if (!g_test_subprocess ()) {
    g_autofree char *nvrtc = msdag_cuda_describe_nvrtc (NULL);
    if (nvrtc && g_file_test (path, G_FILE_TEST_EXISTS))
      is_in_child ();
    else
      g_test_skip ("needs NVRTC, and mock-driver.so beside this program");
    return NULL;
  }
  /* From now on, the loader knows it by its soname. */
  void *library = dlopen (path, RTLD_NOW);
  g_assert_nonnull (library);
  return dlsym (library, "mock_driver");
}

static void
test_no_driver (void)
{
  if (dlopen ("libcuda.so.1", RTLD_LAZY))
    g_test_skip ("this machine has a driver");
  else
    FAILS (msdag_device_open (&cuda, &failure), MSDAG_ERROR_UNAVAILABLE, "*. Install *");
}

static void
test_old_driver (void)
{
  MockDriver *mock = load_mock ();

  if (!mock)
    return;
  mock->version = 11080;
  FAILS (msdag_device_open (&cuda, &failure), MSDAG_ERROR_UNAVAILABLE, "*too old*11.8*525*");
}

static void
test_no_gpu (void)
{
  MockDriver *mock = load_mock ();

  if (!mock)
    return;
  mock->n_devices = 0;
  FAILS (msdag_device_open (&cuda, &failure), MSDAG_ERROR_UNAVAILABLE, "*nvidia-smi*");
}

static void
test_architectures (void)
{
  MockDriver *mock = load_mock ();

  if (!mock)
    return;
  FAILS (msdag_device_open (&(MsdagDeviceOptions){ MSDAG_BACKEND_CUDA, 1 }, &failure),
      MSDAG_ERROR_UNAVAILABLE, "*no GPU 1*cuda-device-id*");
  mock->architecture = 35;
  FAILS (msdag_device_open (&cuda, &failure), MSDAG_ERROR_UNAVAILABLE, "*too old*sm_35*");
  mock->architecture = 90;
  load_kernel (open_with (cuda), "", "reverse");
  g_assert_cmpmem (mock->image, 4, "\177ELF", 4);
  mock->architecture = 990;
  load_kernel (open_with (cuda), "", "reverse");
  g_assert_nonnull (strstr (mock->image, ".target sm_"));
}

/* An empty file does for NVRTC, since opening a device does not load it. */
static void
test_nvrtc_12 (void)
{
  MockDriver *mock = load_mock ();

  if (!mock)
    return;
  mock->version = 12040;
  write_scratch ("libnvrtc.so.12", "");
  write_scratch ("libnvrtc.so.13", "");
  set_variable ("LD_LIBRARY_PATH", scratch_path (""));
  FAILS (msdag_module_new (open_with (cuda), "", NULL, &failure), MSDAG_ERROR_UNAVAILABLE,
      "*libnvrtc.so.12*CUDA_HOME*");
}

static void
test_contexts (void)
{
  MockDriver *mock = load_mock ();
  int given;

  if (!mock)
    return;
  MsdagDevice *device = open_with (cuda);
  MsdagDevice *other = open_with ((MsdagDeviceOptions){
      MSDAG_BACKEND_CUDA, .context = &given, .trace_file = scratch_path ("trace.json") });
  MsdagStream *stream = new_stream (device, "own"), *other_stream = new_stream (other, "other");
  MsdagEvent *event = new_event (device);
  const MsdagLaunch launch = make_launch (load_kernel (device, "", "fold"), NULL, NULL);
  const MsdagLaunchNode nodes[] = { { launch }, { launch, (guint[]){ 0, 0 }, 2 } };
  MsdagLaunchGraph *graph =
      keep (msdag_launch_graph_new (device, nodes, 2, &failure), msdag_launch_graph_free);
  guint8 bytes[8];

  g_assert_cmpint (mock->edges, ==, 1);
  mock->pushes = 0;
  msdag_device_enter (device);
  OK (msdag_stream_copy (
      stream, MSDAG_COPY_UP, &(MsdagCopy){ bytes, bytes, 1, 2, 2, 4 }, &failure));
  OK (msdag_stream_launch (stream, &launch, &failure));
  OK (msdag_stream_launch_graph (stream, graph, &failure));
  OK (msdag_stream_record (stream, event, &failure));
  g_assert_cmpint (mock->pushes, ==, 1);
  OK (msdag_stream_zero (other_stream, bytes, 1, &failure));
  g_assert_true (mock->context == &given);
  OK (msdag_stream_wait (stream, event, &failure));
  g_assert_true (mock->context == mock);
  msdag_device_leave (device);

  FAILS (msdag_device_alloc_pinned (device, 77, &failure), MSDAG_ERROR_MEMORY,
      "*77 bytes of pinned*memory-limit*");
  mock->trapped = TRUE;
  FAILS (msdag_event_sleep (event, &failure), MSDAG_ERROR_DEVICE, "*process must be restarted*");
  free_all ();
  g_assert_cmpint (mock->depth, ==, 0);
  g_assert_cmpint (mock->live_objects, ==, 0);
}

void
add_driver_tests (void)
{
  add_test ("/driver/missing-is-named", test_no_driver);
  add_test ("/driver/too-old-is-named", test_old_driver);
  add_test ("/driver/no-gpu-is-named", test_no_gpu);
  add_test ("/driver/code-suits-the-gpu", test_architectures);
  add_test ("/driver/nvrtc-suits-the-driver", test_nvrtc_12);
  add_test ("/driver/contexts-are-entered-once-and-left", test_contexts);
}
