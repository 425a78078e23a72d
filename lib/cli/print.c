/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Safe text, tables and counts. */
#include "cli/print.h"

#include <string.h>

#define MAX_COLUMNS 12
/* A longer cell pushes its own row along, and no other. */
#define MAX_COLUMN_WIDTH 48

void
msdag_print_text (GString *out, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  for (const char *at = valid; *at; at = g_utf8_next_char (at)) {
    gunichar letter = g_utf8_get_char (at);
    gboolean unfit = g_unichar_iscntrl (letter) || letter == 0xfffe || letter == 0xffff;

    g_string_append_unichar (out, unfit ? 0xfffd : letter);
  }
}

void
msdag_print_xml (GString *out, const char *text)
{
  g_autoptr (GString) plain = g_string_new (NULL);

  msdag_print_text (plain, text);

  g_autofree char *escaped = g_markup_escape_text (plain->str, -1);
  g_string_append (out, escaped);
}

void
msdag_print_table (GString *out, const char *rows)
{
  glong widths[MAX_COLUMNS] = { 0 };
  guint column = 0;

  for (const char *cell = rows, *end; (end = strpbrk (cell, "\t\n")); cell = end + 1) {
    glong width = g_utf8_strlen (cell, end - cell);

    widths[column] = CLAMP (width, widths[column], MAX_COLUMN_WIDTH);
    column = *end == '\n' ? 0 : MIN (column + 1, MAX_COLUMNS - 1);
  }

  glong padding = 0;
  for (const char *cell = rows, *end; (end = strpbrk (cell, "\t\n")); cell = end + 1) {
    padding += 2;
    if (end > cell) {
      g_string_append_printf (out, "%*s%.*s", (int) padding, "", (int) (end - cell), cell);
      padding = 0;
    }
    padding += MAX (0, widths[column] - g_utf8_strlen (cell, end - cell));
    column = MIN (column + 1, MAX_COLUMNS - 1);
    if (*end == '\n') {
      g_string_append_c (out, '\n');
      padding = column = 0;
    }
  }
}

void
msdag_print_count (GString *out, guint64 count, const char *noun)
{
  const char *plural = g_str_has_suffix (noun, "ch") ? "es" : "s";

  g_string_append_printf (out, "%" G_GUINT64_FORMAT " %s%s", count, noun, count == 1 ? "" : plural);
}

void
msdag_print_totals (GString *out, const MsdagSchedule *schedule)
{
  guint layers = 0, branches = 0, events = 0;

  for (guint task = 0; task < schedule->n_tasks; task++) {
    layers = MAX (layers, schedule->tasks[task].layer + 1);
    branches = MAX (branches, schedule->tasks[task].branch + 1);
    events += schedule->tasks[task].signals;
  }
  msdag_print_count (out, layers, "layer");
  msdag_print_count (g_string_append (out, ", "), branches, "branch");
  msdag_print_count (g_string_append (out, ", "), schedule->n_streams, "stream");
  msdag_print_count (g_string_append (out, ", "), events, "event");
}

const char *
msdag_print_colour (guint number)
{
  static const char *const colours[] = { "#a6cee3", "#fdc980", "#b2df8a", "#f6b0ae", "#cfbbdb",
    "#f5ee9e", "#a5ded3", "#d9d9d9" };

  return colours[number % G_N_ELEMENTS (colours)];
}
