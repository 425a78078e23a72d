/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The geometry of strips and windows. */
#include "passes/strips.h"

#define NARROWEST_STRIP (2 * MSDAG_STRIP_STEP)
/* Narrower strips would fit a smaller cache, but read the frame in shorter pieces. */
#define GOOD_WINDOW_BYTES (128 * 1024)
/* Elements in the widest vector of floats. */
#define PITCH_STEP 16

gboolean
msdag_stage_has_lines (const MsdagStage *stage)
{
  const MsdagShape shape = stage->shape;

  return stage->kind == MSDAG_STAGE_MAP && msdag_stage_has_time (stage) && !stage->code.counts &&
      shape.y > 1 && shape.x > 1 && shape.n <= 1 && shape.z == 0 &&
      shape.c <= msdag_stage_unrolled_channels (stage);
}

int
msdag_strips_most (const MsdagStage *kernel_stage)
{
  return MAX (kernel_stage->shape.x / NARROWEST_STRIP, 1);
}

gint64
msdag_kernel_window_bytes (const MsdagPlan *plan, const MsdagKernel *kernel, int strips)
{
  gint64 bytes = 0;

  for (guint i = 0; i < kernel->windows->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (kernel->windows, i);
    bytes += msdag_window_bytes (&plan->info[stage->id].window, stage, strips);
  }
  return bytes;
}

int
msdag_strips_choose (const MsdagPlan *plan, const MsdagKernel *kernel)
{
  const MsdagStage *stage = kernel->stage;
  int strips = 1;

  if (!plan->options.line_buffers || !msdag_stage_has_lines (stage) ||
      (kernel->windows->len == 0 && stage->as.map.steps == 0))
    return 0;
  while (strips < msdag_strips_most (stage) &&
      msdag_kernel_window_bytes (plan, kernel, strips) > GOOD_WINDOW_BYTES)
    strips++;
  return strips;
}

static int
find_edge (int width, int strips, int strip)
{
  return strip == strips ? width : strip * width / strips / MSDAG_STRIP_STEP * MSDAG_STRIP_STEP;
}

MsdagColumns
msdag_strip_columns (const MsdagStage *kernel_stage, int strips, int strip)
{
  const int width = kernel_stage->shape.x;
  return (MsdagColumns){ find_edge (width, strips, strip), find_edge (width, strips, strip + 1) };
}

MsdagColumns
msdag_window_columns (const MsdagWindow *window, MsdagColumns strip)
{
  const MsdagFootprint x = window->x;

  return (MsdagColumns){ (int) (msdag_scale_floor (strip.begin, x.p, x.q) + x.lo),
    (int) (msdag_scale_floor (strip.end - 1, x.p, x.q) + x.hi + 1) };
}

int
msdag_window_pitch (const MsdagWindow *window, int strips)
{
  int widest = 0;

  for (int strip = 0; strip < strips; strip++) {
    const MsdagColumns columns =
        msdag_window_columns (window, msdag_strip_columns (window->kernel_stage, strips, strip));
    widest = MAX (widest, columns.end - columns.begin);
  }
  /* An odd count of steps spreads the rows over the sets of a cache. */
  return (msdag_divide_up (widest, PITCH_STEP) | 1) * PITCH_STEP;
}

gint64
msdag_window_bytes (const MsdagWindow *window, const MsdagStage *stage, int strips)
{
  return (gint64) msdag_window_pitch (window, strips) * window->rows * MAX (stage->shape.c, 1) *
      (gint64) msdag_type_size (stage->type);
}

int
msdag_kernel_lead_in (const MsdagPlan *plan, const MsdagKernel *kernel)
{
  gint64 rows = 0;

  for (guint i = 0; i < kernel->windows->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (kernel->windows, i);
    const MsdagFootprint y = plan->info[stage->id].window.y;
    rows = MAX (rows, msdag_scale_ceil (y.hi - y.lo, y.q, y.p));
  }
  return (int) rows;
}
