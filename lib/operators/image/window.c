/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts a filter's window along the axes that `over` names. */
#include "operators/image/window.h"

#include "operators/anywhere/anywhere.h"
#include "picture/fields.h"

/* Longer rows would overflow the arithmetic of strips. */
#define LONGEST_ROW (1 << 18)

static MsdagAxisList
get_axes (MsdagCall *call, const MsdagStage *x)
{
  if (msdag_call_value (call, "over") != NULL)
    return msdag_call_axis_list (call, "over", &x->shape);
  if (!msdag_shape_is_image (x->shape) && (x->shape.y != 0 || x->shape.x != 0 || x->shape.n != 0))
    return msdag_axes_list (msdag_call_default_axes (call, x));
  msdag_call_image (call, "x");
  return msdag_axes_list (MSDAG_PICTURE_AXES);
}

static void
add_swap (MsdagFilterWindow *window, MsdagAxis a, MsdagAxis b)
{
  msdag_axis_list_add (&window->from, a);
  msdag_axis_list_add (&window->from, b);
  msdag_axis_list_add (&window->to, b);
  msdag_axis_list_add (&window->to, a);
}

gboolean
msdag_filter_window_get (MsdagCall *call, MsdagFilterWindow *window)
{
  MsdagStage *x = msdag_call_stage (call, "x");
  const MsdagAxisList named = x != NULL ? get_axes (call, x) : (MsdagAxisList){ 0 };
  MsdagAxis places[] = { MSDAG_AXIS_Y, MSDAG_AXIS_X, MSDAG_AXIS_C, MSDAG_AXIS_N };

  if (named.count > 2)
    msdag_call_fail (call, "over", "'%s' works along one axis or two, as in over='n' or over='yn'",
        call->op->name);
  if (x == NULL || call->error != NULL)
    return FALSE;

  *window = (MsdagFilterWindow){ x, named.count, (named.mask & 1U << MSDAG_AXIS_C) != 0 };
  for (MsdagAxis axis = MSDAG_AXIS_N; axis >= MSDAG_AXIS_C; axis--) {
    if (named.mask & 1U << axis) {
      places[axis] =
          (named.mask | window->from.mask) & 1U << MSDAG_AXIS_X ? MSDAG_AXIS_Y : MSDAG_AXIS_X;
      add_swap (window, axis, places[axis]);
    }
  }
  /* Frames of many channels keep their order in memory if each channel is a row. */
  if (named.mask == 1U << MSDAG_AXIS_N && x->shape.y == 0 && x->shape.n <= LONGEST_ROW)
    add_swap (window, MSDAG_AXIS_C, MSDAG_AXIS_Y);
  window->across = places[named.axes[named.count - 1]];
  window->down = window->across == MSDAG_AXIS_X ? MSDAG_AXIS_Y : MSDAG_AXIS_X;

  const MsdagShape renamed = msdag_stage_rename (x, &window->from, &window->to)->shape;
  if (renamed.y > 1 && renamed.x > LONGEST_ROW)
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "x",
        "this value is %s, but a map that '%s' filters is limited to rows of %d; slice it first",
        msdag_stage_shape_text (x), call->op->name, LONGEST_ROW);
  return call->error == NULL;
}

static MsdagFootprint
centre (int length)
{
  return MSDAG_SPAN (-(length / 2), (length - 1) / 2);
}

MsdagStage *
msdag_filter_window_new_stage (const MsdagFilterWindow *window, const char *role,
    MsdagFilterDetails details, int rows, int columns)
{
  const gboolean upright = window->across == MSDAG_AXIS_X;
  const int height = upright ? rows : columns, width = upright ? columns : rows;
  const gboolean mixes_rows = height > 1 && (window->from.mask & 1U << MSDAG_AXIS_Y) == 0;
  MsdagStage *x = mixes_rows ? msdag_picture_deinterlace (window->value) : window->value;
  MsdagStage *filter =
      msdag_stage_filter (msdag_stage_rename (x, &window->from, &window->to), role, details);

  filter->reads[0]->y = centre (height);
  filter->reads[0]->x = centre (width);
  return filter;
}

const MsdagValue *
msdag_filter_window_finish (const MsdagFilterWindow *window, MsdagStage *filter)
{
  MsdagStage *result = msdag_stage_rename (filter, &window->from, &window->to);

  if (window->mixes_channels)
    result->about.picture.alpha_channel = FALSE;
  return msdag_value_stage (result);
}

const MsdagValue *
msdag_filter_window_apply (
    const MsdagFilterWindow *window, const char *role, MsdagFilterDetails details)
{
  const int side = 2 * details.radius + 1;

  if (details.radius == 0)
    return msdag_value_stage (window->value);
  return msdag_filter_window_finish (window,
      msdag_filter_window_new_stage (window, role, details, window->count == 2 ? side : 1, side));
}
