/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a kernel's body into C tokens, and expands its own macros. */
#include "operators/user/reach/tokens.h"

#include "base/text.h"

#include <string.h>

#define MAX_MACRO_DEPTH 32
#define MAX_EXPANDED_TOKENS (1 << 18)

typedef struct {
  GArray *tokens;     /* its parameters, and then its text */
  int n_parameters;   /* -1 without brackets */
  gboolean is_in_use; /* a macro is not expanded inside itself */
} Macro;

typedef struct {
  MsdagCTokens *result;
  GHashTable *macros;
  guint depth, expanded;
} Expander;

static GArray *
new_tokens (void)
{
  return g_array_new (FALSE, FALSE, sizeof (MsdagCToken));
}

static const char *
text_at (const GArray *tokens, guint i)
{
  return i < tokens->len ? g_array_index (tokens, MsdagCToken, i).text : "";
}

static const char *
skip_blanks (const char *at)
{
  for (;;) {
    const char *end = msdag_text_starts_with (at, "/*") ? strstr (at + 2, "*/") : NULL;

    if (end != NULL || msdag_text_starts_with (at, "\\\n"))
      at = (end != NULL ? end : at) + 2;
    else if (msdag_text_starts_with (at, "//"))
      at += strcspn (at, "\n");
    else if (g_ascii_isspace (*at) && *at != '\n')
      at++;
    else
      return at;
  }
}

