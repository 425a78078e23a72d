/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a picture at computed places. */
#include "operators/image/image.h"

#include "picture/alpha.h"
#include "picture/describe.h"
#include "picture/fields.h"

/* Fails unless `image` can be read at coordinates with the shape and pace of `places`. */
static gboolean
check_places (MsdagCall *call, const MsdagStage *image, const MsdagStage *places)
{
  g_autofree char *image_shape = msdag_shape_to_string (image->shape);
  g_autofree char *places_shape = msdag_shape_to_string (places->shape);

  for (MsdagAxis axis = MSDAG_AXIS_C; axis <= MSDAG_AXIS_N; axis++) {
    const int a = image->shape.size[axis], b = places->shape.size[axis];

    if (a > 1 && b > 1 && a != b)
      msdag_call_fail (call, "xs",
          "the coordinates are %s and the image is %s, which differ along %c; pick one with [k]",
          places_shape, image_shape, MSDAG_AXIS_NAMES[axis]);
  }
  if (places->shape.z)
    msdag_call_fail (call, "xs", "coordinates must be real; pass real and imag as xs and ys");
  if (msdag_stage_has_time (image) && msdag_stage_has_time (places) &&
      !msdag_ratio_equal (image->pace, places->pace))
    msdag_call_fail (call, "xs",
        "the coordinates come at %g items a second and the image at %g; make both from one stream",
        msdag_ratio_value (msdag_stage_rate (places)),
        msdag_ratio_value (msdag_stage_rate (image)));
  return call->error == NULL;
}

/* A MsdagResampler. `data` is a stage whose two reads are the coordinates. */
static MsdagStage *
sample (MsdagStage *image, MsdagStage *fill, gconstpointer data)
{
  MsdagStage *stage = msdag_stage_clone (data);
  MsdagRead *read = msdag_stage_read (stage, image);

  read->y = read->x = MSDAG_ALL;
  read->runs = 4;
  msdag_stage_read (stage, fill ? fill : msdag_stage_constant (image->ir, 0));
  for (MsdagAxis axis = MSDAG_AXIS_C; axis < MSDAG_N_AXES; axis++)
    stage->shape.size[axis] = MAX (stage->shape.size[axis], image->shape.size[axis]);
  stage->cost = 20;
  msdag_stage_use (stage, "operators/image/warp.cu", "sample");
  msdag_stage_define_int (stage, "FILLS", fill != NULL);
  /* A constant table that is read at places made from the pixels leaves the pixels where they are.
   */
  if (msdag_stage_has_time (image)) {
    stage->about.picture = image->about.picture;
    msdag_describe_warp (stage);
  }
  return stage;
}

static const MsdagValue *
lower_sample (MsdagCall *call)
{
  MsdagStage *image = msdag_picture_deinterlace (msdag_call_image (call, "x"));
  MsdagStage *coordinates[] = { msdag_call_stage (call, "xs"), msdag_call_stage (call, "ys") };
  MsdagStage *fill = msdag_image_get_fill (call, image);

  if (call->error)
    return NULL;
  for (int i = 0; i < 2 && msdag_stage_has_time (image); i++)
    coordinates[i] = msdag_picture_deinterlace (coordinates[i]);

  MsdagStage *places = msdag_call_combine (call, "sample", coordinates, 2);
  if (!places || !check_places (call, image, places) ||
      !msdag_image_check_size (call, image, places->shape.x, places->shape.y))
    return NULL;
  /* Where each channel has coordinates of its own, no one alpha belongs to a pixel. */
  if (!msdag_stage_has_time (image) || places->shape.c > 1 || places->shape.n > 0)
    return msdag_value_stage (sample (image, fill, places));
  return msdag_value_stage (msdag_alpha_resample (image, fill, sample, places, FALSE));
}

const MsdagOperator msdag_image_sample_operators[] = {
  { "sample", "x, xs, ys, fill=...",
      "Reads x bilinearly at the coordinates xs and ys, which give the result its size, "
      "as OpenCV's remap. Pixels outside the frame count as `fill` if it is given, "
      "else as the nearest edge pixel.",
      "sample(in, xpos(in) + 8 * sin(ypos(in) / 10), ypos(in))", lower_sample },
  { NULL },
};
