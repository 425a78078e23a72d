/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Marks a value to leave as a tensor. */
#include "formats/tensor/tensor.h"
#include "operators/anywhere/anywhere.h"

static const MsdagValue *
lower_tensor (MsdagCall *call)
{
  static const char *const layouts[] = { "hwc", "chw", NULL };
  const char *types[MSDAG_N_TENSOR_TYPES + 1] = { NULL };
  MsdagSpec *spec = msdag_ir_alloc0 (call->ir, sizeof *spec);
  MsdagStage *x = msdag_call_stream (call, "x"), *stage;
  int type;

  for (int i = 0; i < MSDAG_N_TENSOR_TYPES; i++)
    types[i] = msdag_tensor_types[i].short_name;
  type = msdag_call_choice (call, "type", types);
  spec->channels_first = msdag_call_choice (call, "layout", layouts) == 1;
  if (call->error != NULL)
    return NULL;

  spec->media = MSDAG_MEDIA_TENSOR;
  spec->format = msdag_tensor_types[type].name;
  stage = msdag_stage_move (x, "tensor", "return in0 ();");
  stage->about.leaves_as = spec;
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_tensor_operators[] = {
  { "tensor", "x, type='f32', layout='hwc'",
      "Makes an output leave as a packed tensor, with channels last ('hwc') or first ('chw'). The "
      "types are 'f32', 'f16', and the integers 'u8', 's8', 'u16' and 's16', which hold x times "
      "255, 128, 65535 and 32768, rounded and saturated.",
      "in | letterbox(640, 640) | tensor(layout='chw')", lower_tensor },
  { NULL },
};
