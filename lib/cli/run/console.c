/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints reports, warnings and the progress bar. */
#include "cli/run/console.h"

#include "base/error.h"
#include "cli/print-json.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#define BAR_LENGTH 24

void
msdag_console_init (MsdagConsole *console, FILE *reports, gboolean quiet)
{
  console->reports = reports;
  console->has_bar = !quiet && isatty (STDERR_FILENO);
  console->start = g_get_monotonic_time ();
}

static void
erase_bar (MsdagConsole *console)
{
  if (console->bar_is_shown)
    fputs ("\r\033[K", stderr);
  console->bar_is_shown = FALSE;
}

/* With 15 digits if they are exact, so that 0.1 is not 0.10000000000000001. */
static void
append_number (GString *line, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.15g", number), NULL) != number)
    g_ascii_dtostr (text, sizeof text, number);
  g_string_append (line, isfinite (number) ? text : "null");
}

static void append_value (GString *line, const GValue *value);

static void
append_fields (GString *line, const GstStructure *fields)
{
  g_string_append_c (line, '{');
  for (int i = 0; i < gst_structure_n_fields (fields); i++) {
    const char *name = gst_structure_nth_field_name (fields, i);

    msdag_print_json_string (g_string_append (line, i ? "," : ""), name);
    append_value (g_string_append_c (line, ':'), gst_structure_get_value (fields, name));
  }
  g_string_append_c (line, '}');
}

static void
append_value (GString *line, const GValue *value)
{
  if (GST_VALUE_HOLDS_ARRAY (value)) {
    g_string_append_c (line, '[');
    for (guint i = 0; i < gst_value_array_get_size (value); i++)
      append_value (g_string_append (line, i ? "," : ""), gst_value_array_get_value (value, i));
    g_string_append_c (line, ']');
  } else if (GST_VALUE_HOLDS_STRUCTURE (value)) {
    append_fields (line, gst_value_get_structure (value));
  } else if (G_VALUE_HOLDS_STRING (value)) {
    msdag_print_json_string (line, g_value_get_string (value));
  } else if (G_VALUE_HOLDS_INT (value)) {
    append_number (line, g_value_get_int (value));
  } else {
    append_number (line, G_VALUE_HOLDS_DOUBLE (value) ? g_value_get_double (value) : NAN);
  }
}

/* Running time counts from the start of the input, whatever the file's first timestamp is. */
static char *
format_report (const GstStructure *fields)
{
  guint64 time = GST_CLOCK_TIME_NONE, skipped = 0;
  GString *line = g_string_new ("{\"name\":");

  gst_structure_get_uint64 (fields, "running-time", &time);
  gst_structure_get_uint64 (fields, "skipped", &skipped);
  msdag_print_json_string (line, gst_structure_get_string (fields, "name"));
  append_number (g_string_append (line, ",\"time\":"),
      GST_CLOCK_TIME_IS_VALID (time) ? (double) time / GST_SECOND : NAN);
  append_value (g_string_append (line, ",\"value\":"), gst_structure_get_value (fields, "value"));
  if (skipped > 0)
    append_number (g_string_append (line, ",\"skipped\":"), (double) skipped);
  return g_string_free (g_string_append (line, "}\n"), FALSE);
}

gboolean
msdag_console_report (MsdagConsole *console, const GstStructure *fields, GError **error)
{
  g_autofree char *line = format_report (fields);
  /* A write to a pipe may wait for long, and must not hold up the bar meanwhile. */
  g_autoptr (GMutexLocker) locker = console->has_bar && isatty (fileno (console->reports))
      ? g_mutex_locker_new (&console->lock)
      : NULL;

  if (locker)
    erase_bar (console);
  if (fputs (line, console->reports) != EOF && fflush (console->reports) == 0)
    return TRUE;
  g_set_error (
      error, MSDAG_ERROR, MSDAG_ERROR_FILE, "Cannot write the reports: %s", g_strerror (errno));
  return FALSE;
}

void
msdag_console_warn (MsdagConsole *console, const char *text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&console->lock);

  erase_bar (console);
  fprintf (stderr, "%s\n", text);
}

static void
append_time (GString *line, double seconds)
{
  g_string_append_printf (line, "%d:%02d", (int) (seconds / 60), (int) fmod (seconds, 60));
}

static void
append_bar (GString *line, double done, double elapsed)
{
  g_string_append_c (line, '[');
  for (int i = 0; i < BAR_LENGTH; i++)
    g_string_append_c (line, i < done * BAR_LENGTH ? '#' : '.');
  g_string_append_printf (line, "] %3d%%  ", (int) (100 * done));
  if (done > 0) {
    append_time (line, elapsed * (1 - done) / done);
    g_string_append (line, " left  ");
  }
}

void
msdag_console_show_progress (MsdagConsole *console, GstPad *pad)
{
  const double elapsed = (double) (g_get_monotonic_time () - console->start) / G_USEC_PER_SEC;
  g_autoptr (GString) line = g_string_new (NULL);
  GstFormat format = GST_FORMAT_TIME;
  gint64 position = 0, length = 0;

  if (!console->has_bar)
    return;
  if (!gst_pad_query_position (pad, format, &position)) {
    format = GST_FORMAT_BYTES;
    gst_pad_query_position (pad, format, &position);
  }
  position = MAX (position, 0);
  if (gst_pad_query_duration (pad, format, &length) && length > 0)
    append_bar (line, MIN (1, (double) position / (double) length), elapsed);
  if (format == GST_FORMAT_TIME) {
    append_time (line, (double) position / GST_SECOND);
    g_string_append_printf (line, " read, %.1fx", (double) position / GST_SECOND / elapsed);
  } else {
    g_string_append_printf (line, "%.1f MB read", (double) position / 1e6);
  }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&console->lock);
  fprintf (stderr, "\r%s\033[K", line->str);
  console->bar_is_shown = TRUE;
}

void
msdag_console_hide_progress (MsdagConsole *console)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&console->lock);

  erase_bar (console);
}
