/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Algorithms for the median of a rectangle. */
#include "filters/algorithms.h"

#define CODE "filters/median.cu"
/* Any larger network takes a compiler many seconds. */
#define LARGEST_NETWORK 47
#define USUAL_ROUNDS 10

/* A stage that computes in the type of `image`, if that is an integer. */
static MsdagStage *
new_stage (MsdagStage *image, const char *code, const char *role)
{
  MsdagStage *stage = msdag_stage_map_from (image, CODE, code);

  stage->role = role;
  stage->type = image->type == MSDAG_TYPE_F64 ? MSDAG_TYPE_F32 : image->type;
  msdag_stage_define (stage, "TYPE", msdag_type_fast_name (stage->type));
  return stage;
}

/* Batcher's merge exchange sort. The compiler drops what does not lead to the median. */
static const char *
write_network (MsdagIr *ir, int width, int height)
{
  const int count = width * height, top = 1 << (g_bit_storage (count - 1) - 1);
  g_autoptr (GString) code = g_string_new (NULL);

  for (int k = 0; k < count; k++)
    g_string_append_printf (code, "TYPE v%d = in0 (y = y + %d, x = x + %d);\n  ", k,
        k / width - height / 2, k % width - width / 2);
  for (int p = top; p > 0; p /= 2) {
    for (int q = 2 * top, distance = p, side = 0; q > p; q /= 2, distance = q - p, side = p) {
      for (int i = 0; i + distance < count; i++) {
        if ((i & p) == side)
          g_string_append_printf (code, "ORDER_PAIR (TYPE, v%d, v%d);\n  ", i, i + distance);
      }
    }
  }
  return msdag_ir_printf (ir, "%s", code->str);
}

static MsdagStage *
filter_each_window (const MsdagStage *filter, MsdagStage *image, gboolean by_network)
{
  const int width = msdag_filter_side (filter, MSDAG_AXIS_X);
  const int height = msdag_filter_side (filter, MSDAG_AXIS_Y), taps = width * height;
  MsdagStage *stage =
      new_stage (image, by_network ? "median_network" : "median_search", filter->role);

  stage->reads[0]->y = filter->reads[0]->y;
  stage->reads[0]->x = filter->reads[0]->x;
  if (by_network)
    msdag_stage_define (stage, "NETWORK", write_network (image->ir, width, height));
  else
    stage->reads[0]->runs = taps * USUAL_ROUNDS;
  stage->cost = 6 * (by_network ? taps : stage->reads[0]->runs);
  msdag_stage_define_int (stage, "RADIUS_X", width / 2);
  msdag_stage_define_int (stage, "RADIUS_Y", height / 2);
  msdag_stage_define (stage, "MIDDLE", msdag_ir_printf (image->ir, "v%d", taps / 2));
  msdag_stage_define_int (stage, "TAPS", taps);
  return stage;
}

/* Each column of three is sorted once, and serves three pixels. */
static MsdagStage *
filter_by_columns (const MsdagStage *filter, MsdagStage *image)
{
  MsdagStage *ranks[3];

  for (int rank = 0; rank < 3; rank++) {
    ranks[rank] = new_stage (image, "median_column", "median_column");
    ranks[rank]->reads[0]->y = MSDAG_SPAN (-1, 1);
    ranks[rank]->cost = rank == 1 ? 4 : 2;
    msdag_stage_define_int (ranks[rank], "RANK", rank);
  }

  MsdagStage *stage = new_stage (ranks[0], "median_of_columns", filter->role);
  stage->reads[0]->x = MSDAG_SPAN (-1, 1);
  for (int rank = 1; rank < 3; rank++)
    msdag_stage_read (stage, ranks[rank])->x = MSDAG_SPAN (-1, 1);
  stage->cost = 12;
  return stage;
}

MsdagStage *
msdag_median_by_sorting (const MsdagStage *filter)
{
  const int width = msdag_filter_side (filter, MSDAG_AXIS_X);
  const int height = msdag_filter_side (filter, MSDAG_AXIS_Y);

  if (width * height > LARGEST_NETWORK)
    return filter_each_window (filter, filter->reads[0]->source, FALSE);

  MsdagNarrow image = msdag_narrow (filter->reads[0]->source);
  /* As keys, NaNs sort to the ends, so that a lone one is never the median. */
  if (image.levels == 0) {
    image.stage = msdag_stage_map_from (image.stage, CODE, "median_key");
    image.stage->type = MSDAG_TYPE_S32;
  }
  image.stage = width == 3 && height == 3 ? filter_by_columns (filter, image.stage)
                                          : filter_each_window (filter, image.stage, TRUE);
  /* In a loop of its own, one copy of the code serves every channel. */
  image.stage->as.map.keep = TRUE;
  return image.levels == 0 ? msdag_stage_map_from (image.stage, CODE, "median_value")
                           : msdag_widen (image);
}
