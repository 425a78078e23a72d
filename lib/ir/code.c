/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses stage code. */
#include "ir/code.h"

#include "base/text.h"

typedef struct {
  const MsdagStage *stage;
  MsdagParsedCode *parsed;
  GString *written;   /* becomes parsed->text */
  GHashTable *places; /* a text for each place that some access reaches */
  int place_words;    /* how often y or x has come, but for the start of an index that follows */
  gboolean unrolls;   /* the last word was UNROLL */
  gboolean malformed;
} Parser;

/* A list of pieces that is being built. */
typedef struct {
  MsdagPiece *first, **end;
  GString *text; /* not yet in a piece */
} Pieces;

static void parse (Parser *self, const char *code, const char *end, Pieces *pieces);

static void
free_pieces (MsdagPiece *piece)
{
  for (MsdagPiece *next; piece != NULL; piece = next) {
    next = piece->next;
    for (int i = 0; i < MSDAG_N_INDICES; i++)
      free_pieces (piece->indices[i]);
    g_free (piece->text);
    g_free (piece);
  }
}

static void
free_parsed (gpointer data)
{
  MsdagParsedCode *parsed = data;

  free_pieces (parsed->pieces);
  g_free (parsed->text);
  g_free (parsed->uses);
  g_free (parsed);
}

static MsdagPiece *
link_piece (Pieces *pieces, MsdagPieceKind kind)
{
  MsdagPiece *piece = *pieces->end = g_new0 (MsdagPiece, 1);
  piece->kind = kind;
  pieces->end = &piece->next;
  return piece;
}

static void
close_text (Parser *self, Pieces *pieces)
{
  g_string_append (self->written, pieces->text->str);
  if (pieces->text->len > 0)
    link_piece (pieces, MSDAG_PIECE_TEXT)->text = g_strdup (pieces->text->str);
  g_string_truncate (pieces->text, 0);
}

static MsdagPiece *
add_piece (Parser *self, Pieces *pieces, MsdagPieceKind kind, int read)
{
  close_text (self, pieces);
  if (read == MSDAG_OWN_ARRAY)
    g_string_append (self->written, "out");
  else
    g_string_append_printf (self->written, kind == MSDAG_PIECE_END ? "in%d_end" : "in%d", read);

  MsdagPiece *piece = link_piece (pieces, kind);
  piece->read = read;
  return piece;
}

static MsdagPiece *
parse_list (Parser *self, const char *code, const char *end)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Pieces pieces = { NULL, &pieces.first, text };

  parse (self, code, end, &pieces);
  close_text (self, &pieces);
  return pieces.first;
}

/* Line splices count, since an access may stand in a macro. */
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

/* Whether an index is `name` alone, or `name` with something added or taken away. */
static gboolean
starts_from (const MsdagPiece *index, char name)
{
  return index->kind == MSDAG_PIECE_TEXT && index->text[0] == name &&
      strchr ("+-", *skip_space (index->text + 1)) != NULL;
}

static void
note_indices (Parser *self, const MsdagPiece *access, const MsdagStage *source, MsdagReadUse *use)
{
  for (int axis = MSDAG_AXIS_Y; axis <= MSDAG_AXIS_X; axis++) {
    const MsdagPiece *index = access->indices[1 + axis];
    const gboolean follows = index == NULL || starts_from (index, MSDAG_AXIS_NAMES[axis]);

    self->place_words -= index != NULL && follows;
    if (source->shape.size[axis] > 1)
      *(follows ? &use->follows : &use->jumps) = TRUE;
  }
  use->picks_channel |= access->indices[1 + MSDAG_AXIS_C] != NULL && source->shape.c > 1;
}

/* access = ("in" number | "out") "(" (index "=" code ","?)* ")"
 * `at` is on the opening bracket. Returns what follows the closing one. */
