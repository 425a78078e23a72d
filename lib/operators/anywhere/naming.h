/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The axes that an operator works along. A set of them is a mask of 1 << MsdagAxis. */
#pragma once

#include "operators/operator.h"

#define MSDAG_PICTURE_AXES (1U << MSDAG_AXIS_Y | 1U << MSDAG_AXIS_X)

/* Different axes, in the order in which they were named. */
typedef struct {
  int count;
  MsdagAxis axes[MSDAG_N_AXES];
  guint mask;
} MsdagAxisList;

static inline void
msdag_axis_list_add (MsdagAxisList *list, MsdagAxis axis)
{
  if ((list->mask & 1U << axis) == 0)
    list->axes[list->count++] = axis;
  list->mask |= 1U << axis;
}

/* Where a list of results lies: along the one axis, or along n if several count as one. */
static inline MsdagAxis
msdag_axes_get_result (guint axes)
{
  return (axes & (axes - 1)) != 0 ? MSDAG_AXIS_N : (MsdagAxis) g_bit_nth_lsf (axes, -1);
}

/* The axes that a string names. Unless `shape` is NULL, it must have them. */
MsdagAxisList msdag_call_axis_list (MsdagCall *call, const char *argument, const MsdagShape *shape);
/* The axes of `shape` that the argument `over` names. */
guint msdag_call_axes (MsdagCall *call, MsdagShape shape);
/* Every axis of `x` but c. Fails, and returns 0, if there is none. */
guint msdag_call_default_axes (MsdagCall *call, const MsdagStage *x);
/* For `x`, the argument of that name: those that `over` names, or else n, or a flat list's own.
 * 0 once the call has failed. */
guint msdag_call_axes_or_n (MsdagCall *call, const MsdagStage *x);

/* `axes` in the usual order. */
MsdagAxisList msdag_axes_list (guint axes);
/* How many places `axes` have together. */
gint64 msdag_shape_count_along (MsdagShape shape, guint axes);
/* Code such as "y = i / 640, x = i % 640", for the variable `place` that counts through those
 * axes of `x`, the last fastest. Axes of length 1 are left out. */
const char *msdag_write_indices (const MsdagStage *x, MsdagAxisList list, const char *place);
/* The float type that holds each of `count` places exactly. */
MsdagType msdag_type_for_places (gint64 count);

/* Declares that the read may land anywhere along `axes`. */
void msdag_read_all_along (MsdagRead *read, guint axes);
/* For a stage whose elements have left their places along `axes`. */
void msdag_describe_reordering (MsdagStage *stage, guint axes);