static const char *
find_token_end (const char *at)
{
  static const char *const long_signs[] = { "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&",
    "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "->", "##" };
  const gboolean is_number = g_ascii_isdigit (at[*at == '.']);
  const char *end = at + 1;

  if (*at == '"' || *at == '\'') {
    while (*end != '\0' && *end != '\n' && *end != *at)
      end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
    return end + (*end == *at);
  }
  if (is_number || msdag_is_name_character (*at)) {
    while (msdag_is_name_character (*end) ||
        (is_number && (*end == '.' || ((*end == '+' || *end == '-') && strchr ("eEpP", end[-1])))))
      end++;
    return end;
  }
  for (guint i = 0; i < G_N_ELEMENTS (long_signs); i++)
    if (at[0] == long_signs[i][0] && strncmp (at, long_signs[i], strlen (long_signs[i])) == 0)
      return at + strlen (long_signs[i]);
  return end;
}

/* Adds the tokens of one line, and returns where the next begins. */
static const char *
read_line (MsdagCTokens *result, const char *body, const char *at, GArray *tokens)
{
  for (at = skip_blanks (at); *at != '\0' && *at != '\n';) {
    const char *end = find_token_end (at);
    const MsdagCToken token = { g_string_chunk_insert_len (result->texts, at, end - at),
      (guint) (at - body) };

    g_array_append_val (tokens, token);
    at = skip_blanks (end);
  }
  return at + (*at == '\n');
}

static void
free_macro (gpointer macro)
{
  g_array_unref (((Macro *) macro)->tokens);
  g_free (macro);
}

/* `line` is "#", "define", a name and the rest. */
static void
define_macro (Expander *self, const GArray *line)
{
  const MsdagCToken *tokens = (const MsdagCToken *) line->data, *name = &tokens[2];
  Macro *macro = g_memdup2 (&(Macro){ new_tokens (), -1 }, sizeof *macro);
  guint i = 3;

  if (g_str_equal (text_at (line, i), "(") &&
      tokens[i].offset == name->offset + strlen (name->text)) {
    for (i++; i < line->len && !g_str_equal (tokens[i].text, ")"); i++)
      if (!g_str_equal (tokens[i].text, ","))
        g_array_append_val (macro->tokens, tokens[i]);
    macro->n_parameters = (int) macro->tokens->len;
    i++;
  }
  for (; i < line->len; i++) {
    self->result->is_doubtful |=
        tokens[i].text[0] == '#' || g_str_equal (tokens[i].text, "__VA_ARGS__");
    g_array_append_val (macro->tokens, tokens[i]);
  }
  g_hash_table_insert (self->macros, (gpointer) name->text, macro);
}

static void
obey_directive (Expander *self, const GArray *line)
{
  const char *word = text_at (line, 1);

  if (g_str_equal (word, "define") && line->len > 2)
    define_macro (self, line);
  else if (g_str_equal (word, "undef"))
    g_hash_table_remove (self->macros, text_at (line, 2));
  else if (!g_str_equal (word, "pragma"))
    self->result->is_doubtful = TRUE;
}

static void expand (Expander *self, const GArray *tokens, GArray *out);

/* Adds the arguments in the brackets that open at `i`, expanded. Returns where those close. */
static guint
read_arguments (Expander *self, const GArray *tokens, guint i, GPtrArray *arguments)
{
  g_autoptr (GArray) argument = new_tokens ();

  for (int depth = 0; ++i < tokens->len; self->expanded++) {
    const char sign = *text_at (tokens, i);

    if (depth == 0 && (sign == ',' || sign == ')')) {
      g_ptr_array_add (arguments, new_tokens ());
      expand (self, argument, arguments->pdata[arguments->len - 1]);
      g_array_set_size (argument, 0);
      if (sign == ')')
        break;
    } else {
      depth += (sign == '(') - (sign == ')');
      g_array_append_val (argument, g_array_index (tokens, MsdagCToken, i));
    }
  }
  return i;
}

static void
use_macro (Expander *self, Macro *macro, const GPtrArray *arguments, guint offset, GArray *out)
{
  const guint n_parameters = (guint) MAX (macro->n_parameters, 0);
  g_autoptr (GArray) text = new_tokens ();

  for (guint i = n_parameters; i < macro->tokens->len && self->expanded < MAX_EXPANDED_TOKENS;
       i++) {
    const MsdagCToken token = { text_at (macro->tokens, i), offset };
    guint k = 0;

    while (k < n_parameters && !g_str_equal (text_at (macro->tokens, k), token.text))
      k++;

    const GArray *argument = k < MIN (n_parameters, arguments->len) ? arguments->pdata[k] : NULL;
    if (argument != NULL)
      g_array_append_vals (text, argument->data, argument->len);
    else
      g_array_append_val (text, token);
    self->expanded += 1 + k + (argument != NULL ? argument->len : 0);
  }
  macro->is_in_use = TRUE;
  expand (self, text, out);
  macro->is_in_use = FALSE;
}

static void
expand (Expander *self, const GArray *tokens, GArray *out)
{
  self->depth++;
  for (guint i = 0; i < tokens->len; i++) {
    const MsdagCToken token = g_array_index (tokens, MsdagCToken, i);
    Macro *macro = g_hash_table_lookup (self->macros, token.text);
    const gboolean is_used = macro != NULL && !macro->is_in_use &&
        (macro->n_parameters < 0 || g_str_equal (text_at (tokens, i + 1), "("));

    if (is_used && self->depth < MAX_MACRO_DEPTH && self->expanded < MAX_EXPANDED_TOKENS) {
      g_autoptr (GPtrArray) arguments =
          g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

      if (macro->n_parameters >= 0)
        i = read_arguments (self, tokens, i + 1, arguments);
      use_macro (self, macro, arguments, token.offset, out);
    } else {
      self->result->is_doubtful |= is_used;
      g_array_append_val (out, token);
    }
  }
  self->depth--;
}

MsdagCTokens
msdag_c_tokens_new (const char *body)
{
  MsdagCTokens result = { new_tokens (), FALSE, g_string_chunk_new (256) };
  g_autoptr (GHashTable) macros = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_macro);
  g_autoptr (GArray) code = new_tokens ();
  Expander self = { &result, macros };

  for (const char *at = body; *at != '\0';) {
    const gboolean is_directive = *skip_blanks (at) == '#';

    if (is_directive) {
      expand (&self, code, result.all);
      g_array_set_size (code, 0);
    }
    at = read_line (&result, body, at, code);
    if (is_directive) {
      obey_directive (&self, code);
      g_array_set_size (code, 0);
    }
  }
  expand (&self, code, result.all);
  result.is_doubtful |= self.expanded >= MAX_EXPANDED_TOKENS;
  g_array_append_vals (result.all, &(MsdagCToken){ "", (guint) strlen (body) }, 1);
  return result;
}

GArray *
msdag_c_tokens_find_loops (const MsdagCTokens *tokens, const char *body)
{
  g_autoptr (GArray) loops = g_array_new (FALSE, FALSE, sizeof (guint));

  if (strstr (body, "pragma") != NULL)
    return NULL;
  for (guint i = 0; i < tokens->all->len; i++) {
    const MsdagCToken *token = &g_array_index (tokens->all, MsdagCToken, i);

    if (g_str_equal (token->text, "do") || g_str_equal (token->text, "UNROLL") ||
        g_str_equal (token->text, "_Pragma"))
      return NULL;
    if (!g_str_equal (token->text, "for") && !g_str_equal (token->text, "while"))
      continue;
    /* A macro may repeat its arguments, or change their order. */
    if (loops->len > 0 && token->offset <= g_array_index (loops, guint, loops->len - 1))
      return NULL;
    if (!msdag_text_starts_with (body + token->offset, token->text) ||
        msdag_is_name_character (body[token->offset + strlen (token->text)]))
      return NULL;
    g_array_append_val (loops, token->offset);
  }
  return g_steal_pointer (&loops);
}

void
msdag_c_tokens_clear (MsdagCTokens *tokens)
{
  g_clear_pointer (&tokens->all, g_array_unref);
  g_clear_pointer (&tokens->texts, g_string_chunk_free);
}
