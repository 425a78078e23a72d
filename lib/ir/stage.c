/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Building stages. */
#include "ir/ir.h"

#include "ir/precision.h"
#include "ir/snippet.h"

static void
stage_free (gpointer data)
{
  MsdagStage *stage = data;

  for (guint i = 0; i < stage->n_reads; i++)
    g_free (stage->reads[i]);
  g_free (stage->reads);
  g_ptr_array_unref (stage->code.defines);
  g_free (stage);
}

MsdagStage *
msdag_stage_new (MsdagIr *ir, MsdagStageKind kind, const char *role, MsdagStage *like)
{
  MsdagStage *stage = msdag_ir_own (ir, g_new0 (MsdagStage, 1), stage_free);

  stage->ir = ir;
  stage->id = ir->stages->len;
  stage->kind = kind;
  stage->role = role;
  stage->name = ir->node_name;
  stage->pace = (MsdagRatio){ 0, 1 };
  stage->like = like;
  stage->about.picture.pixel_aspect = (MsdagRatio){ 1, 1 };
  stage->cost = 1;
  stage->code.defines = g_ptr_array_new_with_free_func (g_free);
  if (kind == MSDAG_STAGE_GROUP)
    stage->as.group =
        (MsdagGroupDetails){ .groups = 1, .threads = MSDAG_DEFAULT_THREADS, .chunk = 1 };
  if (like != NULL) {
    stage->shape = like->shape;
    stage->pace = like->pace;
    stage->about = like->about;
    stage->about.input = NULL;
    stage->about.precision = (MsdagPrecision){ 0 };
  }
  if (msdag_stage_is_uniform (stage))
    stage->type = MSDAG_TYPE_F64;
  if (msdag_stage_is_uniform (stage) || kind == MSDAG_STAGE_TABLE || kind == MSDAG_STAGE_STATE)
    stage->pace = (MsdagRatio){ 0, 1 };
  if (kind == MSDAG_STAGE_PORT || kind == MSDAG_STAGE_FRAME_FACT)
    stage->pace = (MsdagRatio){ 1, 1 };
  g_ptr_array_add (ir->stages, stage);
  return stage;
}

MsdagStage *
msdag_stage_map (MsdagStage *source, const char *role, const char *code)
{
  MsdagStage *stage = msdag_stage_new (source->ir, MSDAG_STAGE_MAP, role, source);
  msdag_stage_read (stage, source);
  stage->code.text = code;
  return stage;
}

MsdagStage *
msdag_stage_map_from (MsdagStage *source, const char *file, const char *role)
{
  MsdagStage *stage = msdag_stage_map (source, role, NULL);
  msdag_stage_use (stage, file, role);
  return stage;
}

MsdagStage *
msdag_stage_filter (MsdagStage *source, const char *role, MsdagFilterDetails details)
{
  MsdagStage *stage = msdag_stage_new (source->ir, MSDAG_STAGE_FILTER, role, source);
  MsdagRead *read = msdag_stage_read (stage, source);

  read->y = read->x = MSDAG_SPAN (-details.radius, details.radius);
  stage->as.filter = details;
  return stage;
}

MsdagStage *
msdag_stage_copy (MsdagStage *source, const char *role)
{
  MsdagStage *copy = msdag_stage_map (source, role, "return in0 ();");
  copy->type = source->type;
  copy->about = source->about;
  copy->cost = 0;
  copy->as.map.moves = TRUE;
  return copy;
}

static gboolean
is_copy (const MsdagStage *stage)
{
  if (stage->kind != MSDAG_STAGE_MAP || !stage->as.map.moves || stage->n_reads != 1)
    return FALSE;

  const MsdagRead *read = stage->reads[0];
  return msdag_footprint_is_own_index (read->t) && msdag_footprint_is_own_index (read->y) &&
      msdag_footprint_is_own_index (read->x) &&
      memcmp (&stage->shape, &read->source->shape, sizeof stage->shape) == 0;
}

MsdagStage *
msdag_stage_skip_copies (MsdagStage *stage)
{
  while (is_copy (stage))
    stage = stage->reads[0]->source;
  return stage;
}

MsdagStage *
msdag_stage_clone (const MsdagStage *stage)
{
  MsdagStage *clone = msdag_ir_own (stage->ir, g_memdup2 (stage, sizeof *stage), stage_free);

  clone->id = stage->ir->stages->len;
  clone->code.defines = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < stage->code.defines->len; i++)
    g_ptr_array_add (clone->code.defines, g_strdup (stage->code.defines->pdata[i]));
  clone->code.parsed = NULL;
  clone->about.precision.widened = NULL;
  clone->reads = g_new (MsdagRead *, stage->n_reads);
  for (guint k = 0; k < stage->n_reads; k++)
    clone->reads[k] = g_memdup2 (stage->reads[k], sizeof (MsdagRead));
  g_ptr_array_add (stage->ir->stages, clone);
  return clone;
}

