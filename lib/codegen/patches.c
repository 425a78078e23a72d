/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes kernels whose threads make patches, from the parts in patches.cu.
 *
 * A computed part's code is not given its true indices. It always gets those of one strip and one
 * step, so that they are constants. */
#include "codegen/writer.h"
#include "passes/ready.h"

/* That strip and that step. No index is negative there. */
#define STAND_IN 256

static guint
kernel_id (const MsdagWriter *writer)
{
  return writer->patch->parts[0].stage->id;
}

static const char *
index_or_own (const char *const *indices, int i)
{
  static const char *const own[] = { "t", "y", "x", "c", "n", "z" };
  return indices[i] != NULL ? indices[i] : own[i];
}

/* The part's element, worked out anew. */
static void
append_value (
    const MsdagWriter *writer, const MsdagPart *part, const char *const *indices, GString *text)
{
  const MsdagStage *stage = part->stage;

  if (part->kind == MSDAG_PART_COMPUTED) {
    msdag_append_stage_name (text, stage);
    g_string_append_printf (text, "_in_%u (batch_", kernel_id (writer));
    for (int i = 0; i < MSDAG_N_INDICES; i++)
      if (msdag_stage_has_index (stage, i))
        g_string_append_printf (text, ", %s", index_or_own (indices, i));
    g_string_append (text, ", msdag_patch)");
    return;
  }

  g_autofree char *y =
      g_strdup_printf ("clamp_int (%s + (msdag_patch->step_ - %d) * %d, 0, msdag_patch->last_%u)",
          index_or_own (indices, 1 + MSDAG_AXIS_Y), STAND_IN, part->y.step, stage->id);
  g_autofree char *x = g_strdup_printf ("EDGE (%s + (msdag_patch->strip_ - %d) * %d, %d)",
      index_or_own (indices, 1 + MSDAG_AXIS_X), STAND_IN, part->x.step, stage->shape.x);
  msdag_append_element (text, writer->plan, stage,
      (const char *[]){ indices[0], y, x, indices[3], indices[4], indices[5] });
}

void
msdag_append_part (
    const MsdagWriter *writer, const MsdagStage *stage, const char *const *indices, GString *text)
{
  const MsdagPart *part = msdag_patch_find (writer->patch, stage);

  if (!part->has_window) {
    append_value (writer, part, indices, text);
    return;
  }
  g_string_append_printf (text, "msdag_patch->window_%u[(%s) - %d][%s][(%s) - %d]", stage->id,
      index_or_own (indices, 1 + MSDAG_AXIS_Y), STAND_IN * part->y.step + part->y.lo,
      msdag_patch_channels (writer->patch, part) > 1 ? index_or_own (indices, 1 + MSDAG_AXIS_C)
                                                     : "0",
      index_or_own (indices, 1 + MSDAG_AXIS_X), STAND_IN * part->x.step + part->x.lo);
}

static void
write_struct (MsdagWriter *writer)
{
  const MsdagPatch *patch = writer->patch;

  g_string_append (writer->text, "typedef struct {\n  int strip_, step_;\n");
  for (const MsdagPart *part = patch->parts; part < patch->parts + patch->n_parts; part++) {
    g_string_append_printf (writer->text, "  int last_%u;\n", part->stage->id);
    if (part->has_window)
      g_string_append_printf (writer->text, "  %s window_%u[%d][%d][%d];\n",
          msdag_type_fast_name (part->stage->type), part->stage->id, msdag_extent_count (part->y),
          msdag_patch_channels (patch, part), msdag_extent_count (part->x));
  }
  g_string_append_printf (writer->text, "} Patch%u;\n\n", kernel_id (writer));
}

static void
write_part (MsdagWriter *writer, const MsdagPart *part)
{
  g_autofree char *suffix = g_strdup_printf ("_in_%u", kernel_id (writer));
  g_autofree char *patch = g_strdup_printf (", const Patch%u *msdag_patch", kernel_id (writer));
  g_autofree char *origins = part->stage->as.map.period == 0
      ? g_strdup ("")
      : g_strdup_printf ("  const int IN_A_PATCH = 1, ORIGIN_Y = (msdag_patch->step_ - %d) * %d;\n"
                         "  const int ORIGIN_X = (msdag_patch->strip_ - %d) * %d;\n",
            STAND_IN, part->y.step, STAND_IN, part->x.step);

  msdag_write_function (writer, part->stage,
      &(MsdagFunctionForm){ msdag_type_fast_name (part->stage->type), suffix, patch,
          ", msdag_patch", origins, "UNROLL " });
}

void
msdag_write_parts (MsdagWriter *writer)
{
  write_struct (writer);
  for (guint i = writer->patch->n_parts; i-- > 0;)
    if (writer->patch->parts[i].kind == MSDAG_PART_COMPUTED)
      write_part (writer, &writer->patch->parts[i]);
}

/* A step may pass the end of a slice. The rows below are not there yet, so none of them is read. */
void
msdag_write_last_rows (MsdagWriter *writer)
{
  const MsdagPatch *patch = writer->patch;
  const gboolean sliced = writer->plan->options.slices > 1;

  for (const MsdagPart *part = patch->parts; part < patch->parts + patch->n_parts; part++) {
    const MsdagStage *stage = part->stage;

    if (!sliced && part->kind != MSDAG_PART_COMPUTED)
      g_string_append_printf (
          writer->text, "    msdag_patch->last_%u = %d;\n", stage->id, MAX (stage->shape.y, 1) - 1);
    if (sliced && part->is_stored)
      g_string_append_printf (writer->text,
          "    msdag_patch->last_%u = END_ROW (y_%u, y_%u) - 1;\n", stage->id, stage->id,
          kernel_id (writer));
    for (guint k = 0; sliced && part->kind == MSDAG_PART_COMPUTED && k < stage->n_reads; k++) {
      const MsdagStage *source = stage->reads[k]->source;
      const MsdagFootprint f = msdag_footprint_complete (stage->reads[k]->y);

      if (msdag_read_is_part (stage->reads[k]) && source->shape.y > 1)
        g_string_append_printf (writer->text,
            "    NEED_ROW (msdag_patch->last_%u, msdag_patch->last_%u * %d / %d + %d, %d);\n",
            source->id, stage->id, (int) f.p, (int) f.q, (int) f.hi, source->shape.y);
    }
  }
}

