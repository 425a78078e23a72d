/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph's text, and messages that point into it. */
#include "base/place.h"

/* Characters of a long line that are shown on each side of the caret. */
#define SHOWN_BEFORE 70
#define SHOWN_AFTER 50

void
msdag_graph_text_init (MsdagGraphText *source, char *text, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path ? path : ".");

  source->name = g_filename_display_name (path ? path : "<graph>");
  source->folder = g_canonicalize_filename (folder, NULL);
  source->text = text;
  source->lines = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; i == 0 || text[i - 1] != '\0'; i++)
    if (i == 0 || text[i - 1] == '\n')
      g_array_append_val (source->lines, i);
}

void
msdag_graph_text_clear (MsdagGraphText *source)
{
  g_free (source->name);
  g_free (source->folder);
  g_free (source->text);
  g_array_unref (source->lines);
}

guint
msdag_place_line (MsdagPlace place)
{
  const GArray *lines = place.source->lines;
  guint low = 1, high = lines->len;

  while (low < high) {
    guint middle = (low + high) / 2;
    if (g_array_index (lines, guint, middle) <= place.offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static const char *
line_start (MsdagPlace place)
{
  return place.source->text +
      g_array_index (place.source->lines, guint, msdag_place_line (place) - 1);
}

guint
msdag_place_column (MsdagPlace place)
{
  const char *start = line_start (place);

  return g_utf8_strlen (start, place.source->text + place.offset - start) + 1;
}

/* Appends up to `count` characters of a line, and returns the cells that they fill. */
static int
append_visible (GString *message, const char **text, guint count)
{
  int cells = 0;

  for (; count > 0 && **text != '\0' && **text != '\n'; count--) {
    gunichar c = g_utf8_get_char (*text);
    if (!g_unichar_isgraph (c))
      c = ' ';
    g_string_append_unichar (message, c);
    cells += g_unichar_iswide (c) ? 2 : !g_unichar_iszerowidth (c);
    *text = g_utf8_next_char (*text);
  }
  return cells;
}

char *
msdag_place_describe (MsdagPlace place, const char *message)
{
  GString *result = g_string_new (NULL);
  guint column = msdag_place_column (place), before = MIN (column - 1, SHOWN_BEFORE);
  const char *text = g_utf8_offset_to_pointer (line_start (place), column - 1 - before);
  gboolean trimmed = before < column - 1;
  int indent = trimmed ? 5 : 2;

  g_string_printf (result, "%s:%u:%u: %s\n  %s", place.source->name, msdag_place_line (place),
      column, message, trimmed ? "..." : "");
  indent += append_visible (result, &text, before);
  append_visible (result, &text, SHOWN_BEFORE - before + SHOWN_AFTER);
  g_string_append_printf (result, "%s\n%*s^", *text && *text != '\n' ? "..." : "", indent, "");
  return g_string_free (result, FALSE);
}

gboolean
msdag_place_fail_valist (
    MsdagPlace place, GError **error, MsdagError code, const char *format, va_list arguments)
{
  if (error != NULL && *error == NULL) {
    g_autofree char *message = g_strdup_vprintf (format, arguments);
    g_autofree char *described = msdag_place_describe (place, message);
    g_set_error_literal (error, MSDAG_ERROR, code, described);
  }
  return FALSE;
}

gboolean
msdag_place_fail (MsdagPlace place, GError **error, MsdagError code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  msdag_place_fail_valist (place, error, code, format, arguments);
  va_end (arguments);
  return FALSE;
}
