/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws a Gantt chart: a row for each stream, and a bar for each task in its layer's colour. */
#include "cli/gantt.h"

#include "cli/print.h"

#include <math.h>

enum {
  WIDTH = 800,
  LEFT = 96,
  RIGHT = 28,
  TOP = 40,
  BOTTOM = 30,
  ROW = 30,
  BAR = 22,
  LETTER = 7, /* a character's width, about */
};

/* 1, 2 or 5 times a power of ten, for at most ten steps. */
static double
choose_step (double span)
{
  double step = pow (10, floor (log10 (span)) - 1);

  return step * (span <= 10 * step ? 1 : span <= 20 * step ? 2 : span <= 50 * step ? 5 : 10);
}

static double
locate (double time, double span)
{
  return LEFT + time / span * (WIDTH - LEFT - RIGHT);
}

static void
draw_axes (GString *out, guint n_streams, double span, const char *lane)
{
  guint bottom = TOP + n_streams * ROW;
  double step = choose_step (span);

  for (int i = 0; i <= 10 && i * step <= span; i++) {
    double x = locate (i * step, span);

    g_string_append_printf (out,
        "<path d=\"M%.1f %dV%u\" stroke=\"#ddd\"/><text x=\"%.1f\" y=\"%u\">%g</text>\n", x, TOP,
        bottom + 4, x, bottom + 18, i * step);
  }
  for (guint stream = 0; stream < n_streams; stream++)
    g_string_append_printf (out, "<text x=\"%d\" y=\"%u\" text-anchor=\"end\">%s %u</text>\n",
        LEFT - 8, TOP + stream * ROW + ROW / 2 + 4, lane, stream);
}

static void
draw_task (GString *out, const char *name, const MsdagPlacement *place, double span)
{
  double x = locate (place->start, span), width = locate (place->end, span) - x;
  guint middle = TOP + place->stream * ROW + ROW / 2;
  g_autoptr (GString) label = g_string_new (NULL);

  msdag_print_xml (label, name);
  g_string_append_printf (out,
      "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"%s\" stroke=\"#555\" "
      "stroke-width=\"0.6\"><title>%s: %.12g to %.12g, layer %u</title></rect>\n",
      x, middle - BAR / 2, width, BAR, msdag_print_colour (place->layer), label->str, place->start,
      place->end, place->layer);
  if (g_utf8_strlen (name, -1) * LETTER + 2 <= width)
    g_string_append_printf (
        out, "<text x=\"%.1f\" y=\"%u\">%s</text>\n", x + width / 2, middle + 4, label->str);
}

void
msdag_gantt_draw (GString *out, const MsdagTaskGraph *graph, const MsdagSchedule *schedule,
    const char *title, const char *lane)
{
  guint height = TOP + schedule->n_streams * ROW + BOTTOM;
  double span = schedule->makespan > 0 ? schedule->makespan : 1;

  g_string_append_printf (out,
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\" "
      "font-family=\"sans-serif\" font-size=\"12\" text-anchor=\"middle\">\n"
      "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
      "<text x=\"%d\" y=\"24\" font-size=\"14\" text-anchor=\"start\">",
      WIDTH, height, WIDTH, height, LEFT);
  msdag_print_xml (out, title);
  g_string_append (out, "</text>\n");

  draw_axes (out, schedule->n_streams, span, lane);
  for (guint task = 0; task < schedule->n_tasks; task++)
    draw_task (out, msdag_task_graph_get_name (graph, task), &schedule->tasks[task], span);
  g_string_append (out, "</svg>\n");
}
