/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the names of axes from arguments, and says what working along them does to a value. */
#include "operators/anywhere/anywhere.h"

#include "operators/weights.h"
#include "picture/describe.h"

#define LARGEST_EXACT_FLOAT (1 << 24)

MsdagAxisList
msdag_call_axis_list (MsdagCall *call, const char *argument, const MsdagShape *shape)
{
  const char *names = msdag_call_string (call, argument);
  g_autofree char *described = shape != NULL ? msdag_shape_to_string (*shape) : NULL;
  MsdagAxisList list = { 0 };

  for (const char *at = names; call->error == NULL && *at != '\0'; at++) {
    const char *name = memchr (MSDAG_AXIS_NAMES, *at, MSDAG_AXIS_Z);

    if (*at == ' ' || *at == ',')
      continue;
    if (name == NULL)
      msdag_call_fail (call, argument, "the axes are y, x, c and n, as in %s='x'%s", argument,
          g_str_equal (argument, "over") ? " or over='yx'" : "");
    else if (shape != NULL && shape->size[name - MSDAG_AXIS_NAMES] == 0)
      msdag_call_fail (call, argument, "this value is %s, with no axis %c%s", described, *at,
          *at == 'n' ? "; frames(x, size) lays samples along n" : "");
    else
      msdag_axis_list_add (&list, (MsdagAxis) (name - MSDAG_AXIS_NAMES));
  }
  if (list.count == 0 && call->error == NULL)
    msdag_call_fail (call, argument, "name an axis: y, x, c or n");
  return list;
}

guint
msdag_call_axes (MsdagCall *call, MsdagShape shape)
{
  return msdag_call_axis_list (call, "over", &shape).mask;
}

guint
msdag_call_default_axes (MsdagCall *call, const MsdagStage *x)
{
  guint axes = 0;

  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (axis != MSDAG_AXIS_C && x->shape.size[axis] != 0)
      axes |= 1U << axis;
  if (axes == 0)
    msdag_call_fail (call, "x",
        "'%s' works within each item, and this value (%s) has no axis but its channels; group "
        "samples first, as in %s(frames(x, 1024))",
        call->op->name, msdag_stage_shape_text (x), call->op->name);
  return axes;
}

guint
msdag_call_axes_or_n (MsdagCall *call, const MsdagStage *x)
{
  if (call->error != NULL)
    return 0;
  if (msdag_call_value (call, "over") != NULL)
    return msdag_call_axes (call, x->shape);
  if (x->shape.n != 0)
    return 1U << MSDAG_AXIS_N;

  const MsdagList extent = msdag_value_get_extent (msdag_call_value (call, "x"));
  if (extent.rank == 1)
    return 1U << extent.axis;
  msdag_call_fail (call, "x", "'%s' works along n, and this value is %s; %s", call->op->name,
      msdag_stage_shape_text (x),
      x->shape.y != 0 || x->shape.x != 0
          ? "name another axis, as in over='x'"
          : "group samples with frames(x, size), or name the channels with over='c'");
  return 0;
}

gint64
msdag_shape_count_along (MsdagShape shape, guint axes)
{
  for (int axis = 0; axis < MSDAG_N_AXES; axis++)
    if ((axes & 1U << axis) == 0)
      shape.size[axis] = 0;
  return msdag_shape_elements (shape);
}

MsdagAxisList
msdag_axes_list (guint axes)
{
  MsdagAxisList list = { 0 };

  for (int axis = 0; axis < MSDAG_N_AXES; axis++)
    if (axes & 1U << axis)
      msdag_axis_list_add (&list, (MsdagAxis) axis);
  return list;
}

const char *
msdag_write_indices (const MsdagStage *x, MsdagAxisList list, const char *place)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gint64 step = msdag_shape_count_along (x->shape, list.mask);

  for (int i = 0; i < list.count; i++) {
    const int length = x->shape.size[list.axes[i]];
    const gboolean is_outermost = text->len == 0;

    if (length <= 1)
      continue;
    step /= length;
    g_string_append_printf (text, "%s%c = (int) ((u32) %s", is_outermost ? "" : ", ",
        MSDAG_AXIS_NAMES[list.axes[i]], place);
    if (step > 1)
      g_string_append_printf (text, " / %" G_GINT64_FORMAT, step);
    if (!is_outermost)
      g_string_append_printf (text, " %% %d", length);
    g_string_append_c (text, ')');
  }
  return msdag_ir_printf (x->ir, "%s", text->str);
}

MsdagType
msdag_type_for_places (gint64 count)
{
  return count > LARGEST_EXACT_FLOAT ? MSDAG_TYPE_F64 : MSDAG_TYPE_F32;
}

void
msdag_read_all_along (MsdagRead *read, guint axes)
{
  if (axes & 1U << MSDAG_AXIS_Y)
    read->y = MSDAG_ALL;
  if (axes & 1U << MSDAG_AXIS_X)
    read->x = MSDAG_ALL;
}

void
msdag_describe_reordering (MsdagStage *stage, guint axes)
{
  if (axes & MSDAG_PICTURE_AXES)
    msdag_describe_warp (stage);
  if (axes & 1U << MSDAG_AXIS_C)
    stage->about.picture.alpha_channel = FALSE;
  if (axes & 1U << MSDAG_AXIS_N)
    stage->about.bins_moved = TRUE;
}
