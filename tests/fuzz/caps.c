/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the reading of caps and the choice of an output's. The lines of an input are the caps of
 * `in`, and if there is a second one, those that downstream takes. */
#include "common/messages.h"
#include "program/compile.h"
#include "target.h"

static MsdagCompileRequest request;
static MsdagParsedGraph *graphs[3];

static void
set_up (void)
{
  static const char *const texts[G_N_ELEMENTS (graphs)] = { "1 - in", "decimate(in[0], 3)",
    "tensor(in)" };
  static MsdagSettingsStore settings;

  start_gstreamer ();
  msdag_debug_init ();
  msdag_settings_init (&settings);
  settings.values.backend = MSDAG_CHOICE_CPU;
  request.settings = msdag_settings_get (&settings);
  request.backend = msdag_open_backend_new (NULL, &settings, NULL, NULL);
  request.downstream = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < G_N_ELEMENTS (graphs); i++)
    graphs[i] = msdag_parsed_graph_new (texts[i], NULL, FALSE, 1, NULL, NULL);
}

/* What GStreamer says of the text is not a finding. */
static GstCaps *
parse_caps (const char *text)
{
  const GLogLevelFlags fatal = g_log_set_always_fatal (G_LOG_FATAL_MASK);
  GstCaps *caps = gst_caps_from_string (text);

  g_log_set_always_fatal (fatal);
  return caps;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = copy_text (data, size);
  g_auto (GStrv) lines = g_strsplit (text, "\n", 3);

  if (request.backend == NULL)
    set_up ();
  /* GStreamer parses a list that holds NULL, but cannot print it. */
  if (lines[0] == NULL || !g_str_is_ascii (text) || strstr (text, "NULL"))
    return 0;

  g_autoptr (GstCaps) input = parse_caps (lines[0]);
  g_autoptr (GstCaps) downstream = lines[1] != NULL ? parse_caps (lines[1]) : NULL;
  if (input == NULL || !gst_caps_is_fixed (input))
    return 0;
  /* GStreamer itself warns of a mode that it does not know. */
  gst_structure_remove_field (gst_caps_get_structure (input, 0), "multiview-mode");
  request.caps = input;
  g_hash_table_insert (request.downstream, (char *) MSDAG_MAIN_OUTPUT, downstream);
  for (guint i = 0; i < G_N_ELEMENTS (graphs); i++) {
    g_autoptr (GError) error = NULL;

    request.parsed = graphs[i];
    const gboolean fits = msdag_compile_check (&request, &error);
    if (!g_error_matches (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION))
      check_outcome (fits, error);
  }
  return 0;
}
