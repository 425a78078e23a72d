/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes the kernel of a cycle that is a loop. A thread owns one lane, walks through the batch's
 * items, and holds its share of each stage in registers. Where the elements along a long axis
 * depend on each other, a group of threads owns the lane, and holds it in shared memory, or
 * failing that in the arena. */
#include "codegen/writer.h"
#include "passes/passes.h"

/* A GPU thread would wait for each load in turn, so it loads this many items ahead of a run, ... */
#define LONGEST_RUN 16
/* ... or fewer, to keep the loaded values and the run's unrolled code within these. */
#define MOST_LOADED 64
#define MOST_IN_A_RUN 512

static gint64
count_share (const MsdagCycle *loop, const MsdagStage *stage)
{
  return msdag_shape_elements (msdag_loop_get_share (loop, stage));
}

gboolean
msdag_loop_holds_read (const MsdagPlan *plan, const MsdagStage *stage, guint k)
{
  const MsdagCycle *loop = msdag_plan_get_loop (plan, stage);
  const MsdagRead *read = stage->reads[k];
  const MsdagStage *source = read->source;

  if (loop == NULL || msdag_stage_is_uniform (source))
    return FALSE;
  if (plan->info[source->id].cycle == loop)
    return source->kind == MSDAG_STAGE_CARRIED || msdag_footprint_is_own_index (read->t);
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (!msdag_read_keeps_index (stage, k, axis))
      return FALSE;
  return msdag_footprint_is_own_index (read->t) && !loop->by_groups;
}

/* "[0 + c * 2 + z]" */
static void
append_subscript (
    GString *text, const MsdagCycle *loop, const MsdagStage *stage, const char *const *indices)
{
  const MsdagShape share = msdag_loop_get_share (loop, stage);
  gint64 stride = msdag_shape_elements (share);

  g_string_append (text, "[0");
  for (int axis = 0; axis < MSDAG_N_AXES; axis++) {
    const char own[] = { MSDAG_AXIS_NAMES[axis], '\0' };

    if (share.size[axis] <= 1)
      continue;
    stride /= share.size[axis];
    g_string_append_printf (text, " + (%s) * %" G_GINT64_FORMAT,
        indices[1 + axis] != NULL ? indices[1 + axis] : own, stride);
  }
  g_string_append_c (text, ']');
}

void
msdag_append_held (
    GString *text, const MsdagCycle *loop, const MsdagStage *stage, const char *const *indices)
{
  g_string_append_printf (text, "loop_->held_%u", stage->id);
  append_subscript (text, loop, stage, indices);
}

/* The stages outside the loop of which it holds a share. */
static GPtrArray *
list_loaded (const MsdagPlan *plan, const MsdagCycle *loop)
{
  GPtrArray *loaded = g_ptr_array_new ();

  for (guint i = 0; i < loop->stages->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (loop->stages, i);

    for (guint k = 0; k < stage->n_reads; k++) {
      MsdagStage *source = stage->reads[k]->source;

      if (plan->info[source->id].cycle != loop && msdag_loop_holds_read (plan, stage, k) &&
          !g_ptr_array_find (loaded, source, NULL))
        g_ptr_array_add (loaded, source);
    }
  }
  return loaded;
}

static void
declare_held (GString *text, const MsdagCycle *loop, const GPtrArray *stages)
{
  for (guint i = 0; i < stages->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (stages, i);

    g_string_append_printf (text, "  %s held_%u[%" G_GINT64_FORMAT "];\n",
        msdag_type_name (stage->type), stage->id, count_share (loop, stage));
  }
}

/* Makes an assignment for each element of the lane's share of a stage. Takes both texts. */
static void
write_each (
    GString *text, const MsdagCycle *loop, const MsdagStage *stage, GString *to, GString *from)
{
  const MsdagShape share = msdag_loop_get_share (loop, stage);
  gint64 stride = msdag_shape_elements (share);

  g_string_append (text, "  ");
  if (loop->by_groups)
    g_string_append_printf (text, "EACH_THREAD (i, %" G_GINT64_FORMAT ") { ", stride);
  for (int axis = 0; axis < MSDAG_N_AXES; axis++) {
    const char name = MSDAG_AXIS_NAMES[axis];
    const int size = share.size[axis];

    if (size > 1 && loop->by_groups)
      g_string_append_printf (text, "const int %c = (u32) i / %" G_GINT64_FORMAT " %% %d; ", name,
          stride /= size, size);
    else if (size > 1)
      g_string_append_printf (
          text, "UNROLL for (int %c = 0; %c < %d; %c++) ", name, name, size, name);
  }
  g_string_append_printf (
      text, "%s = %s;%s\n", to->str, from->str, loop->by_groups ? " }\n  BARRIER ();" : "");
  g_string_free (to, TRUE);
  g_string_free (from, TRUE);
}

