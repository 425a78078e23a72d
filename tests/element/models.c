/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cameras that share a model. tests/reference/test_infer.py has what a model computes. */
#include "source.h"
#include "usage.h"

#include <glib/gstdio.h>
#include <gst/app/app.h>

#define CAMERAS 5
#define FRAMES 40
#define ROUNDS 4
/* As docs/models.md promises. */
#define MOST_UNUSED_MODELS 4
#define HEAP_SLACK (4 * MIB)

/* Fields of onnx.proto, each as its key, its length and its bytes. */
#define SHAPE                                                                                      \
  "\x12\x19\x0a\x17\x08\x01\x12\x13\x0a\x03\x12\x01N\x0a\x02\x08\x01\x0a\x03\x12\x01h\x0a\x03\x12" \
  "\x01w"
/* y = Abs (x), both of N x 1 x h x w floats. */
static const char model_bytes[] = "\x08\x07\x42\x02\x10\x0d\x3a\x50"
                                  "\x0a\x0b\x0a\x01x\x12\x01y\x22\x03"
                                  "Abs"
                                  "\x12\x01g\x5a\x1e\x0a\x01x" SHAPE "\x62\x1e\x0a\x01y" SHAPE;

static char *folder, *model_path;

static void
write_model (void)
{
  folder = g_dir_make_tmp ("msdag-model-XXXXXX", NULL);
  model_path = g_build_filename (folder, "abs.onnx", NULL);
  fail_unless (g_file_set_contents (model_path, model_bytes, sizeof model_bytes - 1, NULL));
}

static void
remove_model (void)
{
  g_remove (model_path);
  g_remove (folder);
  g_clear_pointer (&model_path, g_free);
  g_clear_pointer (&folder, g_free);
}

static gboolean
lacks_runtime (const char *test)
{
  return test_skip_if (test, !g_getenv ("ORT_DYLIB_PATH"), "needs ONNX Runtime in ORT_DYLIB_PATH");
}

/* Its frames come out as they went in. With one thread, the runtime starts none of its own. */
static char *
describe_camera (const char *more)
{
  return g_strdup_printf ("threads=1 dag=\"infer(-in, '%s')\" %s", model_path, more);
}

static GstHarness *
camera_new (const char *more)
{
  g_autofree char *properties = describe_camera (more);
  return test_harness (properties, GREY);
}

static void
camera_free (GstHarness *camera)
{
  test_expect_no_complaint (camera->element);
  gst_harness_teardown (camera);
}

/* What the models' log has said. */
static atomic_uint loads, unloads, joint_batches;

static void
read_log (GstDebugCategory *category, GstDebugLevel level, const char *file, const char *function,
    int line, GObject *object, GstDebugMessage *message, gpointer unused)
{
  if (!g_str_equal (gst_debug_category_get_name (category), "msdagonnx")) {
    gst_debug_log_default (category, level, file, function, line, object, message, NULL);
    return;
  }
  const char *text = gst_debug_message_get (message);
  loads += g_str_has_prefix (text, "loaded abs.onnx");
  unloads += g_str_has_prefix (text, "unloaded abs.onnx");
  joint_batches +=
      g_str_has_prefix (text, "abs.onnx: a batch of") && !strstr (text, "from 1 graph");
}

/* It stays in place, since GStreamer leaks its list of functions at each later change. */
static void
watch_log (void)
{
  loads = unloads = joint_batches = 0;
  if (gst_debug_remove_log_function (gst_debug_log_default) > 0)
    gst_debug_add_log_function (read_log, NULL, NULL);
  gst_debug_set_threshold_for_name ("msdagonnx", GST_LEVEL_LOG);
}

static void
run_together (GstHarness **cameras, guint start)
{
  TestPusher pushers[CAMERAS];

  for (guint i = 0; i < CAMERAS; i++)
    test_pusher_start (&pushers[i], cameras[i], start + 100000 * i, FRAMES);
  for (guint i = 0; i < CAMERAS; i++) {
    fail_unless_equals_int (test_pusher_join (&pushers[i]), GST_FLOW_OK);
    test_pull_frames (cameras[i], start + 100000 * i, FRAMES, FALSE);
  }
}

