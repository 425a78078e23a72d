/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* warp and rotate: maps of the plane that a matrix describes. */
#include "operators/image/image.h"

#include "formats/video/unpack.h"
#include "operators/weights.h"
#include "picture/describe.h"

#include <math.h>

#define CODE "operators/image/warp.cu"
#define MEMBERS 9

static const MsdagValue *
pick (MsdagCall *call, const MsdagValue *list, int k)
{
  return msdag_call_operator (call, "[]", list, msdag_value_number (call->ir, k), NULL);
}

/* How many numbers `matrix` has, if it is two or three rows of three, or one list of them. */
static int
count_members (const MsdagValue *matrix)
{
  const MsdagList extent = msdag_value_get_extent (matrix);
  const MsdagShape shape = matrix->stage ? matrix->stage->shape : (MsdagShape){ 0 };

  if (shape.z != 0)
    return 0;
  if (matrix->list.rank == 2)
    return extent.size[1] == 3 ? 3 * extent.size[0] : 0;
  if (matrix->kind == MSDAG_VALUE_LIST)
    return extent.rank == 1 ? extent.size[0] : 0;
  return msdag_shape_elements (shape) == shape.c ? shape.c : 0;
}

/* The map from the result back to the source, as a flat list of nine. */
static const MsdagValue *
invert (MsdagCall *call, const MsdagValue *matrix)
{
  const int count = count_members (matrix);
  const MsdagValue *m[MEMBERS];

  if (count != 6 && count != MEMBERS)
    return msdag_call_fail (call, "matrix",
        "the matrix must be 2 or 3 rows of 3 real numbers, as in [[1, 0, 20], [0, 1, 10]], or a "
        "flat list of those 6 or 9, but is %s",
        msdag_value_describe (call->ir, matrix));
  for (int k = 0; k < MEMBERS; k++)
    m[k] = k >= count            ? msdag_value_number (call->ir, k == MEMBERS - 1)
        : matrix->list.rank == 2 ? pick (call, pick (call, matrix, k / 3), k % 3)
                                 : pick (call, matrix, k);

  const MsdagValue *inverse = msdag_call_operator (
      call, "_inverse", m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], NULL);
  for (int k = 0; inverse != NULL && inverse->kind == MSDAG_VALUE_LIST && k < MEMBERS; k++)
    if (!isfinite ((float) inverse->list.numbers[k]))
      return msdag_call_fail (call, "matrix",
          "this matrix has no inverse: it would flatten the picture to a line or a point");
  return inverse;
}

/* For each pixel of the result, its column in the source if `row` is 0, and its row if that is 1.
 */
static const MsdagValue *
find_places (
    MsdagStage *image, MsdagStage *inverse, int row, gboolean is_affine, int width, int height)
{
  MsdagStage *stage = msdag_stage_new (inverse->ir, MSDAG_STAGE_MAP, "warp", image);

  msdag_stage_read (stage, inverse);
  stage->shape = (MsdagShape){ .y = height, .x = width };
  stage->cost = 6;
  msdag_describe_blank (stage);
  msdag_stage_use (stage, CODE, "warp");
  msdag_stage_define_int (stage, "IS_AFFINE", is_affine);
  msdag_stage_define_int (stage, "FIRST_MEMBER", (gint64) 3 * row);
  return msdag_value_stage (stage);
}

/* Black, and transparent if the picture has an alpha. */
static MsdagStage *
make_nothing (MsdagIr *ir)
{
  MsdagStage *fill = msdag_stage_constant (ir, 0);

  fill->about.picture.alpha = msdag_stage_constant (ir, 0);
  return fill;
}

