/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns stage code into plain C: reads, `out`, sizes and defined names. */
#include "base/text.h"
#include "codegen/writer.h"
#include "passes/ready.h"

typedef struct {
  MsdagWriter *writer;
  const MsdagStage *stage;
  gboolean *mentions;
} Rewriter;

static void rewrite (Rewriter *self, const char *code, const char *end, GString *text);

static void
fail (Rewriter *self, const char *problem)
{
  if (self->writer->error == NULL)
    g_set_error (&self->writer->error, MSDAG_ERROR, MSDAG_ERROR_INTERNAL, "The code of %s %s.",
        self->stage->role, problem);
}

/* Line splices count, since reads may stand in a macro. */
static const char *
skip_space (const char *at)
{
  while (g_ascii_isspace (*at) || *at == '\\')
    at++;
  return at;
}

/* The comma or bracket that ends an argument. */
static const char *
find_argument_end (const char *at)
{
  for (int depth = 0; *at != '\0'; at++) {
    if (depth == 0 && (*at == ',' || *at == ')'))
      break;
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
  }
  return at;
}

/* "(x = ..., c = ...)". Returns what follows it. */
static const char *
read_indices (Rewriter *self, const char *at, char **indices)
{
  for (at = skip_space (at + 1); *at != ')'; at = skip_space (at + (*at == ','))) {
    const char *name = *at != '\0' ? strchr (MSDAG_INDEX_NAMES, *at) : NULL;

    if (name == NULL || *skip_space (at + 1) != '=' || indices[name - MSDAG_INDEX_NAMES] != NULL) {
      fail (self, "has a read that is not of the form in0 (x = ...)");
      return at + strlen (at);
    }
    const char *value = skip_space (skip_space (at + 1) + 1);
    GString *text = g_string_new (NULL);
    at = find_argument_end (value);
    rewrite (self, value, at, text);
    indices[name - MSDAG_INDEX_NAMES] = g_string_free (text, FALSE);
  }
  return at + 1;
}

