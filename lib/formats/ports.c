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

gboolean
msdag_spec_lay_out (MsdagSpec *spec, GError **error)
{
  return classes[spec->media]->lay_out (spec, error);
}

void
msdag_input_unpack (MsdagGraphInput *input)
{
  if (classes[input->spec.media]->unpack == NULL)
    return;
  input->ir->node_name = input->name;
  classes[input->spec.media]->unpack (input);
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
    return MSDAG_MEDIA_VIDEO;
  if (msdag_ir_lead (ir)->media != MSDAG_MEDIA_VIDEO && !value->about.framed &&
      value->shape.y == 0 && value->shape.x == 0 && value->shape.n == 0)
    return MSDAG_MEDIA_AUDIO;
  return MSDAG_MEDIA_TENSOR;
}

gboolean
msdag_output_describe (MsdagIr *ir, MsdagOutput *output, GError **error)
{
  const MsdagSpec *given = output->is_report ? NULL : output->value->about.leaves_as;
  MsdagSpec *spec = &output->spec;

  *spec = given != NULL ? *given : (MsdagSpec){ .pixel_aspect = { 1, 1 } };
  spec->media = choose_media (ir, output);
  spec->rate = msdag_stage_rate (output->value);
  return classes[spec->media]->describe (ir, output, error) && msdag_spec_lay_out (spec, error);
}

void
msdag_output_pack (MsdagIr *ir, MsdagOutput *output)
{
  ir->node_name = output->name;
  output->packed = output->value;
  classes[output->spec.media]->pack (ir, output);
  ir->node_name = NULL;
}