static void
write_extent (GString *text, MsdagAxis axis, const MsdagStage *stage, MsdagExtent extent, int old)
{
  g_string_append_printf (text, "  const Extent %c_%u = { %d, %d, %d, %d, %d };\n",
      MSDAG_AXIS_NAMES[axis], stage->id, extent.step, extent.lo, msdag_extent_count (extent),
      stage->shape.size[axis], old);
}

static void
write_advance (MsdagWriter *writer, const MsdagPart *part)
{
  const guint id = part->stage->id;
  GString *text = writer->text;
  g_autofree char *size =
      g_strdup_printf ("y_%u, x_%u, %d", id, id, msdag_patch_channels (writer->patch, part));
  g_autofree char *y = g_strdup_printf ("j + %d", STAND_IN * part->y.step + part->y.lo);
  g_autofree char *x = g_strdup_printf ("i + %d", STAND_IN * part->x.step + part->x.lo);
  const char *c = writer->patch->size.by_channel ? "run.channel" : "k";

  if (msdag_extent_count (part->y) > msdag_part_new_rows (part))
    g_string_append_printf (text, "      SLIDE (msdag_patch->window_%u, %s);\n", id, size);
  g_string_append_printf (
      text, "      EACH_NEW (%s)\n        msdag_patch->window_%u[j][k][i] = ", size, id);
  if (part->kind == MSDAG_PART_LOADED)
    msdag_write_loaded_element (writer, part);
  else
    append_value (writer, part, (const char *[]){ NULL, y, x, c, "0", "0" }, text);
  g_string_append (text, ";\n");
  /* Whole words are all in registers already, so nothing is lost by a branch that skips the copies.
   */
  if (part->x.repeats_edge && part->kind == MSDAG_PART_LOADED &&
      msdag_type_size (part->stage->type) >= 4)
    g_string_append_printf (text, "      if (PASSES_EDGE (run.strip, x_%u))\n", id);
  if (part->x.repeats_edge)
    g_string_append_printf (text,
        "      REPEAT_COLUMNS (msdag_patch->window_%u, run.strip, last_strip, %s);\n", id, size);
  if (part->y.repeats_edge)
    g_string_append_printf (
        text, "      REPEAT_ROWS (msdag_patch->window_%u, step, %s);\n", id, size);
}

/* No part starts later than one that reads it, so the order of their leads has sources first. */
static void
write_step (MsdagWriter *writer)
{
  const MsdagPatch *patch = writer->patch;

  msdag_write_loads (writer);
  for (int most = msdag_patch_lead (patch), lead = most, tested = most; lead >= 0; lead--) {
    for (guint i = patch->n_parts; i-- > 0;) {
      if (!patch->parts[i].has_window || patch->parts[i].lead != lead)
        continue;
      if (lead < tested)
        g_string_append_printf (
            writer->text, "      if (step < run.begin - %d)\n        continue;\n", tested = lead);
      write_advance (writer, &patch->parts[i]);
    }
  }
  for (guint i = patch->n_parts; i-- > 0;)
    if (patch->parts[i].is_stored)
      msdag_write_stores (writer, &patch->parts[i]);
}

void
msdag_write_extents (MsdagWriter *writer)
{
  const MsdagPatch *patch = writer->patch;

  for (const MsdagPart *part = patch->parts; part < patch->parts + patch->n_parts; part++) {
    if (part->has_window) {
      write_extent (writer->text, MSDAG_AXIS_Y, part->stage, part->y,
          msdag_extent_count (part->y) - msdag_part_new_rows (part));
      write_extent (writer->text, MSDAG_AXIS_X, part->stage, part->x, 0);
    }
  }
  g_string_append_printf (
      writer->text, "  const int last_strip = %d;\n", msdag_patch_strips (patch) - 1);
}

void
msdag_write_run (MsdagWriter *writer)
{
  g_string_append_printf (writer->text,
      "    Patch%u own_patch = { run.strip }, *const msdag_patch = &own_patch;\n"
      "    const i64 t = run.t;\n",
      kernel_id (writer));
  msdag_write_last_rows (writer);
  msdag_write_layouts (writer);
  g_string_append_printf (writer->text,
      "\n    EACH_STEP (step, run, %d) {\n      msdag_patch->step_ = step;\n",
      msdag_patch_lead (writer->patch));
  write_step (writer);
  g_string_append (writer->text, "    }\n  }\n");
}

void
msdag_write_runs (MsdagWriter *writer)
{
  const MsdagPatch *patch = writer->patch;
  const int strips = msdag_patch_strips (patch);

  msdag_write_extents (writer);
  g_string_append_printf (writer->text, "\n  EACH_RUN (run, %d, %d, %d, %d) {\n", strips,
      msdag_patch_lanes (patch) / strips, patch->parts[0].y.step, msdag_patch_runs (patch, 1));
  msdag_write_run (writer);
}
