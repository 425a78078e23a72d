/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flags of interlaced frames, on the way in and on the way out. */
#include "support.h"

#define INTERLACED GST_VIDEO_BUFFER_FLAG_INTERLACED
#define TFF GST_VIDEO_BUFFER_FLAG_TFF
#define RFF GST_VIDEO_BUFFER_FLAG_RFF
#define ONEFIELD GST_VIDEO_BUFFER_FLAG_ONEFIELD

#define MIXED GREY ", interlace-mode=mixed"
#define INTERLEAVED GREY ", interlace-mode=interleaved"
#define TOP_FIRST INTERLEAVED ", field-order=top-field-first"
#define FLIP "dag=flip_y(in)"

enum {
  EVEN = 200,
  ODD = 40
};

/* Runs one frame whose even and odd rows differ. `mode` is the one that downstream demands. */
static GstBuffer *
run (const char *properties, const char *caps, const char *mode, guint flags)
{
  GstHarness *h = test_harness (properties, NULL);
  g_autofree char *demand = g_strconcat ("video/x-raw, interlace-mode=", mode, NULL);
  GstBuffer *buffer = test_flat_frame (0, EVEN);

  if (mode)
    gst_harness_set_sink_caps_str (h, demand);
  gst_harness_set_src_caps_str (h, caps);
  for (gsize y = 1; y < HEIGHT; y += 2)
    gst_buffer_memset (buffer, y * WIDTH, ODD, WIDTH);
  GST_BUFFER_FLAG_SET (buffer, flags);
  buffer = gst_harness_push_and_pull (h, buffer);
  gst_harness_teardown (h);
  return buffer;
}

GST_START_TEST (caps_and_flags_say_which_field_is_first)
{
  static const struct {
    const char *caps;
    guint flags;
    guint8 row_2, row_3;
  } cases[] = {
    { TOP_FIRST, 0, EVEN, EVEN },
    { INTERLEAVED ", field-order=bottom-field-first", 0, ODD, ODD },
    { INTERLEAVED, TFF, EVEN, EVEN },
    { INTERLEAVED, 0, ODD, ODD },
    { MIXED, INTERLACED | TFF, EVEN, EVEN },
    { MIXED, INTERLACED, ODD, ODD },
    { MIXED, TFF, EVEN, ODD },
    { GREY, INTERLACED | TFF, EVEN, ODD },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstBuffer) buffer = run ("", cases[i].caps, "progressive", cases[i].flags);
    fail_unless (gst_buffer_memcmp (buffer, (gsize) 2 * WIDTH, &cases[i].row_2, 1) == 0 &&
            gst_buffer_memcmp (buffer, (gsize) 3 * WIDTH, &cases[i].row_3, 1) == 0,
        "case %u", i);
  }
}
GST_END_TEST;

GST_START_TEST (flags_say_what_the_output_is)
{
  static const struct {
    const char *properties, *caps, *mode;
    guint given, expected;
  } cases[] = {
    { INVERT, MIXED, NULL, INTERLACED | TFF | RFF, INTERLACED | TFF | RFF },
    { INVERT, MIXED, NULL, 0, 0 },
    { FLIP, MIXED, NULL, INTERLACED | TFF | RFF, INTERLACED | RFF },
    { FLIP, MIXED, NULL, INTERLACED | ONEFIELD, INTERLACED | TFF | ONEFIELD },
    { FLIP, TOP_FIRST, NULL, 0, INTERLACED },
    { INVERT, TOP_FIRST, "mixed", 0, INTERLACED | TFF },
    { INVERT, MIXED, "progressive", INTERLACED | TFF | RFF | ONEFIELD, 0 },
    { "dag=deinterlace(in)", MIXED, "mixed", INTERLACED | TFF, 0 },
    { INVERT, GREY, "interleaved, field-order=top-field-first", 0, INTERLACED | TFF },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstBuffer) buffer =
        run (cases[i].properties, cases[i].caps, cases[i].mode, cases[i].given);
    fail_unless (
        (GST_BUFFER_FLAGS (buffer) & (INTERLACED | TFF | RFF | ONEFIELD)) == cases[i].expected,
        "case %u has the flags %x", i, GST_BUFFER_FLAGS (buffer));
  }
}
GST_END_TEST;

void
add_interlacing (TCase *tests)
{
  tcase_add_test (tests, caps_and_flags_say_which_field_is_first);
  tcase_add_test (tests, flags_say_what_the_output_is);
}