static GString *
name_held (const MsdagCycle *loop, const MsdagStage *stage)
{
  GString *text = g_string_new (NULL);

  msdag_append_held (text, loop, stage, MSDAG_OWN_INDICES);
  return text;
}

/* The element of the stage's array, or its inlined code, for the item `t` or with NULL this one. */
static GString *
name_element (const MsdagPlan *plan, const MsdagStage *stage, const char *t)
{
  GString *text = g_string_new (NULL);

  msdag_append_element (text, plan, stage, (const char *[MSDAG_N_INDICES]){ t });
  return text;
}

static void
write_copy (MsdagWriter *writer, const MsdagCycle *loop, const MsdagStage *stage, gboolean stores)
{
  GString *held = name_held (loop, stage), *element = name_element (writer->plan, stage, NULL);

  write_each (writer->text, loop, stage, stores ? element : held, stores ? held : element);
}

static void
write_states (MsdagWriter *writer, const MsdagCycle *loop, gboolean stores)
{
  for (guint i = 0; i < loop->stages->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (loop->stages, i);

    if (stage->kind == MSDAG_STAGE_CARRIED)
      write_copy (writer, loop, stage, stores);
  }
}

/* The function that computes one item, with all that is loaded for it in place. */
static void
write_item (MsdagWriter *writer, const MsdagCycle *loop, const char *parameter)
{
  const MsdagStage *last = msdag_cycle_get_last (loop);
  GString *text = writer->text;

  g_string_append_printf (text,
      "DEVICE void\nitem_%u (const Batch *batch_, i64 t, int y, int x, int c, int n%s)\n{\n",
      last->id, parameter);
  for (guint i = 0; i < loop->stages->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (loop->stages, i);
    const MsdagStageInfo *info = &writer->plan->info[stage->id];

    if (stage->kind == MSDAG_STAGE_CARRIED)
      continue;

    GString *call = g_string_new (NULL);
    msdag_append_compute (call, stage, MSDAG_OWN_INDICES);
    g_string_insert (call, (gssize) call->len - 1, ", loop_");
    write_each (text, loop, stage, name_held (loop, stage), call);
    if (info->array != NULL && !info->is_carried)
      write_copy (writer, loop, stage, TRUE);
  }
  for (guint i = 0; i < loop->stages->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (loop->stages, i);

    if (stage->kind == MSDAG_STAGE_CARRIED)
      write_each (
          text, loop, stage, name_held (loop, stage), name_held (loop, stage->as.carried.next));
  }
  g_string_append (text, "}\n\n");
}

void
msdag_write_loop_functions (MsdagWriter *writer, const MsdagCycle *loop)
{
  const guint id = msdag_cycle_get_last (loop)->id;
  g_autoptr (GPtrArray) loaded = list_loaded (writer->plan, loop);
  g_autofree char *parameter = g_strdup_printf (", Loop%u *loop_", id);

  g_string_append (writer->text, "typedef struct {\n");
  declare_held (writer->text, loop, loaded);
  declare_held (writer->text, loop, loop->stages);
  g_string_append_printf (writer->text, "} Loop%u;\n\n", id);
  for (guint i = 0; i < loop->stages->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (loop->stages, i);
    const MsdagFunctionForm form = { msdag_type_name (stage->type), "", parameter, ", loop_", "",
      "" };

    if (stage->kind != MSDAG_STAGE_CARRIED)
      msdag_write_function (writer, stage, &form);
  }
  write_item (writer, loop, parameter);
}