GST_START_TEST (cameras_share_batches_and_each_gets_its_own_frames)
{
  const GstClockTime limit = gst_util_get_timestamp () + PATIENCE;
  GstHarness *cameras[CAMERAS];

  if (lacks_runtime (__func__))
    return;
  gst_object_unref (test_element (""));
  watch_log ();
  for (guint i = 0; i < CAMERAS; i++)
    cameras[i] = camera_new (i % 2 ? "batch-size=3" : "batch-size=1");
  run_together (cameras, 0);
  for (guint first = FRAMES; joint_batches == 0 && gst_util_get_timestamp () < limit;
       first += FRAMES)
    run_together (cameras, first);
  /* At most once for each of the sizes 1, 4, 16 and 64. */
  fail_unless (joint_batches > 0 && loads >= 1 && loads <= 4, "%u loads", loads);
  for (guint i = 0; i < CAMERAS; i++)
    camera_free (cameras[i]);
}
GST_END_TEST;

/* Each frame must come out before the next goes in, so no later frame can have freed it. */
static void
run_frame_by_frame (GstHarness *camera, guint first)
{
  for (guint i = first; i < first + FRAMES; i++) {
    test_push_frames (camera, i, 1);
    test_pull_frames (camera, i, 1, FALSE);
  }
}

GST_START_TEST (a_silent_blocked_or_removed_camera_holds_up_no_other)
{
  TestPusher pusher;

  if (lacks_runtime (__func__))
    return;
  GstHarness *silent = camera_new (""), *gathering = camera_new ("batch-size=4 " FOR_EVER);
  GstHarness *blocked = camera_new ("batch-size=2 depth=2"), *live = camera_new ("");

  run_frame_by_frame (silent, 0);
  test_push_frames (gathering, 0, 2);
  const gulong block = test_block (blocked);
  test_pusher_start (&pusher, blocked, 0, 10 * FRAMES);
  test_pusher_await_stall (&pusher, 1);
  run_frame_by_frame (live, 0);

  /* The first is the one that loaded the model. */
  camera_free (silent);
  camera_free (gathering);
  test_unblock (blocked, block);
  run_frame_by_frame (live, FRAMES);
  fail_unless_equals_int (test_pusher_join (&pusher), GST_FLOW_OK);
  test_pull_frames (blocked, 0, 10 * FRAMES, FALSE);
  camera_free (blocked);
  camera_free (live);
}
GST_END_TEST;

/* Whatever fails, one error says so, and what came out before it is right. */
GST_START_TEST (a_failed_call_lets_no_wrong_frame_out)
{
  guint failures = 0;

  if (lacks_runtime (__func__))
    return;
  /* A failure in the trial of a batch only makes the batches smaller, and so is quiet too. */
  for (guint call = 1, quiet = 0; quiet < (test_on_gpu () ? 3 : 30);
       call += test_on_gpu () ? 7 : 1) {
    g_autofree char *number = g_strdup_printf ("%u", call);
    g_autofree char *properties =
        g_strdup_printf ("threads=1 depth=1 batch-size=1 dag=\"1 - infer(in, '%s')\"", model_path);
    guint count = 0;

    g_setenv ("MSDAG_FAIL_CALL", number, TRUE);
    GstHarness *camera = test_harness (properties, GREY);
    for (guint i = 0; i < 3; i++)
      gst_harness_push (camera, test_frame (i));
    gst_harness_push_event (camera, gst_event_new_eos ());
    /* It is refused after a failure. */
    g_autoptr (GstQuery) drain = gst_query_new_drain ();
    gst_pad_peer_query (camera->srcpad, drain);
    for (GstBuffer *buffer; (buffer = gst_harness_try_pull (camera)); count++)
      test_check_frame (buffer, count, TRUE);
    if (count < 3)
      test_expect (camera->element, GST_MESSAGE_ERROR, "on purpose");
    failures += count < 3;
    quiet = count < 3 ? 0 : quiet + 1;
    gst_harness_teardown (camera);
    g_unsetenv ("MSDAG_FAIL_CALL");
  }
  fail_unless (failures > 3);
}
GST_END_TEST;

