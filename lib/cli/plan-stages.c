/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan's stages, with all that the passes have decided about them so far. */
#include "cli/print.h"
#include "cli/views.h"
#include "ir/code.h"
#include "passes/tile.h"

static const char *const kind_names[] = {
  [MSDAG_STAGE_MAP] = "map",
  [MSDAG_STAGE_SCAN] = "scan",
  [MSDAG_STAGE_GROUP] = "group",
  [MSDAG_STAGE_FILTER] = "filter",
  [MSDAG_STAGE_OPAQUE] = "opaque",
  [MSDAG_STAGE_UPDATED] = "updated",
  [MSDAG_STAGE_CARRIED] = "carried",
  [MSDAG_STAGE_PORT] = "port",
  [MSDAG_STAGE_FRAME_FACT] = "frame fact",
  [MSDAG_STAGE_CONSTANT] = "constant",
  [MSDAG_STAGE_PARAM] = "param",
  [MSDAG_STAGE_UNIFORM] = "uniform",
  [MSDAG_STAGE_TABLE] = "table",
  [MSDAG_STAGE_STATE] = "state",
};

/* " x*2-1..+1". Nothing for a read at the stage's own index. */
static void
add_footprint (GString *rows, char axis, MsdagFootprint f)
{
  if (msdag_footprint_is_own_index (f))
    return;
  g_string_append_printf (rows, f.all ? " %c:all" : " %c", axis);
  if (f.p != 1)
    g_string_append_printf (rows, "*%" G_GINT64_FORMAT, f.p);
  if (f.q != 1)
    g_string_append_printf (rows, "/%" G_GINT64_FORMAT, f.q);
  if (f.lo != 0 || f.hi != 0)
    g_string_append_printf (rows, "%+" G_GINT64_FORMAT, f.lo);
  if (f.lo != f.hi)
    g_string_append_printf (rows, "..%+" G_GINT64_FORMAT, f.hi);
}

static void
add_reads (GString *rows, const MsdagStage *stage)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];

    g_string_append_printf (rows, "%ss%u", k ? ", " : "", read->source->id);
    add_footprint (rows, 't', read->t);
    add_footprint (rows, 'y', read->y);
    add_footprint (rows, 'x', read->x);
    if (stage->code.parsed && msdag_stage_taps (stage, k) != 1)
      g_string_append_printf (rows, " (%.3g taps)", msdag_stage_taps (stage, k));
  }
  if (stage->kind == MSDAG_STAGE_CARRIED)
    g_string_append_printf (rows, "s%u", stage->as.carried.next->id);
  if (stage->kind == MSDAG_STAGE_CONSTANT)
    msdag_append_literal (rows, MSDAG_TYPE_F64, stage->as.constant);
}

static void
add_decisions (GString *rows, const MsdagPlan *plan, const MsdagStage *stage)
{
  const MsdagStageInfo *info = &plan->info[stage->id];
  const MsdagArray *array = info->array;

  if (plan->clocks->len > 0 && msdag_stage_has_time (stage))
    g_string_append_printf (rows, "%u", info->clock);
  g_string_append_c (rows, '\t');
  if (array)
    g_string_append_printf (rows, "a%u %s", array->id, msdag_view_array_kind (array));
  else if (info->storage == MSDAG_IN_A_WINDOW)
    g_string_append_printf (rows, "window of %d", info->window.rows);
  else if (info->storage == MSDAG_IN_A_TILE)
    g_string_append_printf (rows, "tile of %dx%d", info->tile->x.count, info->tile->y.count);
  else if (info->storage == MSDAG_IN_REGISTERS)
    g_string_append (rows, "in registers");
  else if (info->storage != MSDAG_UNDECIDED)
    g_string_append (rows, info->storage == MSDAG_INLINED ? "inlined" : "stored");
  if (array && array->size > 0)
    g_string_append_printf (rows, " of %" G_GINT64_FORMAT, array->items);
  if (info->patch != NULL)
    g_string_append_printf (
        rows, ", %dx%d at a time", info->patch->size.columns, info->patch->size.rows);
  g_string_append_c (rows, '\t');
  if (info->kernel >= 0)
    g_string_append_printf (rows, "k%d", info->kernel);
  if (info->kernel >= 0 && plan->schedule)
    g_string_append_printf (rows, " on stream %u", plan->schedule->tasks[info->kernel].stream);
}

void
msdag_view_plan_stages (GString *out, const MsdagPlan *plan)
{
  g_autoptr (GString) rows =
      g_string_new ("stage\tkind\tname\ttype\tshape\treads\tclock\tarray\tkernel\n");

  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = g_ptr_array_index (plan->ir->stages, id);
    g_autofree char *label = msdag_view_stage_label (stage);
    g_autofree char *shape = msdag_shape_to_string (stage->shape);

    g_string_append_printf (rows, "s%u\t%s\t", id, kind_names[stage->kind]);
    msdag_print_text (rows, label);
    g_string_append_printf (rows, "\t%s\t%s\t", msdag_type_name (stage->type), shape);
    add_reads (rows, stage);
    g_string_append_c (rows, '\t');
    add_decisions (rows, plan, stage);
    g_string_append_c (rows, '\n');
  }
  msdag_print_table (out, rows->str);
  for (guint i = 0; i < plan->notes->len; i++)
    g_string_append_printf (out, "  %s\n", (const char *) g_ptr_array_index (plan->notes, i));
}
