/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters that work along rows and then along columns: gaussian, box, dilate and erode. */
#include "operators/image/image.h"

#include <math.h>

#define CODE "operators/image/separable.cu"
#define MAX_RADIUS 3000
/* A tile's taps are unrolled, which UNROLL does up to 32. */
#define MAX_TILED_RADIUS 15
#define MAX_TILED_CHANNELS 4
#define MAX_TILE_BYTES ((gsize) 48 * 1024)

typedef struct {
  const char *fold, *start;
  const char *rows_role, *columns_role;
} Filter;

typedef struct {
  int x, y;
} Tile;

/* The largest tile that fits shared memory, or one of no size. */
static Tile
choose_tile (const MsdagStage *image, int radius)
{
  static const Tile tiles[] = { { 64, 32 }, { 64, 16 }, { 32, 16 } };
  const int channels = MAX (image->shape.c, 1);

  if (radius > MAX_TILED_RADIUS || channels > MAX_TILED_CHANNELS || image->shape.n ||
      image->shape.z || !msdag_stage_has_time (image))
    return (Tile){ 0, 0 };
  for (gsize i = 0; i < G_N_ELEMENTS (tiles); i++) {
    const int cells = (tiles[i].y + 2 * radius) * (2 * tiles[i].x + 2 * radius);

    if (sizeof (float) * cells * channels <= MAX_TILE_BYTES)
      return tiles[i];
  }
  return (Tile){ 0, 0 };
}

static void
define_filter (MsdagStage *stage, const Filter *filter, int radius)
{
  msdag_stage_define (stage, "FOLD", filter->fold);
  msdag_stage_define (stage, "START", filter->start);
  msdag_stage_define_int (stage, "RADIUS", radius);
}

static MsdagStage *
filter_in_tiles (MsdagCall *call, MsdagStage *image, int radius, const double *weights, Tile tile)
{
  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_GROUP, call->op->name, image);
  MsdagRead *read = msdag_stage_read (stage, image);
  g_autoptr (GString) list = g_string_new (NULL);

  for (int k = 0; k <= 2 * radius; k++)
    g_string_append_printf (
        list, "%s%s", k ? ", " : "", msdag_ir_literal (call->ir, MSDAG_TYPE_F32, weights[k]));

  read->y = read->x = MSDAG_SPAN (-radius, radius);
  read->taps = (1 + 2.0 * radius / tile.x) * (1 + 2.0 * radius / tile.y);
  stage->cost = 4 * (2 * radius + 1);
  stage->by_rows = TRUE;
  stage->groups = ceil ((double) image->shape.x / tile.x) * ceil ((double) image->shape.y / tile.y);
  msdag_stage_use (stage, CODE, "separable_tiles");
  define_filter (stage, call->op->data, radius);
  msdag_stage_define (stage, "WEIGHTS", msdag_ir_printf (call->ir, "%s", list->str));
  msdag_stage_define_int (stage, "TILE_X", tile.x);
  msdag_stage_define_int (stage, "TILE_Y", tile.y);
  return stage;
}

static MsdagStage *
filter_along (const Filter *filter, MsdagStage *image, MsdagStage *weights, gboolean rows)
{
  const int taps = weights->shape.n, radius = taps / 2;
  MsdagStage *stage = msdag_image_map (image, CODE, "separable_pass");
  MsdagRead *read = stage->reads[0];

  stage->role = rows ? filter->rows_role : filter->columns_role;
  stage->cost = read->taps = taps;
  read->x = read->y = MSDAG_SPAN (0, 0);
  *(rows ? &read->x : &read->y) = MSDAG_SPAN (-radius, radius);
  msdag_stage_read (stage, weights)->taps = taps;
  define_filter (stage, filter, radius);
  msdag_stage_define_int (stage, "STEP_X", rows);
  msdag_stage_define_int (stage, "STEP_Y", !rows);
  return stage;
}

/* Weights follow a bell of width `sigma`, which is flat for INFINITY. */
static const MsdagValue *
lower_with_sigma (MsdagCall *call, double sigma)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int radius = msdag_call_int (call, "radius", 0, MAX_RADIUS);

  if (call->error)
    return NULL;
  if (radius == 0 || sigma == 0)
    return msdag_value_stage (image);

  const int taps = 2 * radius + 1;
  const Tile tile = choose_tile (image, radius);
  double *weights = msdag_ir_alloc0 (call->ir, taps * sizeof *weights);
  double sum = 0;

  for (int k = 0; k < taps; k++) {
    weights[k] = exp (-0.5 * pow ((k - radius) / sigma, 2));
    sum += weights[k];
  }
  for (int k = 0; k < taps; k++)
    weights[k] /= sum;
  if (tile.x)
    return msdag_value_stage (filter_in_tiles (call, image, radius, weights, tile));

  MsdagStage *table = msdag_stage_table (call->ir, (MsdagShape){ .n = taps }, weights);
  MsdagStage *rows = filter_along (call->op->data, image, table, TRUE);

  return msdag_value_stage (filter_along (call->op->data, rows, table, FALSE));
}

static const MsdagValue *
lower_gaussian (MsdagCall *call)
{
  return lower_with_sigma (call, msdag_call_number (call, "sigma", 0, MAX_RADIUS / 3.0));
}

static const MsdagValue *
lower_flat (MsdagCall *call)
{
  return lower_with_sigma (call, INFINITY);
}

static const MsdagValue *
lower_morphology (MsdagCall *call)
{
  return msdag_image_get_real (call) ? lower_flat (call) : NULL;
}

const MsdagOperator msdag_image_separable_operators[] = {
  { "gaussian", "x, sigma, radius=ceil(3*sigma)",
      "Gaussian blur, with weights that sum to 1 over the radius. Reads past the border repeat the "
      "edge pixel, as in all filters.",
      "gaussian(in, 2)", lower_gaussian,
      &(const Filter){ "fold_weighted", "0.0f", "gaussian_rows", "gaussian_columns" } },
  { "box", "x, radius", "The mean of a square window, 2 radius + 1 pixels wide.", "box(in, 3)",
      lower_flat, &(const Filter){ "fold_weighted", "0.0f", "box_rows", "box_columns" } },
  { "dilate", "x, radius=1", "The largest value in a square window.", "dilate(luma(in) > 0.5, 2)",
      lower_morphology,
      &(const Filter){ "fold_largest", "(-INFINITY)", "dilate_rows", "dilate_columns" } },
  { "erode", "x, radius=1", "The smallest value in a square window.", "erode(luma(in) > 0.5, 2)",
      lower_morphology,
      &(const Filter){ "fold_smallest", "INFINITY", "erode_rows", "erode_columns" } },
  { NULL },
};
