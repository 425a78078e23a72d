/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* msdag ops: the operator reference, from the operators' own descriptors. */
#include "base/suggestion.h"
#include "cli/command.h"
#include "cli/print-json.h"
#include "language/reference.h"
#include "language/synonyms.h"

#include <string.h>

#define LINE_WIDTH 100

typedef MsdagReferenceEntry Entry;

static const MsdagUsage usage = {
  "[NAME]",
  "Lists the operators, or describes one, with its arguments and an example.",
  "Example:\n  msdag ops gaussian",
};

static gboolean
begins_group (const Entry *entries, guint i)
{
  return i == 0 || !g_str_equal (entries[i].group, entries[i - 1].group);
}

static void
print_wrapped (GString *out, const char *indent, const char *text)
{
  g_auto (GStrv) words = g_strsplit_set (text, " \n", -1);
  gsize column = 0;

  for (char **word = words; *word; word++) {
    if (column > 0 && column + 1 + strlen (*word) > LINE_WIDTH) {
      g_string_append_c (out, '\n');
      column = 0;
    }

    gsize before = out->len;
    g_string_append_printf (out, "%s%s", column ? " " : indent, *word);
    column += out->len - before;
  }
  g_string_append_c (out, '\n');
}

static void
print_text (GString *out, const Entry *entries, guint n_entries)
{
  for (guint i = 0; i < n_entries; i++) {
    g_autoptr (GString) example = g_string_new (entries[i].example);

    if (n_entries > 1 && begins_group (entries, i))
      g_string_append_printf (out, "%s%s\n", i ? "\n" : "", entries[i].group);
    g_string_append_printf (
        out, "%s%s(%s)\n", n_entries > 1 ? "\n" : "", entries[i].name, entries[i].arguments);
    print_wrapped (out, "    ", entries[i].summary);
    g_string_replace (example, "\n", "\n             ", 0);
    g_string_append_printf (out, "    Example: %s\n", example->str);
  }
}

static void
print_json (GString *out, const Entry *entries, guint n_entries)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();

  msdag_json_begin_array (json, NULL);
  for (const Entry *entry = entries; entry < entries + n_entries; entry++) {
    msdag_json_begin_object (json, NULL);
    msdag_json_add_string (json, "name", entry->name);
    msdag_json_add_string (json, "group", entry->group);
    msdag_json_add_string (json, "arguments", entry->arguments);
    msdag_json_add_string (json, "summary", entry->summary);
    msdag_json_add_string (json, "example", entry->example);
    json_builder_end_object (json);
  }
  msdag_print_json (out, json_builder_end_array (json));
}

static void
print_markdown_index (GString *out, const Entry *entries, guint n_entries)
{
  g_string_append (out,
      "# Operators\n\n"
      "<!-- Generated: msdag ops --format markdown > docs/operators.md -->\n\n"
      "`x | f(a)` is `f(x, a)`. Arguments go by position or by name, "
      "and one shown as `name=...` may\n"
      "be left out. [The language](language.md) has the rest; "
      "`msdag ops NAME` prints one entry.\n\n"
      "| Group | Operators |\n|---|---");
  for (guint i = 0; i < n_entries; i++) {
    if (begins_group (entries, i))
      g_string_append_printf (out, "%s|\n| %s |", i ? " " : "", entries[i].group);
    g_string_append_printf (out, " [%s](#%s)", entries[i].name, entries[i].name);
  }
  g_string_append (out, " |\n");
}

/* Outside code spans, stars and angle brackets are arithmetic. */
static char *
escape_markdown (const char *text)
{
  GString *escaped = g_string_new (NULL);
  gboolean in_code = FALSE;

  for (; *text; text++) {
    in_code ^= *text == '`';
    if (!in_code && strchr ("*<", *text))
      g_string_append_c (escaped, '\\');
    g_string_append_c (escaped, *text);
  }
  return g_string_free (escaped, FALSE);
}

