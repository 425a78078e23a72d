/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Draws a few batches of a timeline: a row for each lane, a bar for each piece of work. */
#include "device/timeline.h"

#include <math.h>

#define WIDTH 1000
#define LEFT 110
#define PLOT 800
#define TOP 62
#define ROW 32
#define BAR 24
#define LETTER_WIDTH 6.4

#define FEW_BARS 40
#define MAX_BARS 300
#define REPEATS 8

typedef struct {
  const MsdagTimeline *timeline;
  gint64 start, end;
  GString *svg;
} Picture;

static const char *const colours[MSDAG_WORK_KINDS] = { "#d9c7ee", "#9ecbf2", "#f7c77e", "#f5a9a0",
  "#a5dba6", "#9fe0dc", "#d4d4d4" };

/* For each interval, how long all lanes had been idle before it. */
static gint64 *
measure_pauses (const MsdagTimeline *timeline)
{
  gint64 *pauses = g_new (gint64, timeline->n_intervals);
  gint64 reached = timeline->intervals[0].start;

  for (guint i = 0; i < timeline->n_intervals; i++) {
    pauses[i] = MAX (timeline->intervals[i].start - reached, 0);
    reached = MAX (reached, timeline->intervals[i].end);
  }
  return pauses;
}

/* Starts after the longest pause near the middle, and ends after a few rounds of the same work. A
 * live stream is mostly pause, and there it ends with the one burst. */
static void
choose_stretch (Picture *picture)
{
  const MsdagInterval *all = picture->timeline->intervals;
  const guint count = picture->timeline->n_intervals;
  gint64 *pauses = measure_pauses (picture->timeline);
  guint first = count > FEW_BARS ? count / 2 : 0, repeats = 0;

  for (guint i = first; first > 0 && i < MIN (count * 3 / 4, count / 2 + MAX_BARS); i++)
    if (pauses[i] > pauses[first])
      first = i;
  picture->start = all[first].start;
  picture->end = all[first].end + 1;
  for (guint i = first + 1; i < MIN (count, first + MAX_BARS); i++) {
    const gboolean again = all[i].label == all[first].label && all[i].lane == all[first].lane;
    if (first > 0 && again &&
        (++repeats == REPEATS ||
            (pauses[i] > 4 * (picture->end - picture->start) && pauses[i] > pauses[first] / 4)))
      break;
    picture->end = MAX (picture->end, all[i].end);
  }
  g_free (pauses);
}

/* Escapes the arguments. Numbers are integers, or text already: %f would follow the locale. */
G_GNUC_PRINTF (2, 3)
static void
draw (Picture *picture, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_markup_vprintf_escaped (format, arguments);
  va_end (arguments);
  g_string_append (picture->svg, text);
}

static char *
format_time (gint64 nanoseconds)
{
  static const char *const units[] = { "µs", "ms", "s" };
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  double value = (double) nanoseconds / 1000;
  guint unit = 0;

  for (; value >= 1000 && unit + 1 < G_N_ELEMENTS (units); unit++)
    value /= 1000;
  g_ascii_formatd (number, sizeof number, value < 999 ? "%.3g" : "%.0f", value);
  return g_strdup_printf ("%s %s", number, units[unit]);
}

static int
place (const Picture *picture, gint64 time)
{
  const gint64 offset = CLAMP (time, picture->start, picture->end) - picture->start;
  return LEFT + (int) lround ((double) offset * PLOT / (double) (picture->end - picture->start));
}

static gint64
measure_visible (const Picture *picture, const MsdagInterval *interval)
{
  return MIN (interval->end, picture->end) - MAX (interval->start, picture->start);
}

static char *
shorten (const char *text, int width)
{
  const glong max_letters = (glong) (width / LETTER_WIDTH);

  if (g_utf8_strlen (text, -1) <= max_letters)
    return g_strdup (text);
  g_autofree char *start = g_utf8_substring (text, 0, MAX (max_letters - 1, 0));
  return max_letters < 4 ? g_strdup ("") : g_strconcat (start, "…", NULL);
}

static void
draw_bar (Picture *picture, const MsdagInterval *interval, int y)
{
  const int x = place (picture, interval->start),
            width = MAX (place (picture, interval->end) - x, 1);
  g_autofree char *duration = format_time (interval->end - interval->start);
  g_autofree char *label = shorten (interval->label, width - 4);

  draw (picture,
      "<rect x='%d' y='%d' width='%d' height='%d' fill='%s' stroke='#444' stroke-width='0.5'>"
      "<title>%s, %s</title></rect>\n",
      x, y, width, BAR, colours[interval->work], interval->label, duration);
  if (*label)
    draw (picture, "<text x='%d' y='%d' text-anchor='middle' font-size='11'>%s</text>\n",
        x + width / 2, y + 16, label);
}

