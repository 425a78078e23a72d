/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a function for each stage, and a kernel around each one that has an array. */
#include "base/resource.h"
#include "passes/header.h"
#include "codegen/writer.h"
#include "ir/snippet.h"
#include "passes/strips.h"

#include <math.h>

/* A thread with line buffers makes at least this many times the rows that it needs to fill them. */
#define ROWS_PER_LEAD_IN 4
/* Threads with patches have many registers each, and small groups of them fill a GPU more evenly.
 */
#define THREADS_WITH_PATCHES 128
/* A loop has few threads, so each warp of them gets a multiprocessor to itself. */
#define THREADS_WITH_A_LOOP 32
#define THREADS_WITH_A_WIDE_LOOP 128

char *
msdag_generate_kernel_name (const MsdagPlan *plan, guint kernel)
{
  GString *name = g_string_new ("run_");
  msdag_append_stage_name (name, msdag_plan_get_kernel (plan, kernel)->stage);
  return g_string_free (name, FALSE);
}

/* The places in a row of a map or a scan, each of which is one thread's work. */
static gint64
row_length (const MsdagStage *stage)
{
  return msdag_shape_elements (stage->shape) / MAX (stage->shape.y, 1) /
      msdag_stage_unrolled (stage);
}

static int
count_threads (const MsdagPlan *plan, const MsdagStage *stage)
{
  if (plan->info[stage->id].patch != NULL)
    return plan->info[stage->id].tile != NULL ? MSDAG_TILE_THREADS : THREADS_WITH_PATCHES;
  if (msdag_plan_get_loop (plan, stage) != NULL)
    return plan->info[stage->id].cycle->by_groups ? THREADS_WITH_A_WIDE_LOOP : THREADS_WITH_A_LOOP;
  return stage->kind == MSDAG_STAGE_GROUP ? stage->as.group.threads : MSDAG_DEFAULT_THREADS;
}

void
msdag_generate_extent (const MsdagPlan *plan, guint kernel, gint64 *groups, guint *threads)
{
  const MsdagKernel *entry = msdag_plan_get_kernel (plan, kernel);
  const MsdagStage *stage = entry->stage;
  double items =
      stage->kind == MSDAG_STAGE_SCAN ? 1 : (double) msdag_plan_get_clock (plan, stage)->capacity;
  double places = (double) row_length (stage) * MAX (stage->shape.y, 1);
  gboolean is_group = stage->kind == MSDAG_STAGE_GROUP;
  const MsdagPatch *patch = plan->info[stage->id].patch;
  const MsdagTile *tile = plan->info[stage->id].tile;
  const MsdagCycle *loop = msdag_plan_get_loop (plan, stage);

  if (patch != NULL)
    places = msdag_patch_lanes (patch) *
        fmax (msdag_patch_runs (patch, (gint64) items), msdag_patch_runs (patch, 1) / items);
  *threads = count_threads (plan, stage);
  if (tile != NULL)
    places = (double) msdag_tile_count (tile, MSDAG_AXIS_Y) *
        msdag_tile_count (tile, MSDAG_AXIS_X) * *threads;
  if (loop != NULL)
    places = (double) msdag_shape_elements (loop->lanes) * (loop->by_groups ? *threads : 1);
  *groups =
      (gint64) fmax (ceil (items * (is_group ? stage->as.group.groups : places / *threads)), 1);
  if (entry->strips > 0)
    *groups = (gint64) items * entry->strips *
        MAX (stage->shape.y / (1 + ROWS_PER_LEAD_IN * msdag_kernel_lead_in (plan, entry)), 1);
}

/* For each element of a place, the line that computes it or the one that stores it. */
static void
write_unrolled (MsdagWriter *writer, const MsdagStage *stage, gboolean store)
{
  static const char *const digits[] = { "0", "1", "2", "3" };
  int parts = MAX (stage->shape.z, 1), count = msdag_stage_unrolled (stage);
  GString *text = writer->text;

  for (int i = 0; i < count; i++) {
    const char *indices[MSDAG_N_INDICES] = {
      [1 + MSDAG_AXIS_C] = msdag_stage_unrolled_channels (stage) > 1 ? digits[i / parts] : NULL,
      [1 + MSDAG_AXIS_Z] = digits[i % parts],
    };

    g_string_append (text, "  ");
    if (store) {
      msdag_append_element (text, writer->plan, stage, indices);
      g_string_append_printf (text, " = v%d;\n", i);
    } else {
      g_string_append_printf (text, "const %s v%d = ", msdag_type_name (stage->type), i);
      msdag_append_compute (text, stage, indices);
      g_string_append (text, ";\n");
    }
  }
}

