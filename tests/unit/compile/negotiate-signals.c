/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The channel masks of audio and the dimensions of tensors. Nothing is compiled. */
#include "media/negotiate.h"
#include "program/parsed.h"

#define AUDIO "audio/x-raw, "
#define INPUT(channels) AUDIO "format=F32LE, layout=interleaved, rate=8000, channels=" #channels
#define MASK(bits) "channel-mask=(bitmask)" #bits
#define SURROUND INPUT (6) ", " MASK (0x3f)

/* The output's value for `field` as text, "none", or the error's message. */
static char *
negotiate (const char *graph, const char *text, const char *demand, const char *field)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (GstCaps) peer = demand ? gst_caps_from_string (demand) : NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagGraph) parsed = msdag_graph_parse (graph, TRUE, &error);
  MsdagFormat input, format;

  g_assert_true (msdag_format_read (&input, caps, MSDAG_MEDIA_AUDIO, &error));
  g_autoptr (GstCaps) kept = input.caps;
  g_autoptr (MsdagIr) ir = msdag_graph_lower (parsed, &input.spec, &error);
  g_assert_no_error (error);
  if (!msdag_negotiate_output (&format, ir->outputs->pdata[0], &input, peer, FALSE, &error))
    return g_strdup (error->message);

  g_autoptr (GstCaps) chosen = format.caps;
  const GValue *value = gst_structure_get_value (gst_caps_get_structure (chosen, 0), field);
  g_assert_true (gst_caps_is_fixed (chosen) && (!peer || gst_caps_is_subset (chosen, peer)));
  if (value && GST_VALUE_HOLDS_BITMASK (value))
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", gst_value_get_bitmask (value));
  return value ? g_value_dup_string (value) : g_strdup ("none");
}

static void
check_mask (const char *graph, const char *input, const char *demand, const char *expected)
{
  g_autofree char *mask = negotiate (graph, input, demand, "channel-mask");

  g_assert_cmpstr (mask, ==, expected);
}

static void
check_refused (const char *graph, const char *input, const char *demand, const char *words)
{
  g_autofree char *message = negotiate (graph, input, demand, "format");

  if (!strstr (message, words))
    g_error ("'%s' lacks '%s'", message, words);
}

static void
test_new_channel_counts (void)
{
  check_mask ("in[0]", SURROUND, NULL, "none");
  check_mask ("[in[4], in[5]]", SURROUND, NULL, "0x3");
  check_mask ("in * [1, 1, 1, 1]", INPUT (1), NULL, "0x33");
  check_mask ("in * [1, 1, 1, 1, 1, 1]", INPUT (1), NULL, "0x3f");
  check_mask ("in * [1, 1, 1, 1, 1, 1, 1, 1]", INPUT (1), NULL, "0xc3f");
  check_mask ("in * [1, 1, 1, 1, 1, 1, 1, 1, 1]", INPUT (1), NULL, "0x0");
  check_mask ("in * [1, 1, 1]", INPUT (1), AUDIO MASK (0x7), "0x7");
  check_mask ("in * [1, 1, 1, 1]", INPUT (1), AUDIO MASK (0x107) "; " AUDIO MASK (0x33), "0x33");
  check_refused ("in * [1, 1, 1]", INPUT (1), AUDIO MASK (0x3), "takes only");
}

static void
test_kept_channels (void)
{
  check_mask ("in / 2", INPUT (6) ", " MASK (0xc0f), NULL, "0xc0f");
  check_mask ("in / 2", INPUT (2), NULL, "none");
  check_mask ("in / 2", INPUT (2) ", " MASK (0), NULL, "0x0");
  check_mask ("in / 2", INPUT (6), NULL, "0x0");
  check_mask ("in / 2", INPUT (6) ", " MASK (0x3), NULL, "0x0");
  check_mask ("in / 2", INPUT (6) ", " MASK (0), AUDIO MASK (0x137), "0x137");
  check_mask ("in / 2", INPUT (1), AUDIO MASK (0x4), "0x4");
  check_mask ("in / 2", SURROUND, AUDIO MASK (0), "0x0");
  check_mask ("in / 2", SURROUND, AUDIO "channel-mask=(bitmask){ 0x137, 0, 0x3f }", "0x3f");
  check_mask ("in / 2", SURROUND, AUDIO MASK (0x137) "; " AUDIO "format=S16LE", "0x3f");
  check_refused ("in / 2", SURROUND, AUDIO MASK (0x137), "Its channel-mask is 0x3f");
  check_refused ("in", INPUT (2), AUDIO MASK (0x30), "Its channel-mask is 0x3,");
}

static void
test_tensor_spellings (void)
{
  static const char *const same[] = { "100", "100:1", "100:1:1:1", "100:1:1:1:1:1:1:1" };
  static const char *const other[] = { "1:100", "100:2", "100:1:2", "50:2" };
  g_autofree char *own = negotiate ("frames(in, 100)", INPUT (1), NULL, "dimensions");

  g_assert_cmpstr (own, ==, "100:1");
  for (guint i = 0; i < G_N_ELEMENTS (same); i++) {
    g_autofree char *good = g_strconcat ("other/tensors, dimensions=(string)", same[i], NULL);
    g_autofree char *bad = g_strconcat ("other/tensors, dimensions=(string)", other[i], NULL);
    g_autofree char *chosen = negotiate ("frames(in, 100)", INPUT (1), good, "dimensions");

    g_assert_cmpstr (chosen, ==, same[i]);
    check_refused ("frames(in, 100)", INPUT (1), bad, "takes only");
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
  g_test_add_func ("/mask/new-channel-counts", test_new_channel_counts);
  g_test_add_func ("/mask/kept-channels", test_kept_channels);
  g_test_add_func ("/tensor-spellings", test_tensor_spellings);
  return g_test_run ();
}