static void
draw_lane (Picture *picture, guint lane, int y)
{
  const MsdagTimeline *timeline = picture->timeline;
  g_autofree char *name = shorten (timeline->lanes[lane], LEFT - 16);
  gint64 busy = 0;

  for (guint i = 0; i < timeline->n_intervals; i++) {
    const MsdagInterval *interval = &timeline->intervals[i];
    if (interval->lane == lane && measure_visible (picture, interval) >= 0) {
      busy += measure_visible (picture, interval);
      draw_bar (picture, interval, y);
    }
  }
  draw (picture, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LEFT - 8, y + 16, name);
  draw (picture, "<text x='%d' y='%d' fill='#555'>%d%% busy</text>\n", LEFT + PLOT + 8, y + 16,
      (int) lround (100.0 * (double) busy / (double) (picture->end - picture->start)));
}

static void
draw_axis (Picture *picture, int bottom)
{
  const gint64 length = picture->end - picture->start;
  gint64 step = 1;

  for (int i = 0; length / step > 10; i++)
    step = i % 3 == 1 ? step / 2 * 5 : step * 2;
  for (gint64 time = 0; time <= length; time += step) {
    const int x = place (picture, picture->start + time);
    g_autofree char *label = format_time (time);
    draw (picture, "<path d='M%d %dV%d' stroke='#ddd'/>\n", x, TOP - 6, bottom);
    draw (picture, "<text x='%d' y='%d' text-anchor='middle' fill='#555'>%s</text>\n", x,
        bottom + 16, time ? label : "0");
  }
}

static void
draw_heading (Picture *picture, guint kinds)
{
  g_autofree char *length = format_time (picture->end - picture->start);
  g_autofree char *start = format_time (picture->start);
  int x = LEFT;

  draw (picture, "<text x='%d' y='22' font-size='14'>%s: %s of the run, from %s</text>\n", LEFT,
      picture->timeline->device, length, start);
  for (MsdagWorkKind work = 0; work < MSDAG_WORK_KINDS; work++) {
    if (!(kinds & 1u << work))
      continue;
    draw (picture,
        "<rect x='%d' y='34' width='12' height='12' fill='%s' stroke='#444' stroke-width='0.5'/>"
        "<text x='%d' y='44'>%s</text>\n",
        x, colours[work], x + 17, msdag_work_kind_get_name (work));
    x += 100;
  }
}

/* The lanes in use, in the order that data takes. Sets a bit in `kinds` for each work shown. */
static GArray *
order_lanes (const Picture *picture, guint *kinds)
{
  static const guint ranks[MSDAG_WORK_KINDS] = { 0, 1, 2, 2, 3, 2, 2 };
  const MsdagTimeline *timeline = picture->timeline;
  g_autofree guint *lane_ranks = g_new0 (guint, timeline->n_lanes);
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < timeline->n_intervals; i++) {
    const MsdagInterval *interval = &timeline->intervals[i];
    if (measure_visible (picture, interval) >= 0) {
      *kinds |= 1u << interval->work;
      lane_ranks[interval->lane] = ranks[interval->work] + 1;
    }
  }
  for (guint rank = 1; rank <= 4; rank++)
    for (guint lane = 0; lane < timeline->n_lanes; lane++)
      if (lane_ranks[lane] == rank)
        g_array_append_val (lanes, lane);
  return lanes;
}

GString *
msdag_timeline_to_svg (const MsdagTimeline *timeline)
{
  Picture picture = { timeline, .svg = g_string_new (NULL) };
  guint kinds = 0;

  if (timeline->n_intervals > 0)
    choose_stretch (&picture);
  g_autoptr (GArray) lanes = order_lanes (&picture, &kinds);
  const int bottom = TOP + ROW * (int) lanes->len, height = bottom + 28;
  draw (&picture,
      "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
      "font-family='sans-serif' font-size='12'>\n<rect width='%d' height='%d' fill='white'/>\n",
      WIDTH, height, WIDTH, height, WIDTH, height);
  if (lanes->len == 0) {
    draw (
        &picture, "<text x='%d' y='44'>%s: no work has finished.</text>\n", LEFT, timeline->device);
  } else {
    draw_heading (&picture, kinds);
    draw_axis (&picture, bottom);
  }
  for (guint row = 0; row < lanes->len; row++)
    draw_lane (&picture, g_array_index (lanes, guint, row), TOP + ROW * (int) row);
  return g_string_append (picture.svg, "</svg>\n");
}