/* Loads come before stores, so that the compiler shares them between channels. */
static void
write_put (MsdagWriter *writer, const MsdagStage *stage)
{
  GString *text = writer->text;
  int n = MAX (stage->shape.n, 1);
  int channels = MAX (stage->shape.c, 1) / msdag_stage_unrolled_channels (stage);

  g_string_append_printf (
      text, "DEVICE void\nput_%u (const Batch *batch_, i64 t, int y, int place)\n{\n", stage->id);
  if (stage->shape.x > 1 && channels * n == 1)
    g_string_append (text, "  const int x = place;\n");
  else if (stage->shape.x > 1)
    g_string_append_printf (text, "  const int x = (u32) place / %d;\n", channels * n);
  if (channels > 1)
    g_string_append_printf (text, "  const int c = (u32) place / %d %% %d;\n", n, channels);
  if (n > 1 && row_length (stage) == n)
    g_string_append (text, "  const int n = place;\n");
  else if (n > 1)
    g_string_append_printf (text, "  const int n = (u32) place %% %d;\n", n);
  write_unrolled (writer, stage, FALSE);
  write_unrolled (writer, stage, TRUE);
  g_string_append (text, "}\n\n");
}

static void
write_loop (MsdagWriter *writer, const MsdagStage *stage, MsdagInterior interior)
{
  gint64 length = row_length (stage), per_x = length / MAX (stage->shape.x, 1);

  if (interior.end <= interior.begin)
    interior = (MsdagInterior){ 0, 0, 1 };
  g_string_append_printf (
      writer->text, "  %s (put_%u, ", stage->kind == MSDAG_STAGE_SCAN ? "SCAN" : "MAP", stage->id);
  g_string_append_printf (writer->text,
      "%d, %" G_GINT64_FORMAT ", %" G_GINT64_FORMAT ", %" G_GINT64_FORMAT ", %d);\n",
      MAX (stage->shape.y, 1), length, interior.begin * per_x, interior.end * per_x,
      per_x == 1 ? interior.step : 1);
}

static void
write_kernel (MsdagWriter *writer, const MsdagStage *stage, MsdagInterior interior)
{
  int kernel = writer->plan->info[stage->id].kernel;
  g_autofree char *name = msdag_generate_kernel_name (writer->plan, kernel);

  g_string_append_printf (writer->text, "KERNEL (%s, %d)\n{\n  BEGIN_BATCH (%d);\n", name,
      count_threads (writer->plan, stage), kernel);
  if (stage->kind == MSDAG_STAGE_GROUP) {
    g_string_append (writer->text, "  ");
    msdag_write_body (writer, stage);
    g_string_append_c (writer->text, '\n');
  } else if (msdag_plan_get_loop (writer->plan, stage) != NULL) {
    msdag_write_loop_kernel (writer, writer->plan->info[stage->id].cycle);
  } else if (writer->plan->info[stage->id].tile != NULL) {
    msdag_write_tiles (writer, writer->plan->info[stage->id].tile);
  } else if (writer->patch != NULL) {
    msdag_write_runs (writer);
  } else if (msdag_find_line_kernel (writer->plan, stage) != NULL) {
    msdag_write_strips (writer, msdag_plan_get_kernel (writer->plan, kernel));
  } else {
    write_loop (writer, stage, interior);
  }
  if (stage->code.counts)
    g_string_append (writer->text, "  ADD_COUNTS ();\n");
  g_string_append (writer->text, "}\n\n");
}

static gboolean
has_line_buffers (const MsdagPlan *plan)
{
  for (guint i = 0; i < plan->kernels->len; i++)
    if (msdag_plan_get_kernel (plan, i)->strips > 0)
      return TRUE;
  return FALSE;
}

static gboolean
has_patches (const MsdagPlan *plan)
{
  for (guint id = 0; id < plan->ir->stages->len; id++)
    if (plan->info[id].patch != NULL)
      return TRUE;
  return FALSE;
}

