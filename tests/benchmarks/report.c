/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmark's tables. */
#include "report.h"

#include "measure.h"

#include <math.h>

void
report_init (Report *report)
{
  *report = (Report){ g_string_new (NULL), g_string_new (NULL), g_string_new (NULL) };
}

/* Three significant digits, or a whole number with commas. */
static void
append_number (GString *text, double number)
{
  if (isnan (number)) {
    g_string_append_c (text, '-');
  } else if (number < 999.5) {
    g_string_append_printf (text, "%.3g", number);
  } else {
    gssize start = text->len;
    g_string_append_printf (text, "%.0f", number);
    for (gssize comma = text->len - 3; comma > start; comma -= 3)
      g_string_insert_c (text, comma, ',');
  }
}

static void
append_cell (GString *row, double number, const char *unit)
{
  append_number (g_string_append_c (row, ' '), number);
  g_string_append_printf (row, "%s |", isnan (number) ? "" : unit);
}

void
report_rate (Report *report, const char *job, const char *input, const char *settings,
    const GstStructure *reply, double bus_limit)
{
  GString *row = report->rates;
  double rate = measure_get (reply, "value");
  g_string_append_printf (row, "| %s | %s | %s |", job, input, settings);
  append_cell (row, rate, "");
  append_cell (row, bus_limit, "");
  append_cell (row, rate / bus_limit, "");
  append_cell (row, rate / measure_get (reply, "batch"), "");
  append_cell (row, measure_get (reply, "batch"), "");
  append_cell (row, round (100 * measure_get (reply, "staged") / measure_get (reply, "up")), "%");
  append_cell (row, round (10 * measure_get (reply, "cores")) / 10, "");
  g_string_append_c (row, '\n');
}

void
report_target (Report *report, const char *what, const char *unit, double figure,
    const char *against_what, double against, Bound bound, double target)
{
  static const char *const bounds[] = { "at least", "at most", "within a factor of" };
  GString *row = report->targets;
  double ratio = figure / against;
  gboolean met = bound == AT_LEAST ? ratio >= target
                                   : ratio <= target && (bound == AT_MOST || ratio >= 1 / target);
  (*(isnan (ratio) ? &report->unmeasured : met ? &report->met : &report->missed))++;

  g_string_append_printf (row, "| %s |", what);
  append_cell (row, figure, unit);
  g_string_append_printf (row, " %s |", against_what);
  append_cell (row, against, unit);
  append_cell (row, ratio, "");
  g_string_append_printf (row, " %s %g |", bounds[bound], target);
  g_string_append (row, isnan (ratio) ? " not measured |\n" : met ? " met |\n" : " **missed** |\n");
}

void
report_failure (Report *report, const char *what, const char *why)
{
  g_autofree char *line = g_strdelimit (g_strdup (why), "\n", ' ');
  g_string_append_printf (report->failures, "- %s: %s\n", what, line);
}

static void
print_section (const char *head, GString *body)
{
  if (body->len)
    g_print ("\n%s\n%s", head, body->str);
  g_string_free (body, TRUE);
}

void
report_finish (Report *report, const char *card)
{
  g_autofree char *version = gst_version_string ();
  g_print ("%s, %u cores, %s, msdagbin %s.\n", card ? card : "No GPU", g_get_num_processors (),
      version, MSDAG_VERSION);
  print_section ("| Job | Input | Settings | Buffers a second | Bus limit | Ratio |"
                 " Batches a second | Buffers a batch | Staged | Cores busy |\n"
                 "|---|---|---|--:|--:|--:|--:|--:|--:|--:|",
      report->rates);
  print_section ("| Measure | msdagbin | Against | Its figure | Ratio | Target | |\n"
                 "|---|--:|---|--:|--:|---|---|",
      report->targets);
  print_section ("Failed:\n", report->failures);
  g_print ("\n%u targets met, %u missed, %u not measured.\n", report->met, report->missed,
      report->unmeasured);
}
