/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Maps kept outputs, and holds them against a formula or against another stream's. */
#include "check.h"

#include <math.h>
#include <stdlib.h>

#define POINTS 24
#define FLOAT_TOLERANCE 5e-3f
#define DIFFERS "it differs from that of the unfused CPU back end"

typedef struct {
  Output output;
  GstVideoFrame frame;
  GstMapInfo map;
} Mapping;

static void
mapping_clear (Mapping *mapping)
{
  if (mapping->frame.buffer)
    gst_video_frame_unmap (&mapping->frame);
  if (mapping->map.memory)
    gst_buffer_unmap (mapping->output.sample->buffer, &mapping->map);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Mapping, mapping_clear)

static gboolean
wrong (GError **error, const char *text)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, "wrong output: %s", text);
  return FALSE;
}

static gboolean
map_sample (Mapping *mapping, const Stream *stream, guint index, GError **error)
{
  const GArray *samples = stream_get_samples (stream);
  const GstVideoInfo *info = stream_get_output_info (stream);
  if (index >= samples->len)
    return wrong (error, "too little came out");
  Output *output = &mapping->output;
  *output = (Output){ stream, &g_array_index (samples, StreamSample, index) };
  if (info ? !gst_video_frame_map (&mapping->frame, info, output->sample->buffer, GST_MAP_READ)
           : !gst_buffer_map (output->sample->buffer, &mapping->map, GST_MAP_READ))
    return wrong (error, "it cannot be mapped");
  output->planes[0] = mapping->map.data;
  output->size = mapping->map.size;
  for (guint i = 0; info && i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    output->planes[i] = GST_VIDEO_FRAME_PLANE_DATA (&mapping->frame, i);
    output->strides[i] = GST_VIDEO_FRAME_PLANE_STRIDE (&mapping->frame, i);
  }
  return TRUE;
}

gboolean
check_by_formula (const Stream *stream, Formula formula, GError **error)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  for (guint i = 0; i < MAX (stream_get_samples (stream)->len, 1); i++) {
    g_auto (Mapping) mapping = { 0 };
    if (!map_sample (&mapping, stream, i, error))
      return FALSE;
    for (int point = 0; point < POINTS; point++) {
      double distance = formula (&mapping.output, random);
      if (distance <= 1)
        continue;
      g_autofree char *text =
          g_strdup_printf ("buffer %" G_GUINT64_FORMAT " is off by %g times what is allowed",
              mapping.output.sample->number, distance);
      return wrong (error, text);
    }
  }
  return TRUE;
}

static gboolean
have_same_floats (const Output *ours, const Output *theirs)
{
  const float *a = (const float *) ours->planes[0], *b = (const float *) theirs->planes[0];
  gboolean same = ours->size == theirs->size;

  for (gsize i = 0; same && i < ours->size / sizeof (float); i++)
    same = fabsf (a[i] - b[i]) <= FLOAT_TOLERANCE * fabsf (b[i]);
  return same;
}

/* In the formats of the jobs, a plane has the size of the component with its number. */
static gboolean
have_same_plane (const Output *ours, const Output *theirs, const GstVideoInfo *info, guint plane)
{
  const gsize rows = GST_VIDEO_INFO_COMP_HEIGHT (info, plane);
  const gsize row_bytes =
      (gsize) GST_VIDEO_INFO_COMP_WIDTH (info, plane) * GST_VIDEO_INFO_COMP_PSTRIDE (info, plane);
  gsize differing = 0;

  for (gsize y = 0; y < rows; y++)
    for (gsize x = 0; x < row_bytes; x++)
      differing += abs (ours->planes[plane][y * ours->strides[plane] + x] -
                       theirs->planes[plane][y * theirs->strides[plane] + x]) > 1;
  /* A threshold may fall either way on a few pixels. */
  return differing <= row_bytes * rows / 10000;
}

gboolean
check_by_reference (const Stream *stream, Stream *reference, GError **error)
{
  for (int i = 0; i < 2; i++)
    stream_push (reference);
  g_auto (Mapping) ours = { 0 };
  g_auto (Mapping) theirs = { 0 };
  if (!stream_finish (reference, error) || !map_sample (&ours, stream, 0, error) ||
      !map_sample (&theirs, reference, 0, error))
    return FALSE;

  const GstVideoInfo *info = stream_get_output_info (reference);
  if (info == NULL)
    return have_same_floats (&ours.output, &theirs.output) || wrong (error, DIFFERS);

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    if (!have_same_plane (&ours.output, &theirs.output, info, i))
      return wrong (error, DIFFERS);
  return TRUE;
}
