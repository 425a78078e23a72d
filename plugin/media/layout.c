/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks that the planes of a frame lie within its memory, and makes them fit other memory. */
#include "media/layout.h"

#include "formats/video/format.h"

gboolean
msdag_plane_fits (const MsdagPlaneLayout *plane, gint64 offset, gint64 stride, gsize size)
{
  if (offset < 0 || (gsize) offset > size)
    return FALSE;

  const gint64 last = offset + stride * (plane->rows - 1);
  return (plane->rows == 1 || (gsize) ABS (stride) >= plane->row_bytes) && last >= 0 &&
      MAX (offset, last) + plane->row_bytes <= size;
}

gboolean
msdag_frame_fits (const MsdagSpec *spec, const gsize *offsets, const int *strides, gsize size)
{
  const MsdagVideoFormat *format = msdag_video_format_of (spec);
  gsize ends[MSDAG_MAX_PLANES];

  for (int i = 0; i < spec->n_planes; i++) {
    const MsdagPlaneLayout *plane = &spec->planes[i];
    const gsize word = msdag_type_size (format->planes[i].word), stride = strides[i];

    if (strides[i] <= 0 || offsets[i] % word != 0 || stride % word != 0 ||
        !msdag_plane_fits (plane, (gint64) offsets[i], strides[i], size))
      return FALSE;
    ends[i] = offsets[i] + stride * (plane->rows - 1) + plane->row_bytes;
    for (int j = 0; j < i; j++)
      if (offsets[i] < ends[j] && offsets[j] < ends[i])
        return FALSE;
  }
  return TRUE;
}

void
msdag_frame_get_stacked_size (const MsdagSpec *spec, int *width, int *height)
{
  *width = *height = 0;
  for (int i = 0; i < spec->n_planes; i++) {
    /* An even width keeps each row aligned to words of 8 bytes. */
    *width = MAX (*width, (int) msdag_round_up (spec->planes[i].row_bytes, 8) / 4);
    *height += spec->planes[i].rows;
  }
}

void
msdag_frame_adopt (const MsdagSpec *spec, GstVideoMeta *meta)
{
  meta->width = spec->width;
  meta->height = spec->height;
  if (g_str_equal (gst_video_format_to_string (meta->format), spec->format))
    return;
  meta->format = gst_video_format_from_string (spec->format);
  meta->n_planes = spec->n_planes;
  for (int i = 1; i < spec->n_planes; i++) {
    meta->stride[i] = meta->stride[0];
    meta->offset[i] = meta->offset[i - 1] + (gsize) meta->stride[0] * spec->planes[i - 1].rows;
  }
}
