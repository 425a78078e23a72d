/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Building stages. */
#include "ir/ir.h"

#include "ir/snippet.h"

static void
stage_free (gpointer data)
{
  MsdagStage *stage = data;

  for (guint i = 0; i < stage->n_reads; i++)
    g_free (stage->reads[i]);
  g_free (stage->reads);
  g_ptr_array_unref (stage->defines);
  g_free (stage);
}

MsdagStage *
msdag_stage_new (MsdagIr *ir, MsdagStageKind kind, const char *role, MsdagStage *like)
{
  MsdagStage *stage = msdag_ir_own (ir, g_new (MsdagStage, 1), stage_free);

  *stage = (MsdagStage){
    .ir = ir,
    .id = ir->stages->len,
    .kind = kind,
    .role = role,
    .name = ir->node_name,
    .pace = { 0, 1 },
    .traits.pixel_aspect = { 1, 1 },
    .like = like,
    .defines = g_ptr_array_new_with_free_func (g_free),
    .cost = 1,
    .groups = 1,
    .threads = 256,
  };
  if (like != NULL) {
    stage->shape = like->shape;
    stage->pace = like->pace;
    stage->traits = like->traits;
  }
  if (msdag_stage_is_uniform (stage) || kind == MSDAG_STAGE_TIMESTAMP)
    stage->type = MSDAG_TYPE_F64;
  if (msdag_stage_is_uniform (stage) || kind == MSDAG_STAGE_TABLE || kind == MSDAG_STAGE_STATE)
    stage->pace = (MsdagRatio){ 0, 1 };
  if (kind == MSDAG_STAGE_PORT || kind == MSDAG_STAGE_TIMESTAMP)
    stage->pace = (MsdagRatio){ 1, 1 };
  g_ptr_array_add (ir->stages, stage);
  return stage;
}

MsdagStage *
msdag_stage_map (MsdagStage *source, const char *role, const char *code)
{
  MsdagStage *stage = msdag_stage_new (source->ir, MSDAG_STAGE_MAP, role, source);
  msdag_stage_read (stage, source);
  stage->code = code;
  return stage;
}

MsdagStage *
msdag_stage_constant (MsdagIr *ir, double number)
{
  MsdagStage *stage = msdag_stage_new (ir, MSDAG_STAGE_CONSTANT, "constant", NULL);
  stage->number = number;
  return stage;
}

MsdagStage *
msdag_stage_typed_table (MsdagIr *ir, MsdagShape shape, MsdagType type, gconstpointer data)
{
  MsdagStage *table = msdag_stage_new (ir, MSDAG_STAGE_TABLE, "table", NULL);
  table->shape = shape;
  table->type = type;
  table->data = data;
  return table;
}

MsdagStage *
msdag_stage_table (MsdagIr *ir, MsdagShape shape, const double *values)
{
  gint64 count = msdag_shape_elements (shape);
  float *elements = msdag_ir_alloc0 (ir, count * sizeof *elements);

  for (gint64 i = 0; i < count; i++)
    elements[i] = (float) values[i];
  return msdag_stage_typed_table (ir, shape, MSDAG_TYPE_F32, elements);
}

MsdagStage *
msdag_stage_port (MsdagIr *ir, guint plane, MsdagType type, MsdagShape shape)
{
  MsdagStage *stage = msdag_stage_new (ir, MSDAG_STAGE_PORT, "plane", NULL);

  stage->name = "in";
  stage->index = plane;
  stage->type = type;
  stage->shape = shape;
  if (ir->input.media == MSDAG_MEDIA_VIDEO && ir->input.pixel_aspect.n > 0)
    stage->traits.pixel_aspect = ir->input.pixel_aspect;
  ir->ports[plane] = stage;
  return stage;
}

MsdagStage *
msdag_stage_at_pace (MsdagStage *source, MsdagRatio pace)
{
  if (msdag_ratio_equal (source->pace, pace))
    return source;

  MsdagRatio step = msdag_ratio_multiply (source->pace, (MsdagRatio){ pace.d, pace.n });
  MsdagStage *stage = msdag_stage_new (source->ir, MSDAG_STAGE_MAP, "at_pace", source);
  msdag_stage_read_across (stage, source, MSDAG_SCALED (step.n, step.d, 0, 0));
  stage->type = source->type;
  stage->code = "return in0 (t = t * P / Q);";
  msdag_stage_define_int (stage, "P", step.n);
  msdag_stage_define_int (stage, "Q", step.d);
  return stage;
}

MsdagRead *
msdag_stage_read (MsdagStage *stage, MsdagStage *source)
{
  MsdagRead *read = g_new (MsdagRead, 1);

  *read = (MsdagRead){ .source = source, .taps = 1 };
  stage->reads = g_renew (MsdagRead *, stage->reads, stage->n_reads + 1);
  stage->reads[stage->n_reads++] = read;
  if (!msdag_stage_has_time (stage))
    stage->pace = source->pace;
  stage->traits.framed |= source->traits.framed;
  stage->traits.moved |= source->traits.moved;
  if (stage->leaves_as == NULL)
    stage->leaves_as = source->leaves_as;
  return read;
}

MsdagRead *
msdag_stage_read_across (MsdagStage *stage, MsdagStage *source, MsdagFootprint t)
{
  MsdagRead *read = msdag_stage_read (stage, source);
  read->t = t;
  stage->pace = msdag_ratio_multiply (source->pace, msdag_ratio (t.q, t.p));
  return read;
}

MsdagRatio
msdag_stage_rate (const MsdagStage *stage)
{
  return msdag_ratio_multiply (stage->ir->input.rate, stage->pace);
}

void
msdag_stage_use (MsdagStage *stage, const char *file, const char *name)
{
  stage->code = msdag_ir_own (stage->ir, msdag_snippet_find_stage (file, name), g_free);
  stage->code_file = file;
}

void
msdag_stage_define (MsdagStage *stage, const char *name, const char *text)
{
  g_ptr_array_add (stage->defines, g_strdup (name));
  g_ptr_array_add (stage->defines, g_strdup (text));
}

void
msdag_stage_define_int (MsdagStage *stage, const char *name, gint64 value)
{
  g_autofree char *text =
      g_strdup_printf (value < 0 ? "(%" G_GINT64_FORMAT ")" : "%" G_GINT64_FORMAT, value);
  msdag_stage_define (stage, name, text);
}

void
msdag_stage_define_float (MsdagStage *stage, const char *name, double value)
{
  msdag_stage_define (stage, name, msdag_ir_literal (stage->ir, MSDAG_TYPE_F32, value));
}

void
msdag_stage_define_double (MsdagStage *stage, const char *name, double value)
{
  msdag_stage_define (stage, name, msdag_ir_literal (stage->ir, MSDAG_TYPE_F64, value));
}
