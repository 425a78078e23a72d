/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Algorithms for a weighted sum over a rectangle. */
#include "filters/algorithms.h"

#include <math.h>

#define CODE "filters/convolve.cu"
/* On a CPU, a longer chain of multiply-adds leaves the core waiting for each result. */
#define LONGEST_CHAIN 6
/* A larger window would not fit a GPU's registers. */
#define MOST_UNROLLED_TAPS 121

typedef struct {
  int width, height;
  const double *weights;
} Window;

static void
append_tap (GString *code, const Window *window, int k)
{
  g_string_append_printf (code, "in0 (y = y + %d, x = x + %d)",
      k / window->width - window->height / 2, k % window->width - window->width / 2);
}

/* Opposite taps of equal size are paired. That saves products, and a gradient of flat ground is
 * exactly 0. After each `chain` of products, the sum starts again. */
static const char *
write_sum (MsdagIr *ir, const Window *window, int chain)
{
  const int count = window->width * window->height;
  g_autoptr (GString) code = g_string_new ("float sum = 0, total = -0.0f;\n");

  for (int k = 0, products = 0; k < count; k++) {
    const int opposite = count - 1 - k;
    const double weight = window->weights[k];
    const gboolean paired = k != opposite && fabs (weight) == fabs (window->weights[opposite]);

    if (weight == 0 || (paired && opposite < k))
      continue;
    if (products > 0 && products % chain == 0)
      g_string_append (code, "total += sum;\nsum = 0;\n");
    products++;
    g_string_append_printf (
        code, "sum = fmaf (%s, ", msdag_ir_literal (ir, MSDAG_TYPE_F32, weight));
    append_tap (code, window, k);
    if (paired)
      append_tap (g_string_append (code, weight == window->weights[opposite] ? " + " : " - "),
          window, opposite);
    g_string_append (code, ", sum);\n");
  }
  return msdag_ir_printf (ir, "%sreturn total + sum;", code->str);
}

static MsdagStage *
convolve (const MsdagStage *filter, gboolean in_lines)
{
  const Window window = { msdag_filter_side (filter, MSDAG_AXIS_X),
    msdag_filter_side (filter, MSDAG_AXIS_Y), filter->as.filter.weights };
  const int count = window.width * window.height;
  MsdagStage *stage = msdag_stage_map (filter->reads[0]->source, filter->role, NULL);
  int taps = 0;

  *stage->reads[0] = *filter->reads[0];
  if (window.weights != NULL) {
    for (int k = 0; k < count; k++)
      taps += window.weights[k] != 0;
    stage->code.text = write_sum (filter->ir, &window, in_lines ? LONGEST_CHAIN : count);
  } else {
    *msdag_stage_read (stage, filter->reads[1]->source) = *filter->reads[1];
    stage->reads[0]->runs = stage->reads[1]->runs = taps = count;
    msdag_stage_use (stage, CODE, in_lines ? "convolve_step" : "convolve_table");
    stage->as.map.steps = in_lines ? count : 0;
    stage->as.map.keep = in_lines;
    msdag_stage_define (stage, "UNROLLING", count <= MOST_UNROLLED_TAPS ? "UNROLL" : "");
  }
  stage->cost = MAX (taps, 1);
  return stage;
}

MsdagStage *
msdag_convolve_in_one_sum (const MsdagStage *filter)
{
  return convolve (filter, FALSE);
}

MsdagStage *
msdag_convolve_in_short_sums (const MsdagStage *filter)
{
  return convolve (filter, TRUE);
}
