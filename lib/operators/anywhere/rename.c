/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives axes other names, and tells places along them. */
#include "operators/anywhere/anywhere.h"

#include "picture/fields.h"
#include "picture/view.h"

MsdagStage *
msdag_stage_rename (MsdagStage *x, const MsdagAxisList *from, const MsdagAxisList *to)
{
  g_autoptr (GString) indices = g_string_new (NULL);
  MsdagShape shape = x->shape;
  guint moved = 0;

  for (int i = 0; i < from->count; i++)
    shape.size[from->axes[i]] = 0;
  for (int i = 0; i < from->count; i++) {
    shape.size[to->axes[i]] = x->shape.size[from->axes[i]];
    if (from->axes[i] == to->axes[i])
      continue;
    g_string_append_printf (indices, "%s%c = %c", moved != 0 ? ", " : "",
        MSDAG_AXIS_NAMES[from->axes[i]], MSDAG_AXIS_NAMES[to->axes[i]]);
    moved |= 1U << from->axes[i];
  }
  if (moved == 0)
    return x;

  MsdagStage *stage =
      msdag_stage_move (x, "rename", msdag_ir_printf (x->ir, "return in0 (%s);", indices->str));
  stage->shape = shape;
  msdag_read_all_along (stage->reads[0], moved);
  return stage;
}

/* Takes a swap of y and x out of the lists, and returns whether there was one. */
static gboolean
extract_transposition (const MsdagAxisList *from, MsdagAxisList *to)
{
  int crossings = 0;

  for (int i = 0; i < from->count; i++)
    crossings += (1U << from->axes[i] | 1U << to->axes[i]) == MSDAG_PICTURE_AXES;
  for (int i = 0; crossings == 2 && i < from->count; i++)
    if (from->axes[i] <= MSDAG_AXIS_X)
      to->axes[i] = from->axes[i];
  return crossings == 2;
}

static gboolean
check_targets (
    MsdagCall *call, const MsdagStage *x, const MsdagAxisList *from, const MsdagAxisList *to)
{
  if (from->count != to->count)
    msdag_call_fail (call, "to",
        "'from' names %d different axes and 'to' names %d; give each axis one new name",
        from->count, to->count);
  for (int i = 0; call->error == NULL && i < to->count; i++) {
    const char old = MSDAG_AXIS_NAMES[from->axes[i]], name = MSDAG_AXIS_NAMES[to->axes[i]];

    if (x->shape.size[to->axes[i]] > 1 && (from->mask & 1U << to->axes[i]) == 0)
      msdag_call_fail (call, "to",
          "this value is %s, so it has an axis %c already; move that one too, as in the swap "
          "rename(x, '%c%c', '%c%c')",
          msdag_stage_shape_text (x), name, old, name, name, old);
  }
  return call->error == NULL;
}

static const MsdagValue *
lower_rename (MsdagCall *call)
{
  const MsdagValue *value = msdag_call_value (call, "x");
  MsdagStage *x = msdag_call_stage (call, "x");

  if (call->error != NULL)
    return NULL;

  const MsdagAxisList from = msdag_call_axis_list (call, "from", &x->shape);
  MsdagAxisList to = msdag_call_axis_list (call, "to", NULL);
  if (call->error != NULL || !check_targets (call, x, &from, &to))
    return NULL;
  if (value->kind == MSDAG_VALUE_LIST && value->list.rank == 1) {
    MsdagList list = value->list;

    list.axis = to.axes[0];
    return msdag_value_list (call->ir, list);
  }
  if (extract_transposition (&from, &to))
    x = msdag_picture_turn (x, "rename", (MsdagOrientation){ .transpose = TRUE });

  guint changed = 0;
  for (int i = 0; i < from.count; i++)
    changed |= from.axes[i] != to.axes[i] ? 1U << from.axes[i] | 1U << to.axes[i] : 0;
  if (changed == 0)
    return msdag_value_stage (x);

  MsdagStage *stage = msdag_stage_rename (
      changed & MSDAG_PICTURE_AXES ? msdag_picture_deinterlace (x) : x, &from, &to);
  if (x->shape.c != 0)
    stage->shape.c = MAX (stage->shape.c, 1);
  msdag_describe_reordering (stage, changed);
  if (changed & 1U << MSDAG_AXIS_N)
    stage->about.transform_size = 0;
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_index (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stage (call, "x");

  if (call->error != NULL)
    return NULL;

  const MsdagAxisList named = msdag_call_axis_list (call, "axis", &x->shape);
  if (named.count > 1)
    msdag_call_fail (call, "axis", "'index' counts along one axis");
  if (call->error != NULL)
    return NULL;

  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "index", x);
  stage->shape.z = 0;
  stage->type = msdag_type_for_places (x->shape.size[named.axes[0]]);
  stage->code.text = msdag_ir_printf (call->ir, "return %c;", MSDAG_AXIS_NAMES[named.axes[0]]);
  stage->about.logarithmic = FALSE;
  stage->about.picture.alpha_channel = FALSE;
  msdag_describe_blank (stage);
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_rename_operators[] = {
  { "rename", "x, from, to",
      "Moves the axis `from` to `to`, which x must lack or have at length 1. Several axes move at "
      "once, so rename(x, 'cn', 'nc') swaps two. If c moves away, it stays at length 1.",
      "in | frames(256) | rfft | abs | rename('n', 'x')", lower_rename },
  { "index", "x, axis",
      "Each element's place along the axis 'y', 'x', 'c' or 'n', from 0. The result is real, and "
      "has the shape of x.",
      "f = in | frames(256) | rfft | abs; report centroid = sum(f * index(f, 'n')) / sum(f)",
      lower_index },
  { NULL },
};
