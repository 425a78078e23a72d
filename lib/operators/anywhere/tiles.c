/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a value into lines, and those into tiles. */
#include "operators/anywhere/tiles.h"

#include "picture/describe.h"

#define WARP 32
/* Fewer floats than this do not fill a sector of a GPU's memory. */
#define FEWEST_ACROSS 8

/* The axes as a stored value has them. A picture keeps each channel of a row together. */
static const MsdagAxis *
find_order (MsdagShape shape)
{
  static const MsdagAxis usual[] = { MSDAG_AXIS_Y, MSDAG_AXIS_X, MSDAG_AXIS_C, MSDAG_AXIS_N,
    MSDAG_AXIS_Z };
  static const MsdagAxis planar[] = { MSDAG_AXIS_Y, MSDAG_AXIS_C, MSDAG_AXIS_X, MSDAG_AXIS_N,
    MSDAG_AXIS_Z };

  return msdag_shape_is_image (shape) && shape.n == 0 && shape.c <= 4 ? planar : usual;
}

static MsdagAxisList
list_other_axes (MsdagShape shape, guint axes)
{
  const MsdagAxis *order = find_order (shape);
  MsdagAxisList others = { 0 };

  for (int i = 0; i < MSDAG_N_AXES; i++)
    if ((axes & 1U << order[i]) == 0 && shape.size[order[i]] > 1)
      msdag_axis_list_add (&others, order[i]);
  return others;
}

int
msdag_tiles_count_lanes (const MsdagStage *x, guint axes)
{
  const MsdagAxis *order = find_order (x->shape);
  int between = 1;

  for (int i = MSDAG_N_AXES - 1; i >= 0 && (axes & 1U << order[i]) == 0; i--)
    between *= MAX (x->shape.size[order[i]], 1);
  return between < FEWEST_ACROSS ? 1 : (int) msdag_power_of_two (MIN (between, WARP));
}

static const char *
write_location (const MsdagStage *x, guint axes)
{
  const char *of_line = msdag_write_indices (x, list_other_axes (x->shape, axes), "own");
  const char *of_place = msdag_write_indices (x, msdag_axes_list (axes), "place");

  return msdag_ir_printf (x->ir,
      "const i64 t = FIRST + (u32) line / LINES;\n"
      "      const int own = (u32) line %% LINES%s%s%s%s",
      *of_line != '\0' ? ", " : "", of_line, *of_place != '\0' ? ", " : "", of_place);
}

MsdagStage *
msdag_tiles_new (MsdagStage *x, guint axes, const char *role, int lanes, int span)
{
  const gint64 lines = msdag_shape_count_along (x->shape, ~axes);
  const gint64 length = msdag_shape_count_along (x->shape, axes);
  const gint64 pieces = msdag_scale_ceil (length, 1, span);
  MsdagStage *stage = msdag_stage_new (x->ir, MSDAG_STAGE_GROUP, role, x);

  msdag_read_all_along (msdag_stage_read (stage, x), axes);
  stage->as.group.groups = (double) (lines * pieces) / lanes;
  msdag_stage_define_int (stage, "LINES", lines);
  msdag_stage_define_int (stage, "LENGTH", length);
  msdag_stage_define_int (stage, "PIECES", pieces);
  msdag_stage_define_int (stage, "LANES", lanes);
  msdag_stage_define_int (stage, "SPAN", span);
  msdag_stage_define_int (stage, "ACROSS", msdag_tiles_count_lanes (x, axes) > 1);
  msdag_stage_define (stage, "LOCATE", write_location (x, axes));
  return stage;
}

void
msdag_tiles_make_lists (MsdagStage *stage, guint axes, int length)
{
  const MsdagShape whole = stage->shape;

  stage->shape = (MsdagShape){ .c = (int) msdag_shape_count_along (whole, ~axes), .n = length };
  stage->reads[0]->runs = (double) msdag_shape_count_along (whole, axes) / length;
  stage->cost *= stage->reads[0]->runs;
  msdag_describe_nothing (stage);
}

const char *
msdag_tiles_write_line (const MsdagStage *x, guint axes)
{
  const MsdagAxisList others = list_other_axes (x->shape, axes);
  const char *text = "0";

  for (int i = 0; i < others.count; i++)
    text = msdag_ir_printf (x->ir, "(%s) * %d + %c", text, x->shape.size[others.axes[i]],
        MSDAG_AXIS_NAMES[others.axes[i]]);
  return text;
}
