/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators that tell positions, sizes and the rate. */
#include "operators/image/image.h"

#include "picture/describe.h"

static const MsdagValue *
lower_position (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");

  if (!image)
    return NULL;

  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, call->op->name, image);

  stage->shape = (MsdagShape){ .y = image->shape.y, .x = image->shape.x };
  stage->code.text = call->op->data;
  msdag_describe_blank (stage);
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_length (MsdagCall *call)
{
  const MsdagAxis axis = *(const MsdagAxis *) call->op->data;
  MsdagStage *x =
      axis == MSDAG_AXIS_C ? msdag_call_stage (call, "x") : msdag_call_image (call, "x");

  return x ? msdag_value_number (call->ir, MAX (x->shape.size[axis], 1)) : NULL;
}

static const MsdagValue *
lower_rate (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stream (call, "x");

  return x ? msdag_value_number (call->ir, msdag_ratio_value (msdag_stage_rate (x))) : NULL;
}

const MsdagOperator msdag_image_measure_operators[] = {
  { "xpos", "x", "Each pixel's column, from 0.", "in * xpos(in) / width(in)", lower_position,
      "return x;" },
  { "ypos", "x", "Each pixel's row, from 0.", "in * ypos(in) / height(in)", lower_position,
      "return y;" },
  { "width", "x", "The number of columns, a constant.", "resize(in, 2 * width(in))", lower_length,
      &(const MsdagAxis){ MSDAG_AXIS_X } },
  { "height", "x", "The number of rows, a constant.", "resize(in, height=2 * height(in))",
      lower_length, &(const MsdagAxis){ MSDAG_AXIS_Y } },
  { "channels", "x", "The number of channels of any value, a constant.",
      "sum(in, over='c') / channels(in)", lower_length, &(const MsdagAxis){ MSDAG_AXIS_C } },
  { "rate", "x",
      "Items a second of any stream, a constant. It is 0 for video without a frame rate.",
      "abs(in - delay(in)) * rate(in)", lower_rate },
  { NULL },
};
