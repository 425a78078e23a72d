/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts between interleaved and non-interleaved audio. */
#include "media/interleave.h"

/* Copies the samples of `planar` to `interleaved`, or with `undo` the other way. */
static void
copy_samples (const GstAudioBuffer *planar, guint8 *interleaved, gboolean undo)
{
  gsize width = GST_AUDIO_BUFFER_BPS (planar), step = GST_AUDIO_BUFFER_BPF (planar);

  for (int c = 0; c < planar->n_planes; c++) {
    guint8 *apart = planar->planes[c], *together = interleaved + c * width;
    for (gsize i = 0; i < planar->n_samples; i++, apart += width, together += step)
      memcpy (undo ? apart : together, undo ? together : apart, width);
  }
}

GstBuffer *
msdag_audio_interleave (GstBuffer *buffer, const GstAudioInfo *info)
{
  GstBuffer *interleaved = NULL;
  GstAudioBuffer planar;

  if (!gst_buffer_get_audio_meta (buffer)) {
    buffer = gst_buffer_make_writable (buffer);
    gst_buffer_add_audio_meta (buffer, info, gst_buffer_get_size (buffer) / info->bpf, NULL);
  }
  if (gst_audio_buffer_map (&planar, info, buffer, GST_MAP_READ)) {
    gsize size = planar.n_samples * info->bpf;
    guint8 *data = g_malloc (MAX (size, 1));
    copy_samples (&planar, data, FALSE);
    gst_audio_buffer_unmap (&planar);
    interleaved = gst_buffer_new_wrapped_full (0, data, MAX (size, 1), 0, size, data, g_free);
  }
  gst_buffer_unref (buffer);
  return interleaved;
}

GstBuffer *
msdag_audio_deinterleave (const GstAudioInfo *info, guint8 *samples, gsize count)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, count * info->bpf, NULL);
  GstAudioBuffer planar;

  gst_buffer_add_audio_meta (buffer, info, count, NULL);
  if (gst_audio_buffer_map (&planar, info, buffer, GST_MAP_WRITE)) {
    copy_samples (&planar, samples, TRUE);
    gst_audio_buffer_unmap (&planar);
  }
  return buffer;
}