/* `m` counts from the centre of the first pixel, and a description from its corner. */
static void
describe (MsdagStage *stage, const MsdagStage *image, const double *m)
{
  if (m[6] != 0 || m[7] != 0 || !msdag_stage_has_time (image))
    return;

  MsdagAffine map = { m[0] / m[8], m[1] / m[8], m[2] / m[8], m[3] / m[8], m[4] / m[8],
    m[5] / m[8] };
  map.x0 += 0.5 - 0.5 * (map.xx + map.xy);
  map.y0 += 0.5 - 0.5 * (map.yx + map.yy);
  msdag_describe_affine (stage, &image->about.picture, map);
  if (stage->about.picture.alpha != NULL)
    msdag_describe_affine (stage->about.picture.alpha, &image->about.picture, map);
}

static const MsdagValue *
warp (MsdagCall *call, MsdagStage *image, const MsdagValue *matrix, int width, int height)
{
  MsdagStage *fill = msdag_image_get_fill (call, image);
  const MsdagValue *inverse = call->error ? NULL : invert (call, matrix);

  if (inverse == NULL)
    return NULL;

  MsdagStage *members = msdag_value_to_stage (call->ir, inverse);
  if (msdag_stage_has_time (image) && !msdag_call_check_rates (call, image, members))
    return NULL;

  const double *m = inverse->kind == MSDAG_VALUE_LIST ? inverse->list.numbers : NULL;
  const gboolean is_affine = m ? m[6] == 0 && m[7] == 0 && m[8] == 1 : count_members (matrix) == 6;
  MsdagStage *source = msdag_video_store_as_words (image);
  const MsdagValue *result = msdag_call_operator (call, "sample", msdag_value_stage (source),
      find_places (image, members, 0, is_affine, width, height),
      find_places (image, members, 1, is_affine, width, height),
      msdag_value_stage (fill != NULL ? fill : make_nothing (call->ir)), NULL);
  if (result == NULL)
    return NULL;
  /* In the patches of a YUV output, half the pixels would be sampled twice. */
  result->stage->as.map.needs_array = source != image;
  if (m != NULL)
    describe (result->stage, image, m);
  return result;
}

static const MsdagValue *
lower_warp (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int width = msdag_call_int (call, "width", 1, MSDAG_MAX_FRAME_SIDE);
  const int height = msdag_call_int (call, "height", 1, MSDAG_MAX_FRAME_SIDE);

  return call->error ? NULL : warp (call, image, msdag_call_value (call, "matrix"), width, height);
}

static const MsdagValue *
lower_rotate (MsdagCall *call)
{
  MsdagIr *ir = call->ir;
  MsdagStage *image = msdag_call_image (call, "x");

  if (msdag_call_value (call, "degrees")->kind == MSDAG_VALUE_NUMBER)
    msdag_call_number (call, "degrees", -INFINITY, INFINITY);
  if (call->error || msdag_image_get_number (call, "degrees", image) == NULL)
    return NULL;

  const MsdagValue *matrix = msdag_call_operator (call, "_rotation",
      msdag_call_value (call, "degrees"), msdag_value_number (ir, (image->shape.x - 1) / 2.0),
      msdag_value_number (ir, (image->shape.y - 1) / 2.0),
      msdag_value_number (ir, msdag_ratio_value (image->about.picture.pixel_aspect)), NULL);
  return warp (call, image, matrix, image->shape.x, image->shape.y);
}

const MsdagOperator msdag_image_transform_operators[] = {
  { "warp", "x, matrix, width=width(x), height=height(x), fill=...",
      "Moves each pixel to where the matrix takes it, bilinearly, as OpenCV's warpAffine for 2 "
      "rows of 3 and warpPerspective for 3. A member may be a param, and in a flat list of 6 or 9 "
      "a number for each frame. Without `fill`, the rest is black, and transparent if x has alpha.",
      "warp(in, [[1, 0.2, 0], [0, 1, 0], [0, 0.0004, 1]])", lower_warp },
  { "rotate", "x, degrees, fill=...",
      "Turns x counter-clockwise about its centre, within a frame of the same size. The angle may "
      "be a param or a number for each frame, and `fill` is as for warp.",
      "rotate(in, 15)", lower_rotate },
  { NULL },
};