static GBytes *
pull_bytes (GstElement *pipeline, const char *sink)
{
  g_autoptr (GstSample) sample =
      gst_app_sink_try_pull_sample (GST_APP_SINK (test_child (pipeline, sink)), PATIENCE / 4);
  gpointer data = NULL;
  gsize size = 0;

  test_expect_no_complaint (pipeline);
  fail_unless (sample != NULL, "nothing reached %s", sink);
  gst_buffer_extract_dup (gst_sample_get_buffer (sample), 0, G_MAXSIZE, &data, &size);
  return g_bytes_new_take (data, size);
}

#define BRANCH(name, elements) " t. ! queue ! " elements " ! appsink sync=false name=" name
#define FROM_CUDA_MEMORY(name)                                                                     \
  BRANCH (name,                                                                                    \
      "cudaupload ! video/x-raw(memory:CUDAMemory) ! msdagbin name=of_" name                       \
      " dag=\"infer(-luma(in), '%s') | tensor\"")

/* The model is in the primary context, and these frames are in GStreamer's. */
GST_START_TEST (cameras_in_cuda_memory_share_a_model_and_upload_nothing)
{
  if (test_skip_if (__func__, !test_on_gpu (), "needs a GPU") || lacks_runtime (__func__))
    return;
  GstElement *pipeline = test_pipeline (
      "videotestsrc num-buffers=%d pattern=snow ! video/x-raw, format=NV12, width=320, height=240 "
      "! tee name=t" FROM_CUDA_MEMORY ("a") FROM_CUDA_MEMORY ("b")
          BRANCH ("plain", "msdagbin dag=\"abs(luma(in)) | tensor\""),
      FRAMES, model_path, model_path);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < FRAMES; i++) {
    g_autoptr (GBytes) plain = pull_bytes (pipeline, "plain");
    g_autoptr (GBytes) a = pull_bytes (pipeline, "a");
    g_autoptr (GBytes) b = pull_bytes (pipeline, "b");
    fail_unless (g_bytes_equal (a, plain) && g_bytes_equal (b, plain), "frame %u differs", i);
  }
  fail_unless (test_stat (test_child (pipeline, "of_a"), "bytes-uploaded") == 0);
  test_free (pipeline);
}
GST_END_TEST;

typedef struct {
  TestSource *source;
  TestWatcher *watcher;
  GThread *thread;
  atomic_bool stops;
} Camera;

static gpointer
film (gpointer data)
{
  Camera *camera = data;

  while (!camera->stops && test_source_push (camera->source, 4) == GST_FLOW_OK)
    ;
  return NULL;
}

static void
switch_on (Camera *camera, int width)
{
  g_autofree char *properties = describe_camera ("batch-size=4");

  camera->source = test_source_new (properties, FALSE);
  camera->watcher = test_watch (camera->source->harness->sinkpad, FALSE);
  camera->stops = FALSE;
  test_source_set_size (camera->source, width, 2 * HEIGHT);
  camera->thread = g_thread_new ("camera", film, camera);
  TEST_AWAIT (test_watcher_get_count (camera->watcher) > 0);
}

static void
stop_filming (Camera *camera)
{
  camera->stops = TRUE;
  g_thread_join (camera->thread);
}

/* Unless it `settles`, it goes with frames in flight. */
static void
switch_off (Camera *camera, gboolean settles)
{
  stop_filming (camera);
  if (settles)
    test_source_settle (camera->source, camera->watcher);
  test_source_free (camera->source);
}

static void
visit (int width)
{
  g_autofree char *properties = describe_camera ("batch-size=1");
  g_autofree char *caps = g_strdup_printf (
      "video/x-raw, format=GRAY8, width=%d, height=%d, framerate=30/1", width, HEIGHT);
  GstHarness *camera = test_harness (properties, caps);
  const gsize size = (gsize) width * HEIGHT;

  gst_harness_push (camera, gst_buffer_new_wrapped (g_malloc0 (size), size));
  g_autoptr (GstBuffer) frame = gst_harness_pull (camera);
  fail_unless (frame != NULL);
  camera_free (camera);
}