static void
write_opening (MsdagWriter *writer)
{
  const MsdagPlan *plan = writer->plan;
  MsdagHeaderLayout header = msdag_header_lay_out (plan);
  g_autoptr (GHashTable) files = g_hash_table_new (g_str_hash, g_str_equal);
  const gboolean has_lines = has_line_buffers (plan);

  if (has_lines)
    g_string_append_printf (writer->text, "#define MOST_WINDOWS %d\n", MSDAG_MOST_WINDOWS);
  g_string_append_printf (writer->text,
      "%s\n#define N_FRAMES %u\n#define N_PLANES %u\n#define N_UNIFORMS %u\n"
      "#define N_SPANS %u\n#define N_FACTS %u\n\n%s\n",
      msdag_resource_text ("codegen/prelude.cu"), header.n_frames, header.n_planes,
      header.n_uniforms, header.n_spans, header.n_facts, msdag_resource_text ("codegen/kernel.cu"));
  if (has_lines)
    g_string_append_printf (writer->text, "%s\n", msdag_resource_text ("codegen/lines.cu"));
  if (has_patches (plan))
    g_string_append_printf (writer->text, "%s\n", msdag_resource_text ("codegen/patches.cu"));
  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = g_ptr_array_index (plan->ir->stages, id);

    if (stage->code.file != NULL && g_hash_table_add (files, (gpointer) stage->code.file)) {
      g_autofree char *helpers = msdag_snippet_find_helpers (stage->code.file);
      g_string_append_printf (writer->text, *helpers != '\0' ? "%s\n\n" : "%s", helpers);
    }
  }
}

static void
mark_sources (const MsdagPlan *plan, const MsdagStage *stage, gboolean in_patch, gboolean *called)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagStage *source = stage->reads[k]->source;

    if (!in_patch || !msdag_read_is_part (stage->reads[k]))
      called[source->id] |= msdag_plan_is_inlined (plan, source);
  }
}

/* By stage id, whether its code is needed with true indices, and not only in patches. */
static gboolean *
find_called (const MsdagPlan *plan)
{
  gboolean *called = g_new0 (gboolean, plan->ir->stages->len);

  for (guint id = plan->ir->stages->len; id-- > 0;) {
    const MsdagPatch *patch = plan->info[id].patch;
    const MsdagStorage storage = plan->info[id].storage;
    const MsdagStage *own = g_ptr_array_index (plan->ir->stages, id);
    const gboolean in_loop = msdag_plan_get_loop (plan, own) != NULL;

    called[id] |=
        storage == MSDAG_IN_A_WINDOW || (storage == MSDAG_STORED && patch == NULL && !in_loop);
    if (called[id] || in_loop)
      mark_sources (plan, own, FALSE, called);
    for (guint i = 0; patch != NULL && i < patch->n_parts; i++) {
      const MsdagStage *stage = patch->parts[i].stage;

      if (patch->parts[i].kind == MSDAG_PART_COMPUTED)
        mark_sources (plan, stage, TRUE, called);
      else
        called[stage->id] |= msdag_plan_is_inlined (plan, stage);
    }
  }
  return called;
}

static void
write_stage (MsdagWriter *writer, const MsdagStage *stage, MsdagInterior interior, gboolean called)
{
  const MsdagPlan *plan = writer->plan;
  const MsdagStageInfo *info = &plan->info[stage->id];
  const MsdagKernel *line_kernel = msdag_find_line_kernel (plan, stage);

  writer->patch = info->patch;
  /* A carried stage comes before the one whose array it shares. */
  if (stage->kind == MSDAG_STAGE_CARRIED ||
      (info->array != NULL && info->array->stage == stage && !info->is_carried))
    msdag_write_accessor (writer, info->array);
  if (info->storage == MSDAG_IN_A_WINDOW)
    msdag_write_window_accessor (writer, stage, line_kernel->strips);
  if (info->storage == MSDAG_IN_A_TILE)
    msdag_write_tile_accessor (writer, info->tile);
  if (called && stage->kind != MSDAG_STAGE_GROUP) {
    msdag_write_function (
        writer, stage, &(MsdagFunctionForm){ msdag_type_name (stage->type), "", "", "", "", "" });
    if (line_kernel != NULL ? msdag_row_needs_put (plan, stage) : info->storage == MSDAG_STORED)
      write_put (writer, stage);
  }
  if (msdag_plan_shares_kernel (plan, stage))
    return;
  if (msdag_plan_get_loop (plan, stage) != NULL)
    msdag_write_loop_functions (writer, info->cycle);
  if (info->patch != NULL)
    msdag_write_parts (writer);
  if (line_kernel != NULL)
    msdag_write_row (writer, stage, interior);
  if (info->storage == MSDAG_STORED)
    write_kernel (writer, stage, interior);
}

char *
msdag_generate_source (const MsdagPlan *plan)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree MsdagInterior *interiors = msdag_find_interiors (plan);
  g_autofree gboolean *called = find_called (plan);
  MsdagWriter writer = { plan, text };

  write_opening (&writer);
  for (guint id = 0; id < plan->ir->stages->len; id++)
    write_stage (&writer, g_ptr_array_index (plan->ir->stages, id), interiors[id], called[id]);
  return g_string_free (g_steal_pointer (&text), FALSE);
}
