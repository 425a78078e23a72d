/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The trace file, read back by parsers that know nothing of it. */
#include "common.h"

#include "device/host.h"

#include <json-glib/json-glib.h>

#define ROUNDS 100
#define BYTES (LENGTH * sizeof (int))
#define AWKWARD "a<b & \"c\" \\ 'd'\n\1\xff é"
#define SHOWN "a<b & \"c\" \\ 'd'  \xef\xbf\xbd é"

static MsdagDevice *
open_traced (const char *name)
{
  return open_with ((MsdagDeviceOptions){ tested_backend (), .trace_file = scratch_path (name) });
}

static void
hand_over (MsdagStream *from, MsdagStream *to, MsdagEvent *event)
{
  OK (msdag_stream_record (from, event, &failure));
  OK (msdag_stream_wait (to, event, &failure));
}

/* Each round is a chain: staging, upload, kernel, transform, download. */
static void
run_rounds (MsdagDevice *device)
{
  static const int zeros[LENGTH];
  MsdagStream *up = new_stream (device, "upload"), *compute = new_stream (device, AWKWARD);
  MsdagStream *down = new_stream (device, "download");
  MsdagEvent *event = new_event (device);
  MsdagFft *fft =
      keep (msdag_fft_new (device, MSDAG_FFT_FORWARD, LENGTH / 2, 1, 1, &failure), msdag_fft_free);
  guint8 *host = new_pinned (device, BYTES), *a = new_memory (device, BYTES),
         *b = new_memory (device, BYTES);
  MsdagLaunch launch = make_launch (load_kernel (device, "", "fold"), a, a);

  g_assert_true (msdag_device_get_info (device)->traced);
  launch.label = AWKWARD;
  for (int round = 0; round < ROUNDS; round++) {
    msdag_device_stage (device, &(MsdagCopy){ host, (const guint8 *) zeros, BYTES, 1 }, 1);
    copy_bytes (up, MSDAG_COPY_UP, a, host, BYTES);
    hand_over (up, compute, event);
    OK (msdag_stream_launch (compute, &launch, &failure));
    OK (msdag_stream_fft (compute, fft, "spectrum", a, b, 1, &failure));
    hand_over (compute, down, event);
    copy_bytes (down, MSDAG_COPY_DOWN, host, b, BYTES);
    OK (msdag_stream_finish (down, &failure));
  }
}

static JsonObject *
read_json (const char *name)
{
  JsonParser *parser = keep (json_parser_new (), g_object_unref);

  OK (json_parser_load_from_file (parser, scratch_path (name), &failure));
  return json_node_get_object (json_parser_get_root (parser));
}

static void
test_json (void)
{
  static const char *const names[] = { "staging", "upload", SHOWN, "spectrum", "download" };
  static const char *const lanes[] = { "staging", "upload", SHOWN, SHOWN, "download" };
  const gint64 began = msdag_clock_now ();
  const char *lane_names[5] = { 0 };
  double reached = 0;
  guint counts[5] = { 0 }, on_device = 0;

  run_rounds (open_traced ("trace.json"));
  /* Closing the device writes the file. */
  free_all ();
  JsonArray *events = json_object_get_array_member (read_json ("trace.json"), "traceEvents");
  for (guint i = 0; i < json_array_get_length (events); i++) {
    JsonObject *event = json_array_get_object_element (events, i);
    const gint64 lane = json_object_get_int_member (event, "tid");
    if (g_str_equal (json_object_get_string_member (event, "ph"), "M")) {
      lane_names[lane] =
          json_object_get_string_member (json_object_get_object_member (event, "args"), "name");
      continue;
    }
    /* The host's clock and a GPU's agree less closely than the steps follow each other. */
    const guint step = lane == 1 ? 0 : 1 + on_device++ % 4;
    g_assert_cmpstr (json_object_get_string_member (event, "name"), ==, names[step]);
    g_assert_cmpstr (lane_names[lane], ==, lanes[step]);
    reached =
        json_object_get_double_member (event, "ts") + json_object_get_double_member (event, "dur");
    counts[step]++;
  }
  g_assert_cmpuint (counts[0], ==, ROUNDS);
  g_assert_cmpuint (counts[4], ==, ROUNDS);
  g_assert_cmpfloat (reached, >, 0);
  g_assert_cmpfloat (reached * 1000, <, (double) (msdag_clock_now () - began));
}

static void
count_titles (
    GMarkupParseContext *context, const char *text, gsize length, gpointer count, GError **error)
{
  *(guint *) count += g_str_equal (g_markup_parse_context_get_element (context), "title") &&
      g_str_has_prefix (text, SHOWN ", ");
}

static guint
count_kernel_bars (void)
{
  static const GMarkupParser parser = { .text = count_titles };
  guint count = 0;
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&parser, 0, &count, NULL);
  g_autofree char *text = NULL;

  OK (g_file_get_contents (scratch_path ("trace.svg"), &text, NULL, &failure));
  OK (g_markup_parse_context_parse (context, text, -1, &failure));
  OK (g_markup_parse_context_end_parse (context, &failure));
  return count;
}

static void
test_svg (void)
{
  MsdagDevice *device = open_traced ("trace.svg");

  g_assert_cmpuint (count_kernel_bars (), ==, 0);
  run_rounds (device);
  OK (msdag_device_write_trace (device, &failure));
  g_assert_cmpuint (count_kernel_bars (), >=, 1);
  g_assert_cmpuint (count_kernel_bars (), <=, 10);
}

static void
test_endless (void)
{
  MsdagDevice *device = open_traced ("trace.json");
  guint8 from[2] = { 0 }, to[2];
  g_autofree char *text = NULL;

  for (guint i = 0; i < 100007; i++)
    msdag_device_stage (device, &(MsdagCopy){ to, from, i < 7 ? 2 : 1, 1 }, 1);
  OK (msdag_device_write_trace (device, &failure));
  OK (g_file_get_contents (scratch_path ("trace.json"), &text, NULL, &failure));
  g_assert_nonnull (strstr (text, "\"dropped\":7}"));
  g_assert_nonnull (strstr (text, "\"bytes\":1}"));
  g_assert_null (strstr (text, "\"bytes\":2}"));
}

static void
count_release (gpointer count)
{
  ++*(int *) count;
}

static void
test_unwritable (void)
{
  int releases = 0;
  MsdagDeviceOptions options = { tested_backend (), .context_owner = &releases,
    .release_context = count_release, .trace_file = scratch_path ("missing/trace.json") };

  FAILS (
      msdag_device_open (&options, &failure), MSDAG_ERROR_FILE, "*trace-file*missing/trace.json*");
  options.trace_file = "/dev/full";
  FAILS (msdag_device_open (&options, &failure), MSDAG_ERROR_FILE, "*trace-file*/dev/full*");
  g_assert_cmpint (releases, ==, 2);
}

void
add_trace_tests (void)
{
  add_test ("/trace/json-has-all-work-in-order", test_json);
  add_test ("/trace/svg-shows-a-few-rounds", test_svg);
  add_test ("/trace/keeps-only-the-newest", test_endless);
  add_test ("/trace/unwritable-path-fails-at-open", test_unwritable);
}
