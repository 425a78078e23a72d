/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles graphs as the element does, but with no element and no pads. */
#include "program/compile.h"

#include "base/error.h"
#include "common/messages.h"

#define GREY "video/x-raw, format=GRAY8, width=16, height=8, framerate=25/1"
#define YUV "video/x-raw, format=I420, width=16, height=8, framerate=25/1, colorimetry=bt709"
#define MONO "audio/x-raw, format=S16LE, layout=interleaved, channels=1, rate=8000"

typedef struct {
  MsdagSettingsStore settings;
  MsdagOpenBackend *backend;
  GHashTable *downstream;
  gboolean beside_running;
  GError *error; /* of the last compile */
} Fixture;

static void
set_up (Fixture *f, gconstpointer unused)
{
  msdag_settings_init (&f->settings);
  f->settings.values.backend = MSDAG_CHOICE_CPU;
  f->backend = msdag_open_backend_new (NULL, &f->settings, NULL, &f->error);
  g_assert_no_error (f->error);
  f->downstream =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) gst_caps_unref);
}

static void
tear_down (Fixture *f, gconstpointer unused)
{
  g_assert_cmpuint (f->backend->planned, ==, 0);
  g_clear_error (&f->error);
  g_hash_table_unref (f->downstream);
  msdag_open_backend_unref (f->backend);
  msdag_settings_clear (&f->settings);
}

static void
set_downstream (Fixture *f, const char *output, const char *caps)
{
  g_hash_table_insert (f->downstream, (char *) output, gst_caps_from_string (caps));
}

static MsdagCompiledGraph *
try_compile (Fixture *f, const char *text, const char *input)
{
  g_clear_error (&f->error);
  g_autoptr (MsdagParsedGraph) parsed =
      msdag_parsed_graph_new (text, NULL, TRUE, 1, NULL, &f->error);
  g_assert_no_error (f->error);

  g_autoptr (GstCaps) caps = input ? gst_caps_from_string (input) : NULL;
  MsdagCompileRequest request = {
    .parsed = parsed,
    .backend = f->backend,
    .settings = msdag_settings_get (&f->settings),
    .caps = caps,
    .downstream = f->downstream,
    .beside_running = f->beside_running,
  };
  return msdag_compile (&request, &f->error);
}

static MsdagCompiledGraph *
compile (Fixture *f, const char *text, const char *input)
{
  MsdagCompiledGraph *compiled = try_compile (f, text, input);

  g_assert_no_error (f->error);
  return compiled;
}

/* `pattern` is for the whole message, with * for any text. */
static void
check_refused (Fixture *f, const char *text, const char *input, const char *pattern)
{
  g_assert_null (try_compile (f, text, input));
  if (!g_pattern_match_simple (pattern, f->error->message))
    g_error ("'%s' does not match '%s'", f->error->message, pattern);
}

/* The output's caps must be fixed, and have every field of `expected`. */
static void
check_caps (const MsdagCompiledGraph *compiled, const char *output, const char *expected)
{
  const GstCaps *caps = msdag_compiled_graph_get_format (compiled, output)->caps;
  g_autoptr (GstCaps) wanted = gst_caps_from_string (expected);

  g_assert_true (gst_caps_is_fixed (caps));
  if (!gst_caps_is_subset (caps, wanted))
    g_error ("'%s' is %s, not %s", output, gst_caps_to_string (caps), expected);
}

static void
test_default_format (Fixture *f, gconstpointer unused)
{
  g_autoptr (MsdagCompiledGraph) unlinked = compile (f, "1 - in", GREY);
  check_caps (unlinked, "out", GREY ", pixel-aspect-ratio=1/1, interlace-mode=progressive");
  g_assert_false (unlinked->passes_through);

  set_downstream (f, "out", "video/x-raw, format={ RGBA, GRAY8 }");
  g_autoptr (MsdagCompiledGraph) listed_last = compile (f, "1 - in", GREY);
  check_caps (listed_last, "out", GREY);
}

static void
test_writable_format (Fixture *f, gconstpointer unused)
{
  set_downstream (f, "out", "image/png; video/x-raw, format={ RGB8P, BGRx, RGBA }");
  g_autoptr (MsdagCompiledGraph) compiled = compile (f, "1 - in", GREY);

  check_caps (compiled, "out", "video/x-raw, format=BGRx, width=16, height=8, framerate=25/1");
  g_assert_cmpuint (compiled->outputs[0].format.spec.item_size, ==, 16 * 8 * 4);
}

static void
test_colorimetry (Fixture *f, gconstpointer unused)
{
  set_downstream (f, "out", "video/x-raw, format=NV12, colorimetry={ bt601, bt709 }");
  g_autoptr (MsdagCompiledGraph) kept = compile (f, "1 - in", YUV);
  check_caps (kept, "out", "video/x-raw, format=NV12, colorimetry=bt709");

  set_downstream (f, "out", "video/x-raw, format=NV12, colorimetry=bt601");
  g_autoptr (MsdagCompiledGraph) converted = compile (f, "1 - in", YUV);
  g_assert_cmpint (converted->outputs[0].format.spec.colour.matrix, ==, MSDAG_MATRIX_BT601);
}

static void
test_no_cuda_memory_on_the_cpu (Fixture *f, gconstpointer unused)
{
  set_downstream (f, "out", "video/x-raw(memory:CUDAMemory); video/x-raw");
  g_autoptr (MsdagCompiledGraph) compiled = compile (f, "1 - in", GREY);

  check_caps (compiled, "out", GREY);
  g_assert_cmpuint (compiled->on_device, ==, 0);
}

