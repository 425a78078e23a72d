/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Running sums within an item. A line that is too long for a tile is cut into pieces, and each
 * piece starts from the running sum of the totals of those before it. */
#include "operators/anywhere/anywhere.h"

#include "operators/anywhere/tiles.h"
#include "picture/fields.h"

/* The places that one thread adds up. An odd count spreads the threads over the banks of shared
 * memory, and with this one a tile holds 4,096 places. */
#define LONGEST_RUN 17

static MsdagStage *
scan_tiles (MsdagStage *x, guint axis, int span, MsdagStage *carried, gboolean only_totals)
{
  const int run = MIN (span, LONGEST_RUN), runs = msdag_divide_up (span, run);
  MsdagStage *stage = msdag_tiles_new (
      x, axis, only_totals ? "cumsum_totals" : "cumsum", MSDAG_DEFAULT_THREADS / runs, span);

  msdag_stage_read (stage, carried != NULL ? carried : msdag_stage_constant (x->ir, 0));
  stage->reads[0]->wide = stage->reads[1]->wide = TRUE;
  stage->reads[1]->runs = 1.0 / run;
  stage->type = only_totals ? MSDAG_TYPE_F64 : x->type;
  stage->cost = only_totals ? 6 : 12;
  msdag_stage_use (stage, "operators/anywhere/cumsum.cu", "cumsum");
  msdag_stage_define (stage, "ELEMENT", msdag_type_name (x->type));
  msdag_stage_define (stage, "RESULT", only_totals ? "out (c = own, n = piece)" : "out ()");
  msdag_stage_define_int (stage, "ONLY_TOTALS", only_totals);
  msdag_stage_define_int (stage, "RUN", run);
  msdag_stage_define_int (stage, "RUNS", runs);
  msdag_stage_define_int (stage, "PITCH", runs * run | 1);
  return stage;
}

static MsdagStage *
accumulate (MsdagStage *x, guint axis)
{
  const int length = (int) msdag_shape_count_along (x->shape, axis);
  const int longest = MSDAG_DEFAULT_THREADS / msdag_tiles_count_lanes (x, axis) * LONGEST_RUN;
  const int span = msdag_divide_up (length, msdag_divide_up (length, longest));

  if (length == 1)
    return x;
  if (span == length)
    return scan_tiles (x, axis, span, NULL, FALSE);

  MsdagStage *totals = scan_tiles (x, axis, span, NULL, TRUE);
  msdag_tiles_make_lists (totals, axis, msdag_divide_up (length, span));
  return scan_tiles (x, axis, span, accumulate (totals, 1U << MSDAG_AXIS_N), FALSE);
}

static const MsdagValue *
lower_cumsum (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stage (call, "x");
  const MsdagAxisList over = msdag_axes_list (msdag_call_axes_or_n (call, x));

  if (call->error != NULL)
    return NULL;
  if (msdag_shape_count_along (x->shape, over.mask) == 1)
    return msdag_value_stage (x);
  if (over.mask & 1U << MSDAG_AXIS_Y)
    x = msdag_picture_deinterlace (x);
  for (int i = 0; i < over.count; i++)
    x = accumulate (x, 1U << over.axes[i]);
  x->about.picture.is_mask = FALSE;
  x->about.picture.bayer = NULL;
  if (over.mask & 1U << MSDAG_AXIS_C)
    x->about.picture.alpha_channel = FALSE;
  return msdag_value_stage (x);
}

const MsdagOperator msdag_cumsum_operators[] = {
  { "cumsum", "x, over=...",
      "The running sum within each item, along n or along each axis named in turn, so over='yx' "
      "gives an integral image. Each element includes itself.",
      "report below = cumsum(histogram(luma(in), 16))", lower_cumsum },
  { NULL },
};