/* Each width of frame is a model of its own. */
GST_START_TEST (a_gpu_keeps_the_last_few_models_for_cameras_that_come_back)
{
  if (lacks_runtime (__func__))
    return;
  const gboolean imitates_gpu = !test_on_gpu () && !g_getenv ("MSDAG_CPU_SHUFFLE");
  if (imitates_gpu)
    g_setenv ("MSDAG_CPU_SHUFFLE", "1", TRUE);
  gst_object_unref (test_element (""));
  watch_log ();
  for (int i = 1; i <= MOST_UNUSED_MODELS; i++)
    visit (i * WIDTH);

  const guint first_loads = loads;
  visit (WIDTH);
  fail_unless (first_loads >= MOST_UNUSED_MODELS && loads == first_loads && unloads == 0);

  /* The second has now been unused for longest. */
  visit ((MOST_UNUSED_MODELS + 1) * WIDTH);
  TEST_AWAIT (unloads == 1);
  const guint later_loads = loads;
  visit (WIDTH);
  fail_unless (loads == later_loads);
  visit (2 * WIDTH);
  fail_unless (loads > later_loads);
  if (imitates_gpu)
    g_unsetenv ("MSDAG_CPU_SHUFFLE");
}
GST_END_TEST;

/* One camera keeps the model loaded throughout. That of the other width is its model's only user.
 */
GST_START_TEST (memory_stays_flat_while_cameras_come_and_go)
{
  const gint64 round_time =
      (gint64) (test_setting ("MSDAG_SOAK_SECONDS", 1) * G_USEC_PER_SEC / ROUNDS);
  Camera keeper, cameras[CAMERAS];
  TestUsage warm = { 0 };
  guint changes = 0;

  if (lacks_runtime (__func__))
    return;
  switch_on (&keeper, WIDTH);
  stop_filming (&keeper);
  test_source_settle (keeper.source, keeper.watcher);
  for (guint round = 0; round < ROUNDS; round++) {
    const gint64 end = g_get_monotonic_time () + round_time;

    /* More frames at once would let its own pools grow, as the threads happen to run. */
    fail_unless_equals_int (test_source_push (keeper.source, 1), GST_FLOW_OK);
    test_source_settle (keeper.source, keeper.watcher);
    for (guint i = 0; i < CAMERAS; i++)
      switch_on (&cameras[i], i == 0 ? 2 * WIDTH : WIDTH);
    do {
      const guint i = changes++ % CAMERAS;
      switch_off (&cameras[i], changes % 2);
      switch_on (&cameras[i], i == 0 ? 2 * WIDTH : WIDTH);
    } while (g_get_monotonic_time () < end);
    for (guint i = 0; i < CAMERAS; i++)
      switch_off (&cameras[i], TRUE);

    const TestUsage now = test_usage ();
    test_print_usage ("after a round", &now);
    if (round == 1)
      warm = now;
  }
  test_check_flat (&warm, HEAP_SLACK);
  g_print ("%u cameras came and went\n", changes + ROUNDS * CAMERAS);
  test_source_free (keeper.source);
}
GST_END_TEST;

void
add_models (TCase *tests)
{
  tcase_add_checked_fixture (tests, write_model, remove_model);
  /* First, while no other test's model waits to be unloaded. */
  tcase_add_test (tests, a_gpu_keeps_the_last_few_models_for_cameras_that_come_back);
  tcase_add_test (tests, cameras_share_batches_and_each_gets_its_own_frames);
  tcase_add_test (tests, a_silent_blocked_or_removed_camera_holds_up_no_other);
  tcase_add_test (tests, a_failed_call_lets_no_wrong_frame_out);
  tcase_add_test (tests, cameras_in_cuda_memory_share_a_model_and_upload_nothing);
  tcase_add_test (tests, memory_stays_flat_while_cameras_come_and_go);
}
