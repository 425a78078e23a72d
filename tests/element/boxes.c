/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames with a white box, and where that box and its region end up. */
#include "support.h"

void
test_check_box (GstVideoRectangle got, GstVideoRectangle wanted)
{
  fail_unless (memcmp (&got, &wanted, sizeof got) == 0, "%dx%d at %d,%d is not %dx%d at %d,%d",
      got.w, got.h, got.x, got.y, wanted.w, wanted.h, wanted.x, wanted.y);
}

GstVideoRectangle
test_get_region (GstBuffer *buffer)
{
  const GstVideoRegionOfInterestMeta *meta = gst_buffer_get_video_region_of_interest_meta (buffer);

  return meta ? BOX (meta->x, meta->y, meta->w, meta->h) : BOX (0, 0, 0, 0);
}

GstBuffer *
test_lit_frame (guint number, GstVideoRectangle box)
{
  GstBuffer *buffer = test_flat_frame (number, 0);

  for (int y = box.y; y < box.y + box.h; y++)
    gst_buffer_memset (buffer, y * WIDTH + box.x, 255, box.w);
  return buffer;
}

GstVideoRectangle
test_find_lit (GstBuffer *buffer, int width)
{
  int left = width, top = -1, right = 0, bottom = 0;

  for (int i = 0; i < (int) gst_buffer_get_size (buffer); i++) {
    guint8 level;
    gst_buffer_extract (buffer, i, &level, 1);
    if (level < 128)
      continue;
    left = MIN (left, i % width);
    right = MAX (right, i % width + 1);
    top = top < 0 ? i / width : top;
    bottom = i / width + 1;
  }
  return top < 0 ? BOX (0, 0, 0, 0) : BOX (left, top, right - left, bottom - top);
}
