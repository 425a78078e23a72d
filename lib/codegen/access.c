/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names, calls and addresses in generated code. */
#include "codegen/writer.h"
#include "passes/strips.h"

#define LONGEST_NAME 32
/* A table this small is written into the code, where an unrolled loop turns it into constants. */
#define MOST_LITERALS 128

static void
append_identifier (GString *text, const char *name)
{
  for (int i = 0; name[i] != '\0' && i < LONGEST_NAME; i++)
    g_string_append_c (text, g_ascii_isalnum (name[i]) ? name[i] : '_');
}

void
msdag_append_stage_name (GString *text, const MsdagStage *stage)
{
  g_string_append_printf (text, "s%u_", stage->id);
  if (stage->name != NULL) {
    append_identifier (text, stage->name);
    g_string_append_c (text, '_');
  }
  append_identifier (text, stage->role);
}

void
msdag_append_parameters (GString *text, const MsdagStage *stage, const char *more)
{
  g_string_append (text, " (const Batch *batch_");
  for (int i = 0; i < MSDAG_N_INDICES; i++)
    if (msdag_stage_has_index (stage, i))
      g_string_append_printf (text, ", %s %c", i == 0 ? "i64" : "int", MSDAG_INDEX_NAMES[i]);
  g_string_append_printf (text, "%s)", more);
}

static void
append_index (GString *text, const char *const *indices, int i)
{
  if (indices[i] != NULL)
    g_string_append (text, indices[i]);
  else
    g_string_append_c (text, MSDAG_INDEX_NAMES[i]);
}

static void
append_call (GString *text, const MsdagStage *stage, const char *suffix, const char *const *indices)
{
  msdag_append_stage_name (text, stage);
  g_string_append_printf (text, "%s (batch_", suffix);
  for (int i = 0; i < MSDAG_N_INDICES; i++) {
    if (msdag_stage_has_index (stage, i)) {
      g_string_append (text, ", ");
      append_index (text, indices, i);
    }
  }
  g_string_append_c (text, ')');
}

void
msdag_append_compute (GString *text, const MsdagStage *stage, const char *const *indices)
{
  append_call (text, stage, "", indices);
}

void
msdag_append_step (GString *text, const MsdagStage *stage)
{
  append_call (text, stage, "_step", MSDAG_OWN_INDICES);
  g_string_append (g_string_truncate (text, text->len - 1), ", step, so_far)");
}

void
msdag_append_element (
    GString *text, const MsdagPlan *plan, const MsdagStage *stage, const char *const *indices)
{
  const MsdagStageInfo *info = &plan->info[stage->id];

  if (info->array != NULL || info->storage == MSDAG_IN_A_WINDOW ||
      info->storage == MSDAG_IN_A_TILE) {
    g_string_append (text, "(*");
    append_call (text, info->array != NULL ? info->array->stage : stage, "_at", indices);
    g_string_append_c (text, ')');
  } else if (info->uniform >= 0) {
    g_string_append_printf (text, "batch_->uniforms.numbers[%d]", info->uniform);
  } else if (stage->kind == MSDAG_STAGE_CONSTANT) {
    msdag_append_literal (text, MSDAG_TYPE_F64, stage->as.constant);
  } else if (stage->kind == MSDAG_STAGE_FRAME_FACT && stage->as.fact.kind == MSDAG_FACT_REGIONS) {
    g_string_append (text, "REGION_LISTS[((");
    append_index (text, indices, 0);
    g_string_append_printf (
        text, ") - FIRST) * %u + %u + (", plan->ir->query_words, stage->as.fact.first_word);
    append_index (text, indices, 1 + MSDAG_AXIS_N);
    g_string_append (text, ")]");
  } else if (stage->kind == MSDAG_STAGE_FRAME_FACT) {
    g_string_append (text, "HEADER->facts[((");
    append_index (text, indices, 0);
    g_string_append_printf (text, ") - FIRST) * %u + %u].%s", plan->ir->inputs->len,
        stage->as.fact.input, stage->as.fact.kind == MSDAG_FACT_TIME ? "time" : "fields");
  } else {
    msdag_append_compute (text, stage, indices);
  }
}

/* " + x * 3 + c", for the axes in `order`, outermost first. */
static void
append_dense_offset (GString *text, const MsdagStage *stage, const char *order)
{
  int sizes[MSDAG_N_AXES];
  gint64 stride = 1;

  for (int i = 0; order[i] != '\0'; i++) {
    sizes[i] = MAX (stage->shape.size[strchr (MSDAG_AXIS_NAMES, order[i]) - MSDAG_AXIS_NAMES], 1);
    stride *= sizes[i];
  }
  g_string_append (text, " + (0");
  for (int i = 0; order[i] != '\0'; i++) {
    stride /= sizes[i];
    if (sizes[i] > 1)
      g_string_append_printf (
          text, stride > 1 ? " + %c * %" G_GINT64_FORMAT : " + %c", order[i], stride);
  }
  g_string_append_c (text, ')');
}

