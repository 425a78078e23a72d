/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replaces each square block of a picture with its mean. */
#include "operators/image/image.h"

#include "filters/blocks.h"
#include "picture/fields.h"

#define CODE_FILE "operators/image/pixelate.cu"

/* Small blocks come first, since there are enough of them to fill a GPU. */
static MsdagStage *
find_means (MsdagStage *image, int size)
{
  int first = MSDAG_SMALL_BLOCK;

  while (size % first != 0)
    first--;

  const int rest = size / first;
  MsdagStage *sums = first > 1 ? msdag_sum_squares (image, first) : image;
  if (rest > MSDAG_SMALL_BLOCK)
    sums = msdag_sum_blocks (msdag_sum_blocks (sums, rest, 1), 1, rest);
  else if (rest > 1)
    sums = msdag_sum_blocks (sums, rest, rest);

  MsdagStage *means = msdag_stage_map_from (sums, CODE_FILE, "block_means");
  means->cost = 10;
  means->as.map.period = 1;
  means->as.map.keep = TRUE;
  msdag_stage_define_int (means, "SIDE", size);
  msdag_stage_define_int (means, "HEIGHT", image->shape.y);
  msdag_stage_define_int (means, "WIDTH", image->shape.x);
  return means;
}

static const MsdagValue *
lower_pixelate (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int size = msdag_call_int (call, "size", 1, MSDAG_MAX_FRAME_SIDE);

  if (call->error != NULL || size == 1)
    return msdag_value_stage (image);
  image = msdag_picture_deinterlace (image);

  MsdagStage *means = find_means (image, size);
  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "pixelate", image);
  MsdagRead *read = msdag_stage_read (stage, means);

  read->y = read->x = MSDAG_SCALED (1, size, 0, 0);
  stage->code.text = "return in0 (y = (u32) y / SIDE, x = (u32) x / SIDE);";
  stage->as.map.period = 1;
  stage->about.picture.bayer = NULL;
  msdag_stage_define_int (stage, "SIDE", size);
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_image_pixelate_operators[] = {
  { "pixelate", "x, size",
      "Replaces each block of size by size pixels with its mean. Blocks start at the top left "
      "corner, so the last ones may be smaller.",
      "pixelate(in, 16)", lower_pixelate },
  { NULL },
};
