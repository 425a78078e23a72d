/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a function for each stage, and a kernel around each one that has an array. */
#include "base/resource.h"
#include "codegen/header.h"
#include "codegen/writer.h"
#include "ir/snippet.h"

#include <math.h>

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

void
msdag_generate_extent (const MsdagPlan *plan, guint kernel, gint64 *groups, guint *threads)
{
  const MsdagStage *stage = msdag_plan_get_kernel (plan, kernel)->stage;
  double items =
      stage->kind == MSDAG_STAGE_SCAN ? 1 : (double) msdag_plan_get_clock (plan, stage)->capacity;
  double places = (double) row_length (stage) * MAX (stage->shape.y, 1);
  double each = stage->kind == MSDAG_STAGE_GROUP ? stage->groups : places / stage->threads;

  *groups = (gint64) fmax (ceil (items * each), 1);
  *threads = stage->threads;
}

static void
write_function (MsdagWriter *writer, const MsdagStage *stage)
{
  GString *text = writer->text;
  gboolean mentions[MSDAG_N_INDICES];
  g_autofree char *body = msdag_rewrite_code (writer, stage, mentions);
  gboolean nested = FALSE;

  g_string_append_printf (text, "DEVICE %s\n", msdag_type_name (stage->type));
  msdag_append_stage_name (text, stage);
  msdag_append_parameters (text, stage);
  g_string_append (text, "\n{\n");
  for (int i = 0; i < MSDAG_N_INDICES; i++) {
    if (mentions[i] && !msdag_stage_has_index (stage, i)) {
      g_string_append_printf (
          text, "  const %s %c = 0;\n", i == 0 ? "i64" : "int", MSDAG_INDEX_NAMES[i]);
      nested = TRUE;
    }
  }
  /* The body may have a variable of its own under the name of an axis that the stage lacks. */
  g_string_append_printf (text, nested ? "  {\n  %s\n  }\n}\n\n" : "  %s\n}\n\n", body);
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

  if (stage->kind != MSDAG_STAGE_GROUP)
    write_put (writer, stage);
  g_string_append_printf (
      writer->text, "KERNEL (%s, %d)\n{\n  BEGIN_BATCH (%d);\n", name, stage->threads, kernel);
  if (stage->kind == MSDAG_STAGE_GROUP) {
    gboolean mentions[MSDAG_N_INDICES];
    g_autofree char *body = msdag_rewrite_code (writer, stage, mentions);
    g_string_append_printf (writer->text, "  %s\n", body);
  } else {
    write_loop (writer, stage, interior);
  }
  g_string_append (writer->text, "}\n\n");
}

static void
write_opening (MsdagWriter *writer)
{
  const MsdagPlan *plan = writer->plan;
  MsdagHeaderLayout header = msdag_header_lay_out (plan);
  g_autoptr (GHashTable) files = g_hash_table_new (g_str_hash, g_str_equal);

  g_string_append_printf (writer->text,
      "%s\n#define N_FRAMES %u\n#define N_PLANES %u\n#define N_UNIFORMS %u\n"
      "#define N_SPANS %u\n#define N_TIMES %u\n\n%s\n",
      msdag_resource_text ("codegen/prelude.cu"), header.n_frames, header.n_planes,
      header.n_uniforms, header.n_spans, header.n_times, msdag_resource_text ("codegen/kernel.cu"));
  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = g_ptr_array_index (plan->ir->stages, id);

    if (stage->code_file != NULL && g_hash_table_add (files, (gpointer) stage->code_file)) {
      g_autofree char *helpers = msdag_snippet_find_helpers (stage->code_file);
      g_string_append_printf (writer->text, *helpers != '\0' ? "%s\n\n" : "%s", helpers);
    }
  }
}

char *
msdag_generate_source (const MsdagPlan *plan, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree MsdagInterior *interiors = msdag_find_interiors (plan);
  MsdagWriter writer = { plan, text, NULL };

  write_opening (&writer);
  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = g_ptr_array_index (plan->ir->stages, id);
    const MsdagStageInfo *info = &plan->info[id];

    if (info->array != NULL && info->array->stage == stage)
      msdag_write_accessor (&writer, info->array);
    if (stage->kind == MSDAG_STAGE_MAP || stage->kind == MSDAG_STAGE_SCAN)
      write_function (&writer, stage);
    if (info->kernel >= 0 && stage->kind != MSDAG_STAGE_OPAQUE)
      write_kernel (&writer, stage, interiors[id]);
  }
  if (writer.error != NULL) {
    g_propagate_error (error, writer.error);
    return NULL;
  }
  return g_string_free (g_steal_pointer (&text), FALSE);
}
