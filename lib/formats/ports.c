/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sends each port to the class of its media. */
#include "formats/ports.h"

static const MsdagMediaClass *const classes[] = {
  [MSDAG_MEDIA_VIDEO] = &msdag_video_class,
  [MSDAG_MEDIA_AUDIO] = &msdag_audio_class,
  [MSDAG_MEDIA_BYTES] = &msdag_bytes_class,
  [MSDAG_MEDIA_TENSOR] = &msdag_tensor_class,
  [MSDAG_MEDIA_REPORT] = &msdag_report_class,
};

static const MsdagMediaClass *
get_class (const MsdagSpec *spec)
{
  return msdag_spec_has_tensor_frames (spec) ? &msdag_tensor_frames_class : classes[spec->media];
}

gboolean
msdag_spec_lay_out (MsdagSpec *spec, GError **error)
{
  return get_class (spec)->lay_out (spec, error);
}

void
msdag_input_unpack (MsdagGraphInput *input)
{
  if (get_class (&input->spec)->unpack == NULL)
    return;
  input->ir->node_name = input->name;
  get_class (&input->spec)->unpack (input);
  /* A tensor has no levels that an output could keep, and its values may lie outside 0 to 1. */
  if (!msdag_spec_has_tensor_frames (&input->spec))
    input->value->about.input = input;
  input->ir->node_name = NULL;
}

static MsdagMedia
choose_media (const MsdagIr *ir, const MsdagOutput *output)
{
  const MsdagStage *value = output->value;

  if (output->is_report)
    return MSDAG_MEDIA_REPORT;
  if (value->about.leaves_as != NULL)
    return value->about.leaves_as->media;
  if (value->shape.y != 0 && value->shape.x != 0)
    return msdag_spec_has_tensor_frames (msdag_ir_lead (ir)) ? MSDAG_MEDIA_TENSOR
                                                             : MSDAG_MEDIA_VIDEO;
  if (msdag_ir_lead (ir)->media != MSDAG_MEDIA_VIDEO && !value->about.framed &&
      value->shape.y == 0 && value->shape.x == 0 && value->shape.n == 0)
    return MSDAG_MEDIA_AUDIO;
  return MSDAG_MEDIA_TENSOR;
}

static gboolean
describe_as (MsdagIr *ir, MsdagOutput *output, MsdagMedia media, GError **error)
{
  const MsdagSpec *given = output->is_report ? NULL : output->value->about.leaves_as;
  MsdagSpec *spec = &output->spec;

  *spec = given != NULL ? *given : (MsdagSpec){ .pixel_aspect = { 1, 1 } };
  spec->media = media;
  spec->rate = msdag_stage_rate (output->value);
  return classes[spec->media]->describe (ir, output, error) && msdag_spec_lay_out (spec, error);
}

gboolean
msdag_output_describe (MsdagIr *ir, MsdagOutput *output, GError **error)
{
  return describe_as (ir, output, choose_media (ir, output), error);
}

gboolean
msdag_output_prefer_video (MsdagIr *ir, MsdagOutput *output, GError **error)
{
  const MsdagStage *value = output->value;

  return output->spec.media != MSDAG_MEDIA_TENSOR || value->about.leaves_as != NULL ||
      !msdag_shape_is_image (value->shape) || describe_as (ir, output, MSDAG_MEDIA_VIDEO, error);
}

void
msdag_output_pack (MsdagIr *ir, MsdagOutput *output)
{
  ir->node_name = output->name;
  output->packed = output->value;
  classes[output->spec.media]->pack (ir, output);
  ir->node_name = NULL;
}
