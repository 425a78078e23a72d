/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints a stage's parsed code as plain C, in which each access is a load, a call or a number. */
#include "codegen/writer.h"
#include "passes/ready.h"

static void append_pieces (
    MsdagWriter *writer, const MsdagStage *stage, const MsdagPiece *piece, GString *text);

static void
clamp_index (const MsdagStage *stage, const MsdagRead *read, MsdagAxis axis, char **index)
{
  MsdagFootprint footprint = axis == MSDAG_AXIS_Y ? read->y : read->x;
  int size = read->source->shape.size[axis];
  gboolean in_group = stage->kind == MSDAG_STAGE_GROUP;
  gboolean declared = footprint.q != 0 || footprint.all;

  if (size <= 1 || (*index == NULL && !in_group))
    return;
  /* A group's tiles may hang over the frame. */
  if (in_group ? !declared : !msdag_footprint_can_leave (footprint, stage->shape.size[axis], size))
    return;

  gboolean near = axis == MSDAG_AXIS_X && !in_group && !footprint.all && footprint.p > 0;
  g_autofree char *given = *index != NULL ? *index : g_strndup (&MSDAG_AXIS_NAMES[axis], 1);
  *index = g_strdup_printf ("%s (%s, %d)", near ? "NEAR_EDGE" : "EDGE", given, size);
}

static void
append_read (MsdagWriter *writer, const MsdagStage *stage, guint k, char **indices, GString *text)
{
  const MsdagRead *read = stage->reads[k];
  const MsdagStage *source = read->source;
  gboolean narrowed = source->type == MSDAG_TYPE_F64 && stage->type != MSDAG_TYPE_F64 &&
      !read->wide && !read->writes;

  if (narrowed && source->kind == MSDAG_STAGE_CONSTANT) {
    msdag_append_literal (text, MSDAG_TYPE_F32, source->as.constant);
    return;
  }
  g_string_append (text, narrowed ? "((float) " : "");
  if (writer->patch != NULL && msdag_read_is_part (read)) {
    msdag_append_part (writer, source, (const char *const *) indices, text);
  } else {
    clamp_index (stage, read, MSDAG_AXIS_Y, &indices[1 + MSDAG_AXIS_Y]);
    if (!msdag_plan_is_in_window (writer->plan, source))
      clamp_index (stage, read, MSDAG_AXIS_X, &indices[1 + MSDAG_AXIS_X]);
    if (msdag_loop_holds_read (writer->plan, stage, k))
      msdag_append_held (
          text, writer->plan->info[stage->id].cycle, source, (const char *const *) indices);
    else
      msdag_append_element (text, writer->plan, source, (const char *const *) indices);
  }
  g_string_append (text, narrowed ? ")" : "");
}

static void
append_access (
    MsdagWriter *writer, const MsdagStage *stage, const MsdagPiece *access, GString *text)
{
  char *indices[MSDAG_N_INDICES] = { NULL };

  for (int i = 0; i < MSDAG_N_INDICES; i++) {
    if (access->indices[i] != NULL) {
      GString *index = g_string_new (NULL);
      append_pieces (writer, stage, access->indices[i], index);
      indices[i] = g_string_free (index, FALSE);
    }
  }
  if (access->read == MSDAG_OWN_ARRAY)
    msdag_append_element (text, writer->plan, stage, (const char *const *) indices);
  else
    append_read (writer, stage, access->read, indices, text);
  for (int i = 0; i < MSDAG_N_INDICES; i++)
    g_free (indices[i]);
}

static void
append_end (MsdagWriter *writer, const MsdagStage *source, GString *text)
{
  const MsdagStageInfo *info = &writer->plan->info[source->id];

  if (info->kernel >= 0)
    g_string_append_printf (text, "END_OF (%d)", info->kernel);
  else
    g_string_append (text, "(FIRST + COUNT)");
}

static void
append_pieces (MsdagWriter *writer, const MsdagStage *stage, const MsdagPiece *piece, GString *text)
{
  for (; piece != NULL; piece = piece->next) {
    if (piece->kind == MSDAG_PIECE_TEXT)
      g_string_append (text, piece->text);
    else if (piece->kind == MSDAG_PIECE_ACCESS)
      append_access (writer, stage, piece, text);
    else
      append_end (writer, stage->reads[piece->read]->source, text);
  }
}

void
msdag_write_body (MsdagWriter *writer, const MsdagStage *stage)
{
  append_pieces (writer, stage, stage->code.parsed->pieces, writer->text);
}
