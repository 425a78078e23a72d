/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Audio and raw bytes as kinds of media. */
#include "formats/samples/encoding.h"

#include "ir/rewrite.h"

/* For a spec that has been laid out. */
static MsdagEncoding
encoding_of (const MsdagSpec *spec)
{
  MsdagEncoding encoding = { 0 };
  msdag_encoding_parse (&encoding, spec->media, spec->format, NULL);
  return encoding;
}

static gboolean
set_item_size (MsdagSpec *spec, gsize size)
{
  spec->n_planes = 1;
  spec->planes[0] = (MsdagPlaneLayout){ .stride = size, .row_bytes = size, .rows = 1 };
  spec->item_size = size;
  return TRUE;
}

static gboolean
lay_out_samples (MsdagSpec *spec, int max_channels, GError **error)
{
  MsdagEncoding encoding;
  if (!msdag_encoding_parse (&encoding, spec->media, spec->format, error))
    return FALSE;
  if (spec->channels < 1 || spec->channels > max_channels) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT, "a sample has 1 to %d channels, not %d",
        max_channels, spec->channels);
    return FALSE;
  }
  spec->format = encoding.name;
  return set_item_size (spec,
      (gsize) spec->channels * (gsize) msdag_encoding_size (&encoding) + spec->packets.mark_size);
}

static gboolean
lay_out_audio (MsdagSpec *spec, GError **error)
{
  if (spec->rate.n <= 0) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT, "audio needs a sample rate above 0");
    return FALSE;
  }
  return lay_out_samples (spec, MSDAG_MAX_CHANNELS, error);
}

static gboolean
lay_out_bytes (MsdagSpec *spec, GError **error)
{
  return spec->format ? lay_out_samples (spec, G_MAXINT, error) : set_item_size (spec, 1);
}

static void
unpack_audio (MsdagGraphInput *input)
{
  MsdagEncoding encoding = encoding_of (&input->spec);
  encoding.is_complex = input->spec.is_complex;
  input->value = msdag_encoding_decode (input, &encoding, MSDAG_TYPE_F32);
}

/* A MsdagReadTest. It fails where `hold` reads what was measured in frames. */
static gboolean
passes_samples (const MsdagStage *stage, guint k)
{
  const MsdagRead *read = stage->reads[k];
  return !(read->may_end_first && read->source->about.framed && read->source->shape.n == 0);
}

static gboolean
reaches_input (const MsdagStage *value, MsdagReadTest *follows)
{
  const GPtrArray *stages = value->ir->stages;
  g_autofree gboolean *reached = g_new0 (gboolean, stages->len);

  msdag_stage_mark_sources (value, follows, reached);
  for (guint id = 0; id < stages->len; id++)
    if (reached[id] && ((MsdagStage *) g_ptr_array_index (stages, id))->kind == MSDAG_STAGE_PORT)
      return TRUE;
  return FALSE;
}

/* A logarithm, or a value that is made from held measurements alone, has no full scale. */
static gboolean
is_measurement (const MsdagStage *value)
{
  return value->about.logarithmic ||
      (!reaches_input (value, passes_samples) && reaches_input (value, NULL));
}

static gboolean
describe_audio (MsdagIr *ir, MsdagOutput *output, GError **error)
{
  MsdagSpec *spec = &output->spec;
  if (spec->rate.d != 1 || spec->rate.n > G_MAXINT) {
    char rate[G_ASCII_DTOSTR_BUF_SIZE];
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH,
        "audio needs a whole number of samples a second, below 2^31, but this signal has %s; "
        "change its rate with resample, or send it as bytes with pack",
        g_ascii_formatd (rate, sizeof rate, "%.12g", msdag_ratio_value (spec->rate)));
    return FALSE;
  }
  spec->channels = (int) msdag_shape_elements (output->value->shape);
  const gboolean like_input = msdag_ir_lead (ir)->media == MSDAG_MEDIA_AUDIO &&
      msdag_ir_lead (ir)->channels == spec->channels && !is_measurement (output->value);
  spec->format = like_input ? msdag_ir_lead (ir)->format : "F32LE";
  return TRUE;
}

static gboolean
describe_bytes (MsdagIr *ir, MsdagOutput *output, GError **error)
{
  MsdagShape shape = output->value->shape;
  if (shape.y || shape.x || (shape.z != 0) != (encoding_of (&output->spec).is_complex != 0)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH,
        "'%s' went through pack, but no longer fits the type '%s'; make pack the last step",
        output->name, output->spec.format);
    return FALSE;
  }
  shape.z = 0;
  output->spec.channels = (int) msdag_shape_elements (shape);
  return TRUE;
}

/* Frames as samples, one after another, each with all its channels. */
static MsdagStage *
interleave (MsdagStage *frames)
{
  if (frames->shape.c <= 1 || frames->shape.n <= 1)
    return frames;

  MsdagStage *samples = msdag_stage_map (
      frames, "interleave", "return in0 (c = n % in0_SIZE_C, n = n / in0_SIZE_C);");
  samples->type = frames->type;
  samples->shape = (MsdagShape){ .n = frames->shape.c * frames->shape.n, .z = frames->shape.z };
  return samples;
}

static void
pack_samples (MsdagIr *ir, MsdagOutput *output)
{
  const MsdagEncoding encoding = encoding_of (&output->spec);
  MsdagStage *value = output->value;
  MsdagGraphInput *input = value->about.input;

  if (input != NULL) {
    const MsdagEncoding given = encoding_of (&input->spec);
    if (g_str_equal (given.name, encoding.name) && input->ports[MSDAG_MISSING_PORT] == NULL) {
      output->planes[0] = msdag_stage_copy (input->ports[0], "copy_samples");
      return;
    }
    if (given.depth > 24)
      value = msdag_encoding_decode (input, &given, MSDAG_TYPE_F64);
  }
  output->planes[0] = msdag_encoding_encode (interleave (value), &encoding);
}

const MsdagMediaClass msdag_audio_class = { lay_out_audio, unpack_audio, describe_audio,
  pack_samples };
const MsdagMediaClass msdag_bytes_class = { lay_out_bytes, NULL, describe_bytes, pack_samples };