static const char *
parse_access (Parser *self, int read, const char *at, Pieces *pieces)
{
  const MsdagStage *target =
      read == MSDAG_OWN_ARRAY ? self->stage : self->stage->reads[read]->source;
  MsdagPiece *access = add_piece (self, pieces, MSDAG_PIECE_ACCESS, read);
  g_autoptr (GString) place = g_string_new (NULL);
  const char *separator = "";

  g_string_append (self->written, " (");
  for (at = skip_space (at + 1); *at != ')'; at = skip_space (at + (*at == ','))) {
    const char *name = *at != '\0' ? strchr (MSDAG_INDEX_NAMES, *at) : NULL;
    const int index = name != NULL ? (int) (name - MSDAG_INDEX_NAMES) : 0;
    if (name == NULL || *skip_space (at + 1) != '=' || access->indices[index] != NULL) {
      self->malformed = TRUE;
      return at + strlen (at);
    }

    const char *value = skip_space (skip_space (at + 1) + 1);
    const gsize start = g_string_append (self->written, separator)->len;
    g_string_append_printf (self->written, "%c = ", *name);
    at = find_argument_end (value);
    access->indices[index] = parse_list (self, value, at);
    if (*name != 'c' && *name != 'z' && msdag_stage_has_index (target, index))
      g_string_append (place, self->written->str + start);
    separator = ", ";
  }
  g_string_append_c (self->written, ')');

  for (int i = 0; i < MSDAG_N_INDICES; i++)
    self->parsed->mentions[i] |= access->indices[i] == NULL && msdag_stage_has_index (target, i);
  if (read != MSDAG_OWN_ARRAY) {
    note_indices (self, access, target, &self->parsed->uses[read]);
    self->parsed->uses[read].accesses++;
    self->parsed->uses[read].places +=
        g_hash_table_add (self->places, g_strdup_printf ("%u %s", target->id, place->str));
  }
  return at + 1;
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

/* A word that starts with "in" and a read's number. Returns where the code goes on, or NULL if it
 * is some other word. */
static const char *
parse_read_word (Parser *self, const char *word, const char *after, Pieces *pieces)
{
  char *suffix;

  if (!g_str_has_prefix (word, "in") || !g_ascii_isdigit (word[2]))
    return NULL;
  const guint64 read = g_ascii_strtoull (word + 2, &suffix, 10);
  if (read >= self->stage->n_reads)
    return NULL;

  if (*suffix == '\0' && *skip_space (after) == '(')
    return parse_access (self, (int) read, skip_space (after), pieces);
  if (g_str_equal (suffix, "_end")) {
    add_piece (self, pieces, MSDAG_PIECE_END, (int) read);
    return after;
  }
  const MsdagStage *source = self->stage->reads[read]->source;
  return *suffix == '_' && append_size (source, suffix + 1, pieces->text) ? after : NULL;
}

static const char *
find_definition (const MsdagStage *stage, const char *word)
{
  const GPtrArray *defines = stage->code.defines;

  for (guint i = defines->len; i > 0; i -= 2)
    if (g_str_equal (g_ptr_array_index (defines, i - 2), word))
      return g_ptr_array_index (defines, i - 1);
  return NULL;
}

/* Returns where the code goes on. */
static const char *
parse_word (Parser *self, const char *word, const char *after, Pieces *pieces)
{
  const MsdagStage *stage = self->stage;
  const char *definition = find_definition (stage, word);
  const char *index = word[1] == '\0' ? strchr (MSDAG_INDEX_NAMES, word[0]) : NULL;
  const char *rest;

  self->parsed->has_loop |=
      (g_str_equal (word, "for") || g_str_equal (word, "while")) && !self->unrolls;
  self->unrolls = g_str_equal (word, "UNROLL");
  self->place_words += g_str_equal (word, "y") || g_str_equal (word, "x");
  if (definition != NULL)
    parse (self, definition, definition + strlen (definition), pieces);
  else if (g_str_equal (word, "VERBATIM") && stage->code.verbatim != NULL)
    g_string_append (pieces->text, stage->code.verbatim);
  else if (g_str_equal (word, "out") && *skip_space (after) == '(')
    return parse_access (self, MSDAG_OWN_ARRAY, skip_space (after), pieces);
  else if ((rest = parse_read_word (self, word, after, pieces)) != NULL)
    return rest;
  else if (!append_size (stage, word, pieces->text))
    g_string_append (pieces->text, word);
  if (index != NULL && definition == NULL)
    self->parsed->mentions[index - MSDAG_INDEX_NAMES] = TRUE;
  return after;
}

static void
parse (Parser *self, const char *code, const char *end, Pieces *pieces)
{
  while (code < end) {
    const char *after = code;

    if (code[0] == '/' && code[1] == '*' && (after = strstr (code, "*/")) != NULL) {
      g_string_append_len (pieces->text, code, after - code);
      code = after;
    } else if (msdag_is_name_character (*code)) {
      for (after = code; msdag_is_name_character (*after);)
        after++;
      g_autofree char *word = g_strndup (code, after - code);
      code = parse_word (self, word, after, pieces);
    } else {
      g_string_append_c (pieces->text, *code++);
    }
  }
}

gboolean
msdag_code_parse (MsdagStage *stage, GError **error)
{
  MsdagParsedCode *parsed = msdag_ir_own (stage->ir, g_new0 (MsdagParsedCode, 1), free_parsed);
  g_autoptr (GHashTable) places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Parser self = { stage, parsed, g_string_new (NULL), places };

  parsed->uses = g_new0 (MsdagReadUse, stage->n_reads);
  for (int i = 0; i < MSDAG_N_INDICES; i++)
    parsed->mentions[i] = stage->code.verbatim != NULL;
  parsed->pieces = parse_list (&self, stage->code.text, strchr (stage->code.text, '\0'));
  parsed->text = g_string_free (self.written, FALSE);
  parsed->uses_place = self.place_words > 0 || stage->code.verbatim != NULL;
  stage->code.parsed = parsed;
  if (self.malformed)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_INTERNAL,
        "The code of %s has an access that is not of the form in0 (x = ...).", stage->role);
  return !self.malformed;
}
