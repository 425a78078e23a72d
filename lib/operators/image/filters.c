/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters over a window that does not separate: convolve and median. */
#include "operators/image/image.h"

#include <math.h>

#define CODE "operators/image/filters.cu"
#define MAX_WINDOW_SIDE 255
/* Up to here, a convolution's weights are written into its code. */
#define MAX_WRITTEN_TAPS 121

typedef struct {
  int width, height;
  const double *weights;
} Window;

static const char *
write_tap (MsdagIr *ir, const Window *window, int k)
{
  return msdag_ir_printf (ir, "in0 (y = y + %d, x = x + %d)",
      k / window->width - window->height / 2, k % window->width - window->width / 2);
}

/* Opposite taps of equal size are paired. That saves products, and a gradient of flat ground is
 * exactly 0. */
static const char *
write_sum (MsdagIr *ir, const Window *window)
{
  const int count = window->width * window->height;
  g_autoptr (GString) code = g_string_new ("float sum = 0;\n");

  for (int k = 0; k < count; k++) {
    const int opposite = count - 1 - k;
    const double weight = window->weights[k];
    const gboolean paired = k != opposite && fabs (weight) == fabs (window->weights[opposite]);

    if (weight == 0 || (paired && opposite < k))
      continue;
    g_string_append_printf (code, "sum = fmaf (%s, %s",
        msdag_ir_literal (ir, MSDAG_TYPE_F32, weight), write_tap (ir, window, k));
    if (paired)
      g_string_append_printf (code, " %c %s", weight == window->weights[opposite] ? '+' : '-',
          write_tap (ir, window, opposite));
    g_string_append (code, ", sum);\n");
  }
  return msdag_ir_printf (ir, "%sreturn sum;", code->str);
}

static MsdagStage *
convolve (MsdagStage *image, const Window *window)
{
  MsdagIr *ir = image->ir;
  const int count = window->width * window->height;
  MsdagStage *stage = msdag_stage_map (image, "convolve", NULL);
  int taps = 0;

  for (int k = 0; k < count; k++)
    taps += window->weights[k] != 0;
  if (taps <= MAX_WRITTEN_TAPS) {
    stage->code = write_sum (ir, window);
  } else {
    const MsdagShape shape = { .y = window->height, .x = window->width };
    MsdagRead *weights = msdag_stage_read (stage, msdag_stage_table (ir, shape, window->weights));

    weights->y = weights->x = MSDAG_ALL;
    weights->taps = taps = count;
    msdag_stage_use (stage, CODE, "convolve_table");
  }
  stage->cost = stage->reads[0]->taps = MAX (taps, 1);
  stage->reads[0]->y = MSDAG_SPAN (-(window->height / 2), (window->height - 1) / 2);
  stage->reads[0]->x = MSDAG_SPAN (-(window->width / 2), (window->width - 1) / 2);
  return stage;
}

static const MsdagValue *
lower_convolve (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const MsdagList *list = msdag_call_list (call, "weights", 2);

  if (call->error)
    return NULL;

  const gboolean has_rows = list->rank == 2;
  const Window window = { list->size[has_rows], has_rows ? list->size[0] : 1, list->numbers };

  if (MIN (window.width, window.height) < 1 || MAX (window.width, window.height) > MAX_WINDOW_SIDE)
    return msdag_call_fail (call, "weights", "the weights are %dx%d, but must be 1x1 to %dx%d",
        window.width, window.height, MAX_WINDOW_SIDE, MAX_WINDOW_SIDE);
  return msdag_value_stage (convolve (image, &window));
}

/* Batcher's merge exchange sort. The compiler drops what does not lead to the median. */
static const char *
write_network (MsdagIr *ir, int width)
{
  const Window window = { width, width };
  const int count = width * width, top = 1 << (g_bit_storage (count - 1) - 1);
  g_autoptr (GString) code = g_string_new (NULL);

  for (int k = 0; k < count; k++)
    g_string_append_printf (code, "float v%d = %s;\n  ", k, write_tap (ir, &window, k));
  for (int p = top; p > 0; p /= 2) {
    for (int q = 2 * top, distance = p, side = 0; q > p; q /= 2, distance = q - p, side = p) {
      for (int i = 0; i + distance < count; i++) {
        if ((i & p) == side)
          g_string_append_printf (code, "ORDER_PAIR (v%d, v%d);\n  ", i, i + distance);
      }
    }
  }
  return msdag_ir_printf (ir, "%s", code->str);
}

static const MsdagValue *
lower_median (MsdagCall *call)
{
  MsdagStage *image = msdag_image_get_real (call);
  const int radius = msdag_call_int (call, "radius", 0, MAX_WINDOW_SIDE / 2);

  if (call->error)
    return NULL;
  if (radius == 0)
    return msdag_value_stage (image);

  const int width = 2 * radius + 1, taps = width * width, usual_rounds = 10;
  /* Any larger network takes a C compiler many seconds. */
  const gboolean network = radius == 1 || (radius == 2 && image->shape.c <= 1);
  MsdagStage *stage = msdag_image_map (image, CODE, network ? "median_network" : "median_search");

  msdag_image_read_window (stage, radius);
  if (network)
    msdag_stage_define (stage, "NETWORK", write_network (call->ir, width));
  else
    stage->reads[0]->taps *= usual_rounds;
  stage->role = "median";
  stage->cost = 6 * stage->reads[0]->taps;
  msdag_stage_define_int (stage, "RADIUS", radius);
  msdag_stage_define (stage, "MIDDLE", msdag_ir_printf (call->ir, "v%d", taps / 2));
  msdag_stage_define_int (stage, "TAPS", taps);
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_image_filter_operators[] = {
  { "convolve", "x, weights",
      "The weighted sum over a window, centred and not flipped, as OpenCV's filter2D. `weights` is "
      "a list of rows; a flat list is one row.",
      "convolve(in, [[0, -1, 0], [-1, 5, -1], [0, -1, 0]])", lower_convolve },
  { "median", "x, radius=1", "The median of a square window, for each channel.", "median(in)",
      lower_median },
  { NULL },
};