static void
append_slot_address (GString *text, const MsdagPlan *plan, const MsdagArray *array)
{
  const MsdagSpec *spec = msdag_plan_get_port_spec (plan, array);
  gboolean by_rows = spec->media == MSDAG_MEDIA_VIDEO;
  gboolean is_further = array->kind == MSDAG_ARRAY_INPUT && array->port > 0;
  gboolean scattered =
      by_rows && (is_further ? msdag_plan_scatters_further (plan) : msdag_plan_is_scattered (plan));
  gsize item_size = is_further && array->plane == MSDAG_MISSING_PORT ? 1 : spec->item_size;
  g_autofree char *plane = g_strdup_printf (
      scattered ? "HEADER->frames[(int) (t - FIRST)].planes[%u]" : "batch_->frame.planes[%u]",
      array->pointer);

  g_string_append_printf (text, "(%s.data", plane);
  if (array->items > 1 && !scattered)
    g_string_append_printf (text, " + (t - FIRST) * %" G_GSIZE_FORMAT, item_size);
  if (by_rows && array->stage->shape.y > 1)
    g_string_append_printf (text, " + ROW_OFFSET (y, %s.stride)", plane);
  g_string_append_c (text, ')');
  append_dense_offset (text, array->stage,
      by_rows                    ? "xcnz"
          : spec->channels_first ? "cyxnz"
                                 : MSDAG_AXIS_NAMES);
}

static void
append_arena_address (GString *text, const MsdagArray *array)
{
  const MsdagStage *stage = array->stage;

  g_string_append_printf (text, "(batch_->arena + %" G_GSIZE_FORMAT ")", array->offset);
  if (array->items > 1) {
    g_string_append (text, array->size > G_MAXINT32 ? " + (i64) " : " + ");
    if (array->kind == MSDAG_ARRAY_RING)
      g_string_append_printf (text, "((int) t & %" G_GINT64_FORMAT ")", array->items - 1);
    else if (msdag_stage_chunk (stage) > 1)
      g_string_append_printf (
          text, "((u32) (t - FIRST) / %" G_GINT64_FORMAT "u)", msdag_stage_chunk (stage));
    else
      g_string_append (text, "(int) (t - FIRST)");
    g_string_append_printf (text, " * %" G_GINT64_FORMAT, msdag_shape_elements (stage->shape));
  }
  append_dense_offset (text, stage, array->planar_rows ? "ycxnz" : MSDAG_AXIS_NAMES);
}

static gboolean
write_small_table (GString *text, const MsdagStage *stage)
{
  gint64 count = msdag_shape_elements (stage->shape);

  if (stage->kind != MSDAG_STAGE_TABLE || stage->type != MSDAG_TYPE_F32 || count > MOST_LITERALS)
    return FALSE;
  g_string_append_printf (text, "TABLE float table_%u[] = {", stage->id);
  for (gint64 i = 0; i < count; i++) {
    g_string_append (text, i % 6 == 0 ? "\n  " : " ");
    msdag_append_literal (text, MSDAG_TYPE_F32, ((const float *) stage->as.table)[i]);
    g_string_append_c (text, ',');
  }
  g_string_append (text, "\n};\n");
  return TRUE;
}

void
msdag_append_accessor_head (GString *text, const MsdagStage *stage, gboolean is_const)
{
  g_string_append_printf (
      text, "DEVICE %s%s *\n", is_const ? "const " : "", msdag_type_name (stage->type));
  msdag_append_stage_name (text, stage);
  msdag_append_parameters (g_string_append (text, "_at"), stage, "");
}

void
msdag_write_accessor (MsdagWriter *writer, const MsdagArray *array)
{
  GString *text = writer->text;
  const MsdagStage *stage = array->stage;
  const char *type = msdag_type_name (stage->type);
  gboolean literal = write_small_table (text, stage);

  msdag_append_accessor_head (text, stage, literal);
  g_string_append (text, "\n{\n  return ");
  if (literal) {
    g_string_append_printf (text, "table_%u", stage->id);
    append_dense_offset (text, stage, MSDAG_AXIS_NAMES);
  } else {
    g_string_append_printf (text, "(%s *) ", type);
    if (array->kind == MSDAG_ARRAY_INPUT || array->kind == MSDAG_ARRAY_OUTPUT)
      append_slot_address (text, writer->plan, array);
    else
      append_arena_address (text, array);
  }
  g_string_append (text, ";\n}\n\n");
}

void
msdag_write_window_accessor (MsdagWriter *writer, const MsdagStage *stage, int strips)
{
  GString *text = writer->text;
  const MsdagWindow *window = &writer->plan->info[stage->id].window;
  const char *type = msdag_type_name (stage->type);

  msdag_append_accessor_head (text, stage, FALSE);
  g_string_append_printf (text,
      "\n{\n  const Window *window = &batch_->windows[%u];\n"
      "  return (%s *) window->rows + ((i64) ((u32) y %% %d * %d%s) * %d - window->origin) + "
      "x;\n}\n\n",
      window->place, type, window->rows, MAX (stage->shape.c, 1), stage->shape.c > 1 ? " + c" : "",
      msdag_window_pitch (window, strips));
}
