/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What equalize, otsu and clahe are made of: a picture as whole levels, their counts in each tile,
 * and curves that map them. */
#include "operators/image/image.h"

#include "formats/tensor/tensor.h"
#include "formats/video/format.h"
#include "ir/rewrite.h"
#include "operators/anywhere/histogram.h"

#include <math.h>

#define CODE "operators/image/curves.cu"
#define MOST_TILES 64
/* In all tiles together. */
#define MOST_COUNTS (1 << 24)

static const MsdagValue *
lower_levels (MsdagCall *call)
{
  MsdagStage *x = msdag_call_image (call, "x");
  g_autofree gboolean *reached = g_new0 (gboolean, call->ir->stages->len);
  int levels = 256;

  if (x == NULL)
    return NULL;
  msdag_stage_mark_sources (x, NULL, reached);
  for (guint i = 0; i < call->ir->inputs->len; i++) {
    const MsdagGraphInput *input = msdag_ir_input (call->ir, i);
    const MsdagVideoFormat *format = msdag_video_format_of (&input->spec);
    const MsdagTensorType *tensor = msdag_tensor_type_find (input->spec.format);

    if (format != NULL && reached[input->ports[0]->id])
      levels = MAX (levels, 1 << format->components[0].bits);
    if (tensor != NULL && reached[input->ports[0]->id])
      levels = MAX (levels, tensor->scale + 1);
  }
  return msdag_value_number (call->ir, levels);
}

static const MsdagValue *
lower_level (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stream (call, "x");
  const int levels = msdag_call_int (call, "levels", 2, MSDAG_MAX_BINS);

  if (call->error)
    return NULL;
  if (x->shape.n > 1)
    return msdag_call_fail (call, NULL,
        "this needs one picture for each frame, but there are %d along n; pick one with take",
        x->shape.n);

  MsdagStage *stage = msdag_stage_map_from (x, CODE, "level");
  stage->type = MSDAG_TYPE_S32;
  msdag_stage_define_int (stage, "TOP", levels - 1);
  return msdag_value_stage (stage);
}

/* As in OpenCV, unless both sides divide evenly, each tile is a pixel larger both ways. */
static MsdagTiling
get_tiling (MsdagCall *call, MsdagShape shape, int levels)
{
  if (msdag_call_value (call, "tiles") == NULL)
    return (MsdagTiling){ 0, shape.x, shape.y };

  const int count = msdag_call_int (
      call, "tiles", 1, MIN (MOST_TILES, (int) sqrt ((double) MOST_COUNTS / levels)));
  const int more = shape.x % count != 0 || shape.y % count != 0;
  return (MsdagTiling){ count, shape.x / count + more, shape.y / count + more };
}

static const MsdagValue *
lower_count_levels (MsdagCall *call)
{
  MsdagStage *level = msdag_call_image (call, "level");
  const int levels = msdag_call_int (call, "levels", 2, MSDAG_MAX_BINS);

  if (call->error)
    return NULL;

  const MsdagTiling tiling = get_tiling (call, level->shape, levels);
  return msdag_value_stage (msdag_count_in_tiles (level, levels, MSDAG_TYPE_F32, tiling));
}

static const MsdagValue *
lower_tile_area (MsdagCall *call)
{
  MsdagStage *x = msdag_call_image (call, "x");
  const MsdagTiling tiling = x ? get_tiling (call, x->shape, 1) : (MsdagTiling){ 0 };

  return msdag_value_number (call->ir, (double) tiling.width * tiling.height);
}

static const MsdagValue *
lower_apply_curves (MsdagCall *call)
{
  MsdagStage *level = msdag_call_image (call, "level"), *curves = msdag_call_stage (call, "curves");

  if (call->error)
    return NULL;

  const MsdagTiling tiling = get_tiling (call, level->shape, curves->shape.n);
  MsdagStage *stage = msdag_stage_map_from (level, CODE, tiling.count > 1 ? "curves" : "curve");
  MsdagStage *in_a_row = msdag_stage_map (curves, "curves_in_a_row", NULL);

  /* Without an x, a patch may look into it. */
  in_a_row->code.text = "return in0 (x = n / in0_SIZE_N, n = n % in0_SIZE_N);";
  in_a_row->reads[0]->x = MSDAG_ALL;
  in_a_row->shape = (MsdagShape){ .n = (int) msdag_shape_elements (curves->shape) };
  in_a_row->as.map.keep = TRUE;
  msdag_stage_read (stage, in_a_row);
  stage->cost = tiling.count > 1 ? 40 : 2;
  stage->as.map.period = 1;
  stage->about.picture.is_mask = FALSE;
  msdag_stage_define_int (stage, "LEVELS", curves->shape.n);
  msdag_stage_define_int (stage, "TILES", tiling.count);
  msdag_stage_define_int (stage, "WIDTH", tiling.width);
  msdag_stage_define_int (stage, "HEIGHT", tiling.height);
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_image_curve_operators[] = {
  { "levels", "x",
      "How many levels the video that x is made from has, a constant: 256 for up to 8 bits, 1024 "
      "for 10, and so on.",
      "report counts = histogram(luma(in), levels(in))", lower_levels },
  { "_level", "x, levels", "The nearest of so many levels from 0 to 1, counted from 0.",
      "equalize(in)", lower_level },
  { "_count_levels", "level, levels, tiles=...",
      "How often each level occurs, along n. With `tiles` by `tiles`, those lie along x.",
      "equalize(in)", lower_count_levels },
  { "_tile_area", "x, tiles", "How many pixels such a tile counts.", "clahe(in)", lower_tile_area },
  { "_apply_curves", "level, curves, tiles=...",
      "Each level's entry in a curve that lies along n, blended between the nearest four tiles.",
      "clahe(in)", lower_apply_curves },
  { NULL },
};