static void
clamp_index (Rewriter *self, const MsdagRead *read, MsdagAxis axis, char **index)
{
  const MsdagStage *stage = self->stage;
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
append_read (Rewriter *self, const MsdagRead *read, char **indices, GString *text)
{
  const MsdagStage *source = read->source;
  gboolean narrowed = source->type == MSDAG_TYPE_F64 && self->stage->type != MSDAG_TYPE_F64 &&
      !read->wide && !read->writes;

  if (narrowed && source->kind == MSDAG_STAGE_CONSTANT) {
    msdag_append_literal (text, MSDAG_TYPE_F32, source->number);
    return;
  }
  clamp_index (self, read, MSDAG_AXIS_Y, &indices[1 + MSDAG_AXIS_Y]);
  clamp_index (self, read, MSDAG_AXIS_X, &indices[1 + MSDAG_AXIS_X]);
  g_string_append (text, narrowed ? "((float) " : "");
  msdag_append_element (text, self->writer->plan, source, (const char *const *) indices);
  g_string_append (text, narrowed ? ")" : "");
}

/* `read` is NULL for `out`. */
static const char *
rewrite_access (Rewriter *self, const MsdagRead *read, const char *at, GString *text)
{
  const MsdagStage *target = read != NULL ? read->source : self->stage;
  char *indices[MSDAG_N_INDICES] = { NULL };

  at = read_indices (self, at, indices);
  for (int i = 0; i < MSDAG_N_INDICES; i++)
    self->mentions[i] |= indices[i] == NULL && msdag_stage_has_index (target, i);
  if (read != NULL)
    append_read (self, read, indices, text);
  else
    msdag_append_element (text, self->writer->plan, target, (const char *const *) indices);
  for (int i = 0; i < MSDAG_N_INDICES; i++)
    g_free (indices[i]);
  return at;
}

static gboolean
append_size (const MsdagStage *stage, const char *word, GString *text)
{
  if (!g_str_has_prefix (word, "SIZE_") || strlen (word) != strlen ("SIZE_X"))
    return FALSE;

  const char *axis = strchr (MSDAG_AXIS_NAMES, g_ascii_tolower (word[strlen ("SIZE_")]));
  if (axis != NULL)
    g_string_append_printf (text, "%d", MAX (stage->shape.size[axis - MSDAG_AXIS_NAMES], 1));
  return axis != NULL;
}

static void
append_end (Rewriter *self, const MsdagStage *source, GString *text)
{
  const MsdagStageInfo *info = &self->writer->plan->info[source->id];

  if (info->kernel >= 0)
    g_string_append_printf (text, "END_OF (%d)", info->kernel);
  else
    g_string_append (text, "(FIRST + COUNT)");
}

/* A word that starts with "in" and a read's number. NULL if it is none of ours. */
static const char *
rewrite_read_word (Rewriter *self, const char *word, const char *after, GString *text)
{
  char *suffix;

  if (!g_str_has_prefix (word, "in") || !g_ascii_isdigit (word[2]))
    return NULL;
  guint64 number = g_ascii_strtoull (word + 2, &suffix, 10);
  if (number >= self->stage->n_reads)
    return NULL;

  const MsdagRead *read = self->stage->reads[number];
  if (*suffix == '\0' && *skip_space (after) == '(')
    return rewrite_access (self, read, skip_space (after), text);
  if (g_str_equal (suffix, "_end")) {
    append_end (self, read->source, text);
    return after;
  }
  return *suffix == '_' && append_size (read->source, suffix + 1, text) ? after : NULL;
}

static const char *
find_definition (const MsdagStage *stage, const char *word)
{
  for (guint i = stage->defines->len; i > 0; i -= 2)
    if (g_str_equal (g_ptr_array_index (stage->defines, i - 2), word))
      return g_ptr_array_index (stage->defines, i - 1);
  return NULL;
}

/* Returns where the code goes on. */
static const char *
rewrite_word (Rewriter *self, const char *word, const char *after, GString *text)
{
  const MsdagStage *stage = self->stage;
  const char *definition = find_definition (stage, word);
  const char *index = word[1] == '\0' ? strchr (MSDAG_INDEX_NAMES, word[0]) : NULL;
  const char *rest;

  if (definition != NULL)
    rewrite (self, definition, definition + strlen (definition), text);
  else if (g_str_equal (word, "VERBATIM") && stage->verbatim != NULL)
    g_string_append (text, stage->verbatim);
  else if (g_str_equal (word, "out") && *skip_space (after) == '(')
    return rewrite_access (self, NULL, skip_space (after), text);
  else if ((rest = rewrite_read_word (self, word, after, text)) != NULL)
    return rest;
  else if (!append_size (stage, word, text))
    g_string_append (text, word);
  if (index != NULL && definition == NULL)
    self->mentions[index - MSDAG_INDEX_NAMES] = TRUE;
  return after;
}

static void
rewrite (Rewriter *self, const char *code, const char *end, GString *text)
{
  while (code < end) {
    const char *after = code;

    if (code[0] == '/' && code[1] == '*' && (after = strstr (code, "*/")) != NULL) {
      g_string_append_len (text, code, after - code);
      code = after;
    } else if (msdag_is_name_character (*code)) {
      for (after = code; msdag_is_name_character (*after);)
        after++;
      g_autofree char *word = g_strndup (code, after - code);
      code = rewrite_word (self, word, after, text);
    } else {
      g_string_append_c (text, *code++);
    }
  }
}

char *
msdag_rewrite_code (MsdagWriter *writer, const MsdagStage *stage, gboolean *mentions)
{
  Rewriter self = { writer, stage, mentions };
  GString *text = g_string_new (NULL);

  for (int i = 0; i < MSDAG_N_INDICES; i++)
    mentions[i] = stage->verbatim != NULL;
  rewrite (&self, stage->code, stage->code + strlen (stage->code), text);
  return g_string_free (text, FALSE);
}
