/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colour tables from .cube files. */
#include "operators/image/image.h"

#include "picture/alpha.h"
#include "tables/cube.h"

#include <math.h>

/* A colour of the table is one word, so a pixel takes four loads and not twelve. */
#define BITS 21
/* Within this range, so many bits tell 16-bit levels apart. */
#define WIDEST_PACKED_RANGE 16

static const MsdagValue *
list_of_three (MsdagIr *ir, const double *numbers)
{
  return msdag_value_list (ir, (MsdagList){ 1, { 3 }, MSDAG_AXIS_C, numbers });
}

/* `x` scaled so that the table's domain runs from 0 to 1. */
static const MsdagValue *
fit_domain (MsdagCall *call, const MsdagValue *x, const MsdagCubeTable *table)
{
  double *spans = msdag_ir_alloc0 (call->ir, 3 * sizeof *spans);
  gboolean is_unit = TRUE;

  for (int c = 0; c < 3; c++) {
    spans[c] = table->high[c] - table->low[c];
    is_unit &= table->low[c] == 0 && table->high[c] == 1;
  }
  return is_unit ? x
                 : msdag_call_operator (call, "normalize", x, list_of_three (call->ir, table->low),
                       list_of_three (call->ir, spans), NULL);
}

/* Adds the table as read 1, and defines what its entries mean. */
static void
read_entries (MsdagStage *stage, const MsdagCubeTable *table)
{
  const gsize count = (gsize) table->size * table->size * table->size;
  double low = 0, high = 1;

  for (gsize i = 0; i < 3 * count; i++) {
    low = fmin (low, table->rows[i]);
    high = fmax (high, table->rows[i]);
  }

  const gboolean packs = high - low <= WIDEST_PACKED_RANGE;
  const double step = (high - low) / ((1 << BITS) - 1);
  guint64 *words = packs ? msdag_ir_alloc0 (stage->ir, count * sizeof *words) : NULL;
  MsdagShape shape = { .n = (int) count, .c = packs ? 0 : 1 };

  for (gsize i = 0; packs && i < 3 * count; i++)
    words[i / 3] |= (guint64) rint ((table->rows[i] - low) / step) << i % 3 * BITS;
  shape.n *= packs ? 1 : 3;
  msdag_stage_read (stage,
      packs ? msdag_stage_typed_table (stage->ir, shape, MSDAG_TYPE_U64, words)
            : msdag_stage_table (stage->ir, shape, table->rows))
      ->runs = 4;
  msdag_stage_define (stage, "ENTRY",
      packs ? "(float) (int) (in1 (n = corner) >> c * BITS & ((1 << BITS) - 1))"
            : "in1 (n = 3 * corner + c)");
  msdag_stage_define_int (stage, "BITS", BITS);
  msdag_stage_define_float (stage, "STEP", packs ? step : 1);
  msdag_stage_define_float (stage, "LOW", packs ? low : 0);
}

static MsdagStage *
look_up (MsdagStage *colours, const MsdagCubeTable *table)
{
  MsdagStage *stage = msdag_stage_map_from (colours, "operators/image/lut3d.cu", "lut3d");

  read_entries (stage, table);
  stage->shape.c = 3;
  stage->cost = 30;
  stage->about.picture.bayer = NULL;
  stage->about.picture.is_mask = FALSE;
  msdag_stage_define_int (stage, "SIDE", table->size);
  return stage;
}

static const MsdagValue *
lower_lut3d (MsdagCall *call)
{
  MsdagStage *image = msdag_image_get_picture (call, "x"), *alpha = NULL;
  const char *path = msdag_call_path (call, "file");
  g_autoptr (GError) error = NULL;

  if (call->error)
    return NULL;

  MsdagCube *cube = msdag_cube_load (path, &error);
  if (cube == NULL)
    return msdag_call_fail_as (call, (MsdagError) error->code, "file", "%s", error->message);
  msdag_ir_own (call->ir, cube, (GDestroyNotify) msdag_cube_free);

  const MsdagList curves = { 2, { cube->curves.size, 3 }, MSDAG_AXIS_C, cube->curves.rows };
  const MsdagValue *x =
      msdag_value_stage (image->shape.c == 4 ? msdag_alpha_split (image, &alpha) : image);
  if (cube->curves.size > 0)
    x = msdag_call_operator (call, "lut", fit_domain (call, x, &cube->curves),
        msdag_value_list (call->ir, curves), NULL);
  if (cube->colours.size > 0)
    x = fit_domain (call, x, &cube->colours);
  if (call->error)
    return NULL;

  MsdagStage *result = cube->colours.size > 0 ? look_up (x->stage, &cube->colours) : x->stage;
  return msdag_value_stage (alpha != NULL ? msdag_alpha_join (result, alpha) : result);
}

const MsdagOperator msdag_image_lut3d_operators[] = {
  { "lut3d", "x, file",
      "Maps each colour through the table of a .cube file, with tetrahedral interpolation, as "
      "FFmpeg's lut3d. The file may have a curve for each channel before that table, or in its "
      "place. Alpha stays.",
      "lut3d(in, 'look.cube')", lower_lut3d, NULL, TRUE },
  { NULL },
};
