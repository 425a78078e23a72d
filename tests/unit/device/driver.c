/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA back end over a mock driver: old and odd machines, and the care of contexts. A process
 * loads one driver for good, so each test has its own. */
#include "common.h"
#include "mock-driver.h"

#include "cuda/tools.h"

#include <dlfcn.h>
#include <stdlib.h>

static const MsdagDeviceOptions cuda = { MSDAG_BACKEND_CUDA };

/* NULL in the parent, and when the test is skipped. */
static MockDriver *
load_mock (void)
{
  const char *path = g_test_get_filename (G_TEST_BUILT, "mock-driver.so", NULL);

  if (!g_test_subprocess ()) {
    g_autofree char *nvrtc = msdag_cuda_describe_nvrtc (0, NULL);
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

/* As write_scratch(), but it makes the folders too. */
static const char *
plant (const char *name, const char *text)
{
  g_autofree char *folder = g_path_get_dirname (scratch_path (name));

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  return write_scratch (name, text);
}

/* The files are empty, so the error tells which one was chosen. */
static void
check_cufft (int id, const char *pattern)
{
  MsdagDevice *device = open_with ((MsdagDeviceOptions){ MSDAG_BACKEND_CUDA, id });

  FAILS (msdag_fft_new (device, MSDAG_FFT_FORWARD, 8, 1, 1, &failure), MSDAG_ERROR_UNAVAILABLE,
      pattern);
  FAILS (msdag_cuda_describe_cufft (id, &failure), MSDAG_ERROR_UNAVAILABLE, pattern);
}

static void
test_cufft (void)
{
  MockDriver *mock = load_mock ();

  if (!mock)
    return;
  mock->n_devices = 2;
  mock->architecture = 75;
  mock->second_architecture = 70;
  plant ("libnvrtc.so.12", "");
  plant ("libnvrtc.so.13", "");
  plant ("libcufft.so.11", "");
  plant ("libcufft.so.12", "");
  set_variable ("LD_LIBRARY_PATH", scratch_path (""));
  check_cufft (0, "Cannot load */libcufft.so.12:*");
  check_cufft (1, "Cannot load */libcufft.so.11:*");
  FAILS (msdag_cuda_describe_nvrtc (0, &failure), MSDAG_ERROR_UNAVAILABLE, "*/libnvrtc.so.13:*");
  FAILS (msdag_cuda_describe_nvrtc (1, &failure), MSDAG_ERROR_UNAVAILABLE, "*/libnvrtc.so.12:*");
}

static void
test_cufft_11 (void)
{
  MockDriver *mock = load_mock ();

  if (!mock)
    return;
  mock->version = 12080;
  plant ("libnvrtc.so.12", "");
  plant ("libcufft.so.11", "");
  plant ("libcufft.so.12", "");
  set_variable ("LD_LIBRARY_PATH", scratch_path (""));
  check_cufft (0, "Cannot load */libcufft.so.11:*");
}

/* Puts NVRTC 12 in `libraries` and headers of `version` in `headers`, and returns the folders that
 * are then found, without the test's own at their start. */
static const char *
find_headers (const char *libraries, const char *headers, int version)
{
  g_autofree char *library = g_build_filename (libraries, "libnvrtc.so.12", NULL);
  g_autofree char *header = g_build_filename (headers, "cuda_runtime_api.h", NULL);
  g_autofree char *text = g_strdup_printf ("#pragma once\n#define CUDART_VERSION  %d\n", version);
  g_autofree char *root = realpath (scratch_path (""), NULL);

  plant (library, "");
  plant (header, text);
  set_variable ("LD_LIBRARY_PATH", scratch_path (libraries));
  g_autofree char *line = msdag_cuda_describe_headers (0, NULL);
  GString *found = g_string_new (line);
  g_string_replace (found, root, "", 0);
  return keep (g_string_free (found, FALSE), g_free);
}

static void
test_header_layouts (void)
{
  MockDriver *mock = load_mock ();

  if (!mock)
    return;
  mock->version = 12040;
  plant ("kit [1]/include/cccl/nv/target", "");
  g_assert_cmpstr (find_headers ("kit [1]/lib64", "kit [1]/include", 12040), ==,
      "/kit [1]/include, /kit [1]/include/cccl");
  plant ("usr/include/nv/target", "");
  g_assert_cmpstr (
      find_headers ("usr/lib/x86_64-linux-gnu", "usr/include", 12000), ==, "/usr/include");
  plant ("conda/targets/sbsa-linux/include/nv/target", "");
  g_assert_cmpstr (find_headers ("conda/lib", "conda/targets/sbsa-linux/include", 12090), ==,
      "/conda/targets/sbsa-linux/include");
  plant ("nvidia/cuda_cccl/include/nv/target", "");
  g_assert_cmpstr (find_headers ("nvidia/cuda_nvrtc/lib", "nvidia/cuda_runtime/include", 12090), ==,
      "/nvidia/cuda_runtime/include, /nvidia/cuda_cccl/include");

  g_assert_null (strstr (find_headers ("mixed/lib", "mixed/include", 13000), "mixed"));
  set_variable ("CUDA_HOME", scratch_path ("home"));
  plant ("home/include/nv/target", "");
  g_assert_true (
      g_str_has_suffix (find_headers ("mixed/lib", "home/include", 12060), "/home/include"));
  /* Headers without libcu++ give way to a whole toolkit. */
  g_assert_true (
      g_str_has_suffix (find_headers ("torch/lib", "torch/include", 12060), "/home/include"));
}

static void
test_real_headers (void)
{
  static const char source[] =
      "#include <cuda_fp16.h>\n#include \"cooperative_groups.h\"\n"
      "__global__ void k (__half *a) {\n"
      "  a[cooperative_groups::this_thread_block ().thread_rank ()] = 1.0f;\n}";
  g_autofree char *headers = g_test_subprocess () ? NULL : msdag_cuda_describe_headers (0, NULL);

  if (!g_test_subprocess () && !headers) {
    g_test_skip ("needs the toolkit's headers");
    return;
  }
  if (!load_mock ())
    return;
  MsdagDevice *device = open_with (cuda);
  keep (msdag_module_new (device, source, scratch_path (""), &failure), msdag_module_free);
  FAILS (msdag_module_new (device, source, NULL, &failure), MSDAG_ERROR_COMPILE, "*cuda_fp16.h*");
}

static void
test_limits (void)
{
  MockDriver *mock = load_mock ();

  if (!mock)
    return;
  g_assert_false (msdag_device_get_info (open_with (cuda))->integrated);
  mock->integrated = TRUE;
  MsdagDevice *device = open_with (cuda);
  g_assert_true (msdag_device_get_info (device)->integrated);

  MsdagModule *module =
      keep (msdag_module_new (device, make_source (""), NULL, &failure), msdag_module_free);
  const MsdagFunctionLimits limits =
      msdag_module_get_limits (module, msdag_module_get_function (module, "fold", NULL));
  g_assert_cmpuint (limits.threads, ==, MOCK_THREADS);
  g_assert_cmpuint (limits.shared_bytes, ==, MOCK_SHARED_BYTES - MOCK_FIXED_SHARED_BYTES);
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
  add_test ("/driver/cufft-suits-each-gpu", test_cufft);
  add_test ("/driver/cufft-suits-the-driver", test_cufft_11);
  add_test ("/driver/headers-are-found-in-each-layout", test_header_layouts);
  add_test ("/driver/users-files-see-the-toolkits-headers", test_real_headers);
  add_test ("/driver/limits-are-the-gpus-and-the-kernels", test_limits);
  add_test ("/driver/contexts-are-entered-once-and-left", test_contexts);
}
