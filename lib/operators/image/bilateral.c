/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bilateral filter. */
#include "operators/image/image.h"

#include "picture/fields.h"

#include <math.h>

#define MAX_RADIUS 32
/* Up to here the taps are written out, so the channels of a pixel share their weights. */
#define MAX_UNROLLED_RADIUS 4

static int
count_taps (int radius)
{
  int taps = 0;

  for (int j = -radius; j <= radius; j++)
    taps += 2 * (int) sqrt (radius * radius - j * j) + 1;
  return taps;
}

static const char *
write_distance (MsdagIr *ir, int channels)
{
  const char *sum = "";

  for (int c = 0; c < channels; c++)
    sum = msdag_ir_printf (ir, "%s%sfabsf (in0 (y = y + j, x = x + i, c = %d) - in0 (c = %d))", sum,
        c > 0 ? " + " : "", c, c);
  return sum;
}

static const MsdagValue *
lower_bilateral (MsdagCall *call)
{
  MsdagStage *image = msdag_picture_deinterlace (msdag_image_get_picture (call, "x"));
  const gboolean has_radius = msdag_call_value (call, "radius") != NULL;
  const double sigma = msdag_call_number (call, "sigma", 1e-3, has_radius ? 1e6 : MAX_RADIUS / 1.5);
  const int radius = has_radius ? msdag_call_int (call, "radius", 1, MAX_RADIUS)
                                : MAX ((int) rint (1.5 * sigma), 1);
  const MsdagValue *given = msdag_call_value (call, "sigma_color");

  if (given->kind == MSDAG_VALUE_NUMBER)
    msdag_call_number (call, "sigma_color", G_MINDOUBLE, INFINITY);

  MsdagStage *sigma_color = msdag_image_get_number (call, "sigma_color", image);
  if (call->error)
    return NULL;

  MsdagStage *stage = msdag_stage_map_from (image, "operators/image/bilateral.cu", "bilateral");
  const int channels = MAX (image->shape.c, 1), taps = count_taps (radius);
  const gboolean unrolls = radius <= MAX_UNROLLED_RADIUS;

  msdag_stage_read (stage, sigma_color);
  stage->reads[0]->y = stage->reads[0]->x = MSDAG_SPAN (-radius, radius);
  stage->reads[0]->runs = taps / 2.0;
  stage->cost = taps * (unrolls ? 3 + 3.0 / channels : 8 + 2 * channels);
  stage->about.picture.is_mask = FALSE;
  msdag_stage_define (stage, "UNROLLING",
      !unrolls           ? ""
          : channels > 1 ? "BILATERAL_UNROLL_BY_PIXEL"
                         : "UNROLL");
  msdag_stage_define (stage, "DISTANCE", write_distance (call->ir, channels));
  msdag_stage_define_int (stage, "RADIUS", radius);
  msdag_stage_define_float (stage, "FALL_OFF", -0.5 / G_LN2 / (sigma * sigma));
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_image_bilateral_operators[] = {
  { "bilateral", "x, sigma=1.5, sigma_color=0.1, radius=...",
      "Smooths but keeps edges, as OpenCV's bilateralFilter. A neighbour's weight falls off with "
      "its distance by `sigma`, and with the sum of its channels' differences by `sigma_color`, "
      "which may be a param. The window is a disc, whose radius is 1.5 sigma unless given.",
      "bilateral(in, 1.5, 0.1)", lower_bilateral },
  { NULL },
};
