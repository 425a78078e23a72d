/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Values that are laid end to end along one axis. */
#include "picture/concat.h"

#include "picture/alpha.h"
#include "picture/colour.h"
#include "picture/describe.h"
#include "picture/fields.h"
#include "picture/parts.h"

static MsdagStage *
find_stream (MsdagStage *const *pieces, guint count)
{
  for (guint i = 0; i < count; i++)
    if (msdag_stage_has_time (pieces[i]))
      return pieces[i];
  return NULL;
}

MsdagStage *
msdag_stage_concat (MsdagStage *const *pieces, guint count, MsdagAxis axis)
{
  MsdagIr *ir = pieces[0]->ir;
  MsdagStage *stage = msdag_stage_new (ir, MSDAG_STAGE_MAP, "concat", find_stream (pieces, count));
  g_autoptr (GString) code = g_string_new (NULL);
  const char name = MSDAG_AXIS_NAMES[axis];
  int start = 0;

  for (guint i = 0; i < count; i++) {
    MsdagRead *read = msdag_stage_read (stage, pieces[i]);
    const int end = start + pieces[i]->shape.size[axis];

    if (axis <= MSDAG_AXIS_X)
      *(axis == MSDAG_AXIS_Y ? &read->y : &read->x) = MSDAG_SPAN (-start, -start);
    if (i + 1 < count)
      g_string_append_printf (code, "if (%c < %d)\n    ", name, end);
    g_string_append_printf (code, "return in%u (%c = %c - %d);\n  ", i, name, name, start);
    for (int other = 0; other < MSDAG_N_AXES; other++)
      stage->shape.size[other] = MAX (stage->shape.size[other], pieces[i]->shape.size[other]);
    start = end;
  }
  stage->shape.size[axis] = start;
  for (guint i = 0; i < count; i++)
    stage->reads[i]->runs = (double) pieces[i]->shape.size[axis] / start;
  stage->code.text = msdag_ir_printf (ir, "%s", code->str);
  return stage;
}

/* A piece that starts on an odd row would have its fields the other way round. */
static void
align_fields (MsdagStage **pieces, guint count, MsdagAxis axis)
{
  gboolean has_odd_start = FALSE;

  for (guint i = 0; axis == MSDAG_AXIS_Y && i + 1 < count; i++)
    has_odd_start |= pieces[i]->shape.y % 2 != 0;
  for (guint i = 0; has_odd_start && i < count; i++)
    pieces[i] = msdag_picture_deinterlace (pieces[i]);
  msdag_picture_align_fields (pieces, count);
}

static void
align_channels (MsdagStage **pieces, guint count)
{
  gboolean has_four = FALSE;

  for (guint i = 0; i < count; i++)
    has_four |= pieces[i]->shape.c == 4;
  for (guint i = 0; has_four && i < count; i++)
    if (pieces[i]->shape.c != 4)
      pieces[i] = msdag_alpha_join (pieces[i], msdag_alpha_get (pieces[i]));
}

/* NULL if no piece carries any. */
static MsdagStage *
concat_alphas (MsdagStage *const *pieces, guint count, MsdagAxis axis)
{
  g_autofree MsdagStage **alphas = g_new (MsdagStage *, count);
  gboolean any = FALSE;

  for (guint i = 0; i < count; i++) {
    alphas[i] = msdag_alpha_get (pieces[i]);
    any |= alphas[i] != NULL;
    if (alphas[i] == NULL)
      alphas[i] = msdag_alpha_opaque (pieces[i]);
  }
  return any ? msdag_stage_concat (alphas, count, axis) : NULL;
}

static void
note_parts (MsdagStage *stage)
{
  g_autoptr (GArray) parts = msdag_parts_new ();

  for (guint i = 0; i < stage->n_reads; i++) {
    const MsdagRead *read = stage->reads[i];
    msdag_parts_add (parts, read->source, (int) -read->x.lo, (int) -read->y.lo);
  }
  msdag_describe_join (stage, parts);
}

MsdagStage *
msdag_picture_concat (MsdagStage *const *pictures, guint count, MsdagAxis axis)
{
  g_autofree MsdagStage **pieces = g_new (MsdagStage *, count);

  /* An output reads the pieces itself, and must not see what a later kernel does in place. */
  for (guint i = 0; i < count; i++)
    pieces[i] = msdag_stage_copy (pictures[i], "piece");
  align_fields (pieces, count, axis);
  msdag_picture_share_colours (pieces, count);
  align_channels (pieces, count);

  MsdagStage *stage = msdag_stage_concat (pieces, count, axis);
  MsdagStage *alpha = concat_alphas (pieces, count, axis);
  const MsdagRead *leader = stage->reads[msdag_describe_parts (stage, pieces, count)];

  stage->as.map.has_panes = TRUE;
  msdag_describe_move (
      stage, (MsdagMove){ (int) leader->x.lo, (int) leader->y.lo, { 1, 1 }, { 1, 1 } });
  note_parts (stage);
  if (alpha != NULL) {
    alpha->about.picture = stage->about.picture;
    msdag_describe_alpha (alpha);
  }
  stage->about.picture.alpha = alpha;
  return stage;
}

GArray *
msdag_picture_list_panes (MsdagStage *picture)
{
  GArray *panes = g_array_new (FALSE, FALSE, sizeof (MsdagPane));

  g_array_append_vals (panes, &(MsdagPane){ picture }, 1);
  for (guint i = 0; i < panes->len && panes->len <= MSDAG_MOST_PANES;) {
    const MsdagPane pane = g_array_index (panes, MsdagPane, i);
    const MsdagStage *stage = msdag_stage_skip_copies (pane.stage);

    if (stage->kind != MSDAG_STAGE_MAP || !stage->as.map.has_panes) {
      i++;
      continue;
    }
    g_array_remove_index (panes, i);
    for (guint k = 0; k < stage->n_reads; k++) {
      const MsdagRead *read = stage->reads[k];
      const MsdagPane part = { read->source, pane.left - (int) read->x.lo,
        pane.top - (int) read->y.lo };

      g_array_insert_val (panes, i + k, part);
    }
  }
  return panes;
}
