/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the buffers that leave from a job's results. */
#include "output/buffers.h"

#include "media/fields.h"
#include "media/interleave.h"
#include "media/metas.h"
#include "memory/pinned.h"

GstBuffer *
msdag_buffer_wrap (
    const MsdagFormat *format, const MsdagResult *result, gint64 skipped, gint64 count)
{
  gsize item_size = format->spec.item_size;
  guint8 *data = result->data + skipped * item_size;

  if (format->planar)
    return msdag_audio_deinterleave (&format->audio, data, count);

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, msdag_pinned_wrap (result->block, data, count * item_size));
  return buffer;
}

void
msdag_buffer_label (GstBuffer *buffer, const MsdagStamp *stamp, const MsdagFormat *input,
    const MsdagCompiledOutput *output)
{
  MsdagStamp own = *stamp;

  if (output->format.spec.media == MSDAG_MEDIA_VIDEO)
    own.flags = msdag_fields_relabel (own.flags, input, &output->picture, &output->format);
  msdag_stamp_apply (&own, buffer);
  if (own.metas)
    msdag_metas_give (own.metas, input, buffer, &output->format, &output->geometry);
}

GstBuffer *
msdag_buffer_add_regions (
    GstBuffer *buffer, const MsdagCompiledGraph *compiled, const MsdagJob *job, gint64 item)
{
  for (guint i = 0; i < compiled->n_outputs; i++) {
    const MsdagCompiledOutput *output = &compiled->outputs[i];
    const MsdagResult *result = msdag_job_get_result (job, i);

    if (!output->is_meta || item < result->first || item >= result->first + result->count)
      continue;

    const double *numbers =
        (gconstpointer) (result->data + (item - result->first) * output->format.spec.item_size);
    buffer = msdag_found_attach (&output->found, numbers + 1, buffer);
  }
  return buffer;
}