MsdagStage *
msdag_stage_constant (MsdagIr *ir, double number)
{
  MsdagStage *stage = msdag_stage_new (ir, MSDAG_STAGE_CONSTANT, "constant", NULL);
  stage->as.constant = number;
  return stage;
}

MsdagStage *
msdag_stage_typed_table (MsdagIr *ir, MsdagShape shape, MsdagType type, gconstpointer data)
{
  MsdagStage *table = msdag_stage_new (ir, MSDAG_STAGE_TABLE, "table", NULL);
  table->shape = shape;
  table->type = type;

  g_autoptr (GBytes) elements = g_bytes_new_static (data, msdag_stage_item_bytes (table));
  GBytes *known = g_hash_table_lookup (ir->tables, elements);
  if (known == NULL)
    g_hash_table_add (ir->tables, g_bytes_ref (elements));
  table->as.table = known != NULL ? g_bytes_get_data (known, NULL) : data;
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
msdag_stage_port (MsdagGraphInput *input, guint plane, MsdagType type, MsdagShape shape)
{
  MsdagStage *stage = msdag_stage_new (input->ir, MSDAG_STAGE_PORT, "plane", NULL);

  stage->name = input->name;
  stage->type = type;
  stage->shape = shape;
  stage->about.picture.input = stage->as.port.input = input->index;
  stage->as.port.plane = plane;
  input->ports[plane] = stage;
  return stage;
}

MsdagStage *
msdag_stage_frame_fact (MsdagIr *ir, guint input, MsdagFrameFact fact, MsdagRatio pace)
{
  const char *role = fact == MSDAG_FACT_TIME ? "time" : "fields";
  MsdagStage *stage = msdag_stage_new (ir, MSDAG_STAGE_FRAME_FACT, role, NULL);

  stage->type = fact == MSDAG_FACT_TIME ? MSDAG_TYPE_F64 : MSDAG_TYPE_S32;
  stage->as.fact.kind = fact;
  stage->as.fact.input = input;
  stage->about.precision.grows = fact == MSDAG_FACT_TIME;
  /* Facts last for one batch, so a later reader needs them in a stage that can be kept. */
  return msdag_stage_at_pace (msdag_stage_copy (stage, role), pace);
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
  msdag_precision_follow (stage);
  stage->code.text = "return in0 (t = t * P / Q);";
  stage->as.map.moves = TRUE;
  msdag_stage_define_int (stage, "P", step.n);
  msdag_stage_define_int (stage, "Q", step.d);
  return stage;
}

MsdagStage *
msdag_stage_ticks (MsdagStage *stream)
{
  MsdagStage *ticks = msdag_stage_new (stream->ir, MSDAG_STAGE_MAP, "tick", stream);

  ticks->type = MSDAG_TYPE_U8;
  ticks->shape = (MsdagShape){ 0 };
  ticks->code.text = "return 0;";
  return ticks;
}

MsdagRead *
msdag_stage_read (MsdagStage *stage, MsdagStage *source)
{
  MsdagRead *read = g_new0 (MsdagRead, 1);

  read->source = source;
  read->runs = 1;
  stage->reads = g_renew (MsdagRead *, stage->reads, stage->n_reads + 1);
  stage->reads[stage->n_reads++] = read;
  if (!msdag_stage_has_time (stage))
    stage->pace = source->pace;
  stage->about.framed |= source->about.framed;
  stage->about.in_bursts |= source->about.in_bursts;
  stage->about.logarithmic |= source->about.logarithmic;
  if (stage->about.leaves_as == NULL)
    stage->about.leaves_as = source->about.leaves_as;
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
  return msdag_ratio_multiply (msdag_ir_lead (stage->ir)->rate, stage->pace);
}

void
msdag_stage_use (MsdagStage *stage, const char *file, const char *name)
{
  stage->code.text = msdag_ir_own (stage->ir, msdag_snippet_find_stage (file, name), g_free);
  stage->code.file = file;
}

void
msdag_stage_define (MsdagStage *stage, const char *name, const char *text)
{
  for (guint i = 0; i < stage->code.defines->len; i += 2)
    if (g_str_equal (stage->code.defines->pdata[i], name))
      g_ptr_array_remove_range (stage->code.defines, i, 2);
  g_ptr_array_add (stage->code.defines, g_strdup (name));
  g_ptr_array_add (stage->code.defines, g_strdup (text));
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