static void
print_markdown (GString *out, const Entry *entries, guint n_entries)
{
  if (n_entries > 1)
    print_markdown_index (out, entries, n_entries);
  for (guint i = 0; i < n_entries; i++) {
    g_autofree char *summary = escape_markdown (entries[i].summary);

    if (n_entries > 1 && begins_group (entries, i))
      g_string_append_printf (out, "\n## %s\n", entries[i].group);
    g_string_append_printf (out, "\n### %s\n\n`%s(%s)`\n\n%s\n\n```\n%s\n```\n", entries[i].name,
        entries[i].name, entries[i].arguments, summary, entries[i].example);
  }
}

static void
print_names (GString *out, const Entry *entries, guint n_entries)
{
  g_string_append (out,
      "# Names from other libraries\n\n"
      "<!-- Generated: msdag ops --format names > docs/names.md -->\n\n"
      "Find the function that you know, and write what is in the first column. `x` and `y` stand "
      "for any values,\n"
      "such as `in`. If a graph calls one of these names, the error gives the same advice.\n\n"
      "Each row is the nearest match, and its arguments and its treatment of borders may differ. "
      "Values run from 0 to 1,\n"
      "not to 255, and colours are in the order R, G, B. Names that are the same here, such as "
      "`resize`, `erode` and `rfft`,\n"
      "are not listed. [The reference](operators.md) says exactly what each operator does.\n\n"
      "Three of NumPy's names mean something else here. For its `max` and `min`, write `amax` and "
      "`amin`. For its `power`, write `^`.\n\n"
      "| Here | OpenCV | NumPy | SciPy | FFmpeg | Other words |\n|---|---|---|---|---|---|\n");
  for (const MsdagSynonyms *row = msdag_synonyms; row->ours; row++) {
    g_string_append_printf (out, "| `%s` |", row->ours);
    for (guint i = 0; i < MSDAG_N_NAMES; i++) {
      g_autoptr (GString) words = g_string_new (row->theirs[i]);

      g_string_replace (words, " ", "`, `", 0);
      if (words->len > 0)
        g_string_append_printf (out, " `%s`", words->str);
      g_string_append (out, " |");
    }
    g_string_append_c (out, '\n');
  }
}

static const Entry *
find_entry (const Entry *entries, guint n_entries, const char *name, GError **error)
{
  g_autofree char *word = g_utf8_make_valid (name, -1);
  MsdagSuggestion suggestion = { word };

  for (guint i = 0; i < n_entries; i++) {
    if (g_str_equal (entries[i].name, word))
      return &entries[i];
    msdag_suggestion_offer (&suggestion, entries[i].name);
  }

  g_autofree char *message = msdag_describe_unknown_operator (word, suggestion.best);
  g_set_error_literal (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH, message);
  return NULL;
}

int
msdag_command_ops (int argc, char **argv)
{
  static const char *const format_names[] = { "text", "json", "markdown", "names", NULL };
  static void (*const printers[]) (
      GString *, const Entry *, guint) = { print_text, print_json, print_markdown, print_names };
  g_autofree char *name = NULL, *format_name = NULL;
  const GOptionEntry options[] = {
    { "format", 'f', 0, G_OPTION_ARG_STRING, &format_name,
        "text (the default), json, markdown or names", "FORMAT" },
    { NULL },
  };
  g_autoptr (GError) error = NULL;
  guint format = 0, n_entries;
  const Entry *entries = msdag_reference_entries (&n_entries);

  if (!msdag_command_parse (&usage, options, argc, argv, &name, &error) ||
      !msdag_option_choose ("format", format_name, format_names, &format, &error))
    return msdag_command_fail (error);
  if (name)
    entries = find_entry (entries, n_entries, name, &error);
  if (!entries)
    return msdag_command_fail (error);

  g_autoptr (GString) out = g_string_new (NULL);
  printers[format](out, entries, name ? 1 : n_entries);
  return msdag_command_print (out->str);
}
