/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts finished video or audio to other caps, with a small graph on an engine of its own. */
#include "output/convert.h"

#include "media/caps.h"
#include "media/fields.h"
#include "media/metas.h"
#include "output/buffers.h"
#include "program/compile.h"
#include "program/map.h"

#define SAMPLES_IN_A_BATCH 4096

static int
find_nearest (GstStructure *taken, const char *field, int value)
{
  if (gst_structure_has_field (taken, field))
    gst_structure_fixate_field_nearest_int (taken, field, value);
  gst_structure_get_int (taken, field, &value);
  return value;
}

/* `in`, or `in` at the nearest size if `peer` takes video of other sizes only. */
static char *
write_value (const GstCaps *caps, const GstCaps *peer)
{
  const GstStructure *own = gst_caps_get_structure (caps, 0);
  int width, height, nearest_width = 0, nearest_height = 0;

  if (!gst_structure_get_int (own, "width", &width) ||
      !gst_structure_get_int (own, "height", &height))
    return g_strdup ("in");
  for (guint i = gst_caps_get_size (peer); i-- > 0;) {
    g_autoptr (GstStructure) taken = gst_structure_copy (gst_caps_get_structure (peer, i));

    if (!gst_structure_has_name (taken, MSDAG_VIDEO_CAPS))
      continue;
    nearest_width = find_nearest (taken, "width", width);
    nearest_height = find_nearest (taken, "height", height);
    if (nearest_width == width && nearest_height == height)
      return g_strdup ("in");
  }
  return nearest_width > 0 ? g_strdup_printf ("resize(in, %d, %d)", nearest_width, nearest_height)
                           : g_strdup ("in");
}

MsdagCompiledGraph *
msdag_converter_new (MsdagOutputSide *side, MsdagOpenBackend *backend, const char *name,
    GstCaps *caps, GstCaps *peer, GError **error)
{
  g_autofree char *value = write_value (caps, peer);
  /* With the output's own name, an error speaks of the right pad. */
  g_autofree char *text = g_strdup_printf (
      "%s %s = %s", g_str_equal (name, MSDAG_MAIN_OUTPUT) ? "" : "output", name, value);
  g_autoptr (MsdagParsedGraph) parsed = msdag_parsed_graph_new (text, NULL, FALSE, 0, NULL, error);
  if (!parsed)
    return NULL;

  g_autoptr (GHashTable) downstream = g_hash_table_new (g_str_hash, g_str_equal);
  g_hash_table_insert (downstream, (gpointer) name, peer);
  MsdagCompileRequest request = {
    .element = side->element,
    .parsed = parsed,
    .backend = backend,
    .settings = {
      .scheduler = MSDAG_SCHEDULER_SERIAL,
      .depth = 1,
      .batch_size = msdag_caps_get_media (caps) == MSDAG_MEDIA_VIDEO ? 1 : SAMPLES_IN_A_BATCH,
      .slices = 1,
      .fuse = TRUE,
    },
    .caps = caps,
    .downstream = downstream,
    .cuda = side->cuda,
  };
  g_autoptr (MsdagCompiledGraph) converter = msdag_compile (&request, error);
  if (!converter || !msdag_engine_reset (converter->engine, 0, error))
    return NULL;
  return g_steal_pointer (&converter);
}

/* Takes `buffer`. Returns the result without its times, flags and metas. */
static GstBuffer *
convert_data (MsdagCompiledGraph *converter, GstBuffer *buffer, guint fields, GError **error)
{
  const MsdagCompiledOutput *output = &converter->outputs[0];
  MsdagDeviceFrame frame;
  const MsdagDeviceFrame *target = &frame;
  MsdagInput input = { .fields = fields, .targets = output->pool ? &target : NULL };
  g_autoptr (GstBuffer) on_device = NULL;

  if (output->pool &&
      !(on_device = msdag_gpu_acquire (output->pool, &output->format, &frame, error))) {
    gst_buffer_unref (buffer);
    return NULL;
  }
  if (!msdag_input_map (&input, buffer, &converter->input, converter->backend, error))
    return NULL;

  g_autoptr (MsdagJob) job = msdag_engine_submit (converter->engine, &input, error);
  if (!job || !msdag_job_wait (job, error))
    return NULL;
  if (on_device)
    return g_steal_pointer (&on_device);

  const MsdagResult *result = msdag_job_get_result (job, 0);
  return result->data ? msdag_buffer_wrap (&output->format, result, 0, result->count)
                      : gst_buffer_new ();
}

GstBuffer *
msdag_converter_run (MsdagCompiledGraph *converter, GstBuffer *buffer, GError **error)
{
  const MsdagFormat *input = &converter->input;
  MsdagStamp stamp = { 0 };

  if (gst_buffer_get_size (buffer) == 0)
    return buffer;

  g_autoptr (GstBuffer) metas = stamp.metas = msdag_metas_take (buffer);
  msdag_stamp_read (&stamp, buffer);
  if (input->spec.interlacing != MSDAG_PROGRESSIVE)
    stamp.flags |= msdag_fields_get_meta_flags (buffer);

  GstBuffer *converted =
      convert_data (converter, buffer, msdag_fields_of_frame (input, stamp.flags), error);
  if (converted)
    msdag_buffer_label (converted, &stamp, input, &converter->outputs[0]);
  return converted;
}