static int
choose_run (const MsdagPlan *plan, const MsdagCycle *loop, const GPtrArray *loaded)
{
  gint64 values = 0, computed = 0;

  for (guint i = 0; i < loaded->len; i++)
    if (msdag_stage_has_time (g_ptr_array_index (loaded, i)))
      values += count_share (loop, g_ptr_array_index (loaded, i));
  for (guint i = 0; i < loop->stages->len; i++)
    computed += count_share (loop, g_ptr_array_index (loop->stages, i));
  if (plan->options.line_buffers || values == 0 || computed == 0)
    return 1;
  return (int) MIN (MIN (MOST_LOADED / values, MOST_IN_A_RUN / computed), LONGEST_RUN);
}

static void
write_loads (MsdagWriter *writer, const MsdagCycle *loop, const GPtrArray *loaded, gboolean timed)
{
  for (guint i = 0; i < loaded->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (loaded, i);

    if (msdag_stage_has_time (stage) == timed)
      write_copy (writer, loop, stage, FALSE);
  }
}

static GString *
name_ahead (const MsdagCycle *loop, const MsdagStage *stage)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "ahead_%u[j]", stage->id);
  append_subscript (text, loop, stage, MSDAG_OWN_INDICES);
  return text;
}

/* Whole runs of items, each of which begins with all its loads. */
static void
write_runs (MsdagWriter *writer, const MsdagCycle *loop, const GPtrArray *loaded, int run)
{
  g_autoptr (GString) takes = g_string_new (NULL);
  GString *text = writer->text;

  g_string_append_printf (text, "  for (; item + %d <= COUNT; item += %d) {\n", run, run);
  for (guint i = 0; i < loaded->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (loaded, i);

    if (!msdag_stage_has_time (stage))
      continue;
    g_string_append_printf (text,
        "  %s ahead_%u[%d][%" G_GINT64_FORMAT "];\n  UNROLL for (int j = 0; j < %d; j++)",
        msdag_type_name (stage->type), stage->id, run, count_share (loop, stage), run);
    write_each (text, loop, stage, name_ahead (loop, stage),
        name_element (writer->plan, stage, "FIRST + item + j"));
    write_each (takes, loop, stage, name_held (loop, stage), name_ahead (loop, stage));
  }
  g_string_append_printf (text,
      "  UNROLL for (int j = 0; j < %d; j++) {\n%s"
      "  item_%u (batch_, FIRST + item + j, y, x, c, n, loop_);\n  }\n  }\n",
      run, takes->str, msdag_cycle_get_last (loop)->id);
}

void
msdag_write_loop_kernel (MsdagWriter *writer, const MsdagCycle *loop)
{
  const guint id = msdag_cycle_get_last (loop)->id;
  g_autoptr (GPtrArray) loaded = list_loaded (writer->plan, loop);
  const int run = choose_run (writer->plan, loop, loaded);
  gint64 stride = msdag_shape_elements (loop->lanes);
  GString *text = writer->text;

  if (loop->spill == NULL)
    g_string_append_printf (text, "  %sLoop%u own_loop_;\n", loop->by_groups ? "SHARED " : "", id);
  g_string_append_printf (text, "  %s (lane, %" G_GINT64_FORMAT ") {\n  Loop%u *const loop_ = ",
      loop->by_groups ? "EACH_GROUP" : "EACH_LANE", stride, id);
  if (loop->spill == NULL) {
    g_string_append (text, "&own_loop_;\n");
  } else {
    g_string_append_printf (text, "lane + (Loop%u *) &", id);
    msdag_append_element (text, writer->plan, loop->spill,
        (const char *[MSDAG_N_INDICES]){ [1 + MSDAG_AXIS_N] = "0" });
    g_string_append (text, ";\n");
  }
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++) {
    stride /= loop->lanes.size[axis];
    g_string_append_printf (text, "  const int %c = (u32) lane / %" G_GINT64_FORMAT " %% %d;\n",
        MSDAG_AXIS_NAMES[axis], stride, loop->lanes.size[axis]);
  }
  g_string_append (text, "  const i64 t = FIRST;\n  int item = 0;\n");
  write_states (writer, loop, FALSE);
  write_loads (writer, loop, loaded, FALSE);
  if (run > 1)
    write_runs (writer, loop, loaded, run);
  g_string_append (text, "  for (; item < COUNT; item++) {\n  const i64 t = FIRST + item;\n");
  write_loads (writer, loop, loaded, TRUE);
  g_string_append_printf (text, "  item_%u (batch_, t, y, x, c, n, loop_);\n  }\n", id);
  write_states (writer, loop, TRUE);
  g_string_append (text, "  }\n");
}
