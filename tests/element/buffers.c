/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the buffers that tests push, and checks those that come out. */
#include "support.h"

guint8
test_pixel (guint number, guint index)
{
  return (guint8) (index < 4 ? number >> (8 * index) : number * 7 + index * 13);
}

static GstBuffer *
wrap_frame (guint8 *pixels, guint number)
{
  GstBuffer *buffer = gst_buffer_new_memdup (pixels, FRAME_SIZE);

  GST_BUFFER_PTS (buffer) = number * FRAME_TIME;
  GST_BUFFER_DURATION (buffer) = FRAME_TIME;
  return buffer;
}

GstBuffer *
test_frame (guint number)
{
  guint8 pixels[FRAME_SIZE];

  for (guint i = 0; i < FRAME_SIZE; i++)
    pixels[i] = test_pixel (number, i);
  return wrap_frame (pixels, number);
}

GstBuffer *
test_flat_frame (guint number, guint8 level)
{
  guint8 pixels[FRAME_SIZE];

  memset (pixels, level, sizeof pixels);
  return wrap_frame (pixels, number);
}

guint8
test_level (GstBuffer *buffer)
{
  guint8 level = 0;

  if (!buffer)
    ck_abort_msg ("no buffer came");
  gst_buffer_extract (buffer, 0, &level, 1);
  gst_buffer_unref (buffer);
  return level;
}

void
test_push_frames (GstHarness *harness, guint first, guint count)
{
  for (guint i = first; i < first + count; i++) {
    GstFlowReturn flow = gst_harness_push (harness, test_frame (i));
    if (flow != GST_FLOW_OK) {
      test_expect_no_complaint (harness->element);
      ck_abort_msg ("frame %u got %s", i, gst_flow_get_name (flow));
    }
  }
}

void
test_check_bytes (GstBuffer *buffer, gconstpointer expected, gsize size)
{
  const guint8 *bytes = expected;
  GstMapInfo map = GST_MAP_INFO_INIT;

  if (!buffer || !gst_buffer_map (buffer, &map, GST_MAP_READ))
    ck_abort_msg ("no buffer came");
  if (map.size != size)
    ck_abort_msg ("%zu bytes, not %zu", map.size, size);
  for (gsize i = 0; i < map.size; i++)
    if (map.data[i] != bytes[i])
      ck_abort_msg ("byte %zu is %u, not %u", i, map.data[i], bytes[i]);
  gst_buffer_unmap (buffer, &map);
  gst_buffer_unref (buffer);
}

void
test_check_frame (GstBuffer *buffer, guint number, gboolean inverted)
{
  guint8 pixels[FRAME_SIZE];

  for (guint i = 0; i < FRAME_SIZE; i++)
    pixels[i] = inverted ? 255 - test_pixel (number, i) : test_pixel (number, i);
  test_check_bytes (buffer, pixels, sizeof pixels);
}

void
test_pull_frames (GstHarness *harness, guint first, guint count, gboolean inverted)
{
  for (guint i = first; i < first + count; i++)
    test_check_frame (gst_harness_pull (harness), i, inverted);
}

GstBuffer *
test_noise (gsize size, guint seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  guint8 *bytes = g_malloc (size);

  for (gsize i = 0; i < size; i++)
    bytes[i] = (guint8) g_rand_int (random);
  return gst_buffer_new_wrapped (bytes, size);
}

GstBuffer *
test_ramp (guint first, guint count)
{
  gint16 *samples = g_new (gint16, count);

  for (guint i = 0; i < count; i++)
    samples[i] = (gint16) (first + i);

  GstBuffer *buffer = gst_buffer_new_wrapped (samples, count * sizeof *samples);
  GST_BUFFER_PTS (buffer) = first * SAMPLE_TIME;
  GST_BUFFER_DURATION (buffer) = count * SAMPLE_TIME;
  return buffer;
}