static void
test_each_output_has_its_own_downstream (Fixture *f, gconstpointer unused)
{
  set_downstream (f, "small", "video/x-raw, format=RGB");
  set_downstream (f, "absent", "image/png");
  g_autoptr (MsdagCompiledGraph) compiled =
      compile (f, "output small = resize(in, 8); report level = mean(in); out = 1 - in", GREY);

  check_caps (compiled, "small", "video/x-raw, format=RGB, width=8, height=4");
  check_caps (compiled, "out", GREY);
  g_assert_null (msdag_compiled_graph_get_format (compiled, "absent"));
  g_assert_null (msdag_compiled_graph_get_format (compiled, "level"));
  g_assert_cmpuint (compiled->n_outputs, ==, 3);
  g_assert_true (compiled->outputs[g_bit_nth_lsf (compiled->reports, -1)].is_report);
}

static void
test_audio_rate_and_layout (Fixture *f, gconstpointer unused)
{
  set_downstream (f, "out", "audio/x-raw, format=F32LE, layout=non-interleaved");
  g_autoptr (MsdagCompiledGraph) compiled = compile (f, "resample(in, 1, 2)", MONO);
  const MsdagFormat *format = &compiled->outputs[0].format;

  check_caps (compiled, "out", "audio/x-raw, format=F32LE, rate=4000, channels=1");
  g_assert_true (format->planar);
  g_assert_cmpint (msdag_period_times (compiled->input.period, 8000), ==, GST_SECOND);
  g_assert_cmpint (msdag_period_times (format->period, 4000), ==, GST_SECOND);
}

static void
test_refusal_names_both_caps (Fixture *f, gconstpointer unused)
{
  set_downstream (f, "small", "video/x-raw, width=32");
  check_refused (f, "output small = resize(in, 8); out = in", GREY,
      "The graph's 'small' is video/x-raw*width=(int)8*, "
      "but downstream takes only video/x-raw, width=(int)32");
  g_assert_error (f->error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION);
}

static void
test_refusal_of_input (Fixture *f, gconstpointer unused)
{
  check_refused (f, "1 - in", "video/x-raw, format=GRAY8, width=16",
      "These caps are incomplete or invalid: video/x-raw*");
  g_assert_error (f->error, MSDAG_ERROR, MSDAG_ERROR_FORMAT);
}

static void
test_pass_through (Fixture *f, gconstpointer unused)
{
  g_autoptr (MsdagCompiledGraph) compiled = compile (f, "report level = mean(in)", YUV);

  g_assert_true (compiled->passes_through);
  g_assert_true (msdag_compiled_graph_get_format (compiled, "out") == &compiled->input);
  g_assert_cmpint (msdag_compiled_graph_find_output (compiled, "out"), ==, -1);

  /* Input that passes through is never converted. */
  set_downstream (f, "out", "video/x-raw, format=RGB");
  g_assert_false (msdag_compiled_graph_suits (compiled, f->downstream));
  check_refused (f, "report level = mean(in)", YUV, "The graph's 'out' is *I420*takes only*RGB");
}

static void
test_suits_downstream (Fixture *f, gconstpointer unused)
{
  g_autoptr (MsdagCompiledGraph) compiled = compile (f, "output copy = in; out = 1 - in", GREY);

  g_assert_true (msdag_compiled_graph_suits (compiled, f->downstream));
  set_downstream (f, "out", "video/x-raw, format={ RGB, GRAY8 }");
  g_assert_true (msdag_compiled_graph_suits (compiled, f->downstream));
  set_downstream (f, "copy", "video/x-raw, format=RGB");
  g_assert_false (msdag_compiled_graph_suits (compiled, f->downstream));
}

static void
test_memory_beside_a_running_graph (Fixture *f, gconstpointer unused)
{
  f->settings.values.depth = f->settings.values.batch_size = 1;
  g_autoptr (MsdagCompiledGraph) running = compile (f, "1 - in", GREY);
  g_assert_cmpuint (f->backend->planned, ==, running->plan->device_bytes);

  f->backend->memory_limit = running->plan->device_bytes * 3 / 2;
  f->beside_running = TRUE;
  check_refused (f, "1 - in", GREY, "The running graph keeps * bytes of memory-limit *");
  f->beside_running = FALSE;
  msdag_compiled_graph_unref (compile (f, "1 - in", GREY));
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *path;
    void (*run) (Fixture *, gconstpointer);
  } tests[] = {
    { "/format/default", test_default_format },
    { "/format/writable", test_writable_format },
    { "/format/colorimetry", test_colorimetry },
    { "/format/no-cuda-memory-on-the-cpu", test_no_cuda_memory_on_the_cpu },
    { "/format/each-output", test_each_output_has_its_own_downstream },
    { "/format/audio", test_audio_rate_and_layout },
    { "/refusal/names-both-caps", test_refusal_names_both_caps },
    { "/refusal/input", test_refusal_of_input },
    { "/pass-through", test_pass_through },
    { "/suits-downstream", test_suits_downstream },
    { "/memory/beside-a-running-graph", test_memory_beside_a_running_graph },
  };

  g_test_init (&argc, &argv, NULL);
  /* No plugin is needed, so none is looked for. */
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
  msdag_debug_init ();
  for (guint i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, NULL, set_up, tests[i].run, tear_down);
  return g_test_run ();
}
