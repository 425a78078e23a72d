/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* msdag simulate: schedules a task graph with the element's own schedulers. */
#include "cli/command.h"
#include "cli/gantt.h"
#include "cli/print-json.h"
#include "cli/print.h"
#include "schedule/read.h"

enum {
  FORMAT_TEXT,
  FORMAT_JSON,
  FORMAT_SVG,
};

static const char *const format_names[] = { "text", "json", "svg", NULL };

static const MsdagUsage usage = {
  "FILE",
  "Schedules a task graph, in JSON or in the Standard Task Graph format.",
  "msdag and serial take each task's largest cost and ignore transfers. heft heeds transfers, and\n"
  "takes the file's processors; with another number of --streams it takes that many equal ones.\n\n"
  "Example:\n"
  "  msdag simulate ten-tasks.json --scheduler heft --format svg > heft.svg",
};

typedef struct {
  const MsdagTaskGraph *graph;
  const MsdagSchedule *schedule;
  MsdagScheduler scheduler;
  guint max_streams;
} Simulation;

static void
print_headline (GString *out, const Simulation *simulation)
{
  guint n_processors = msdag_task_graph_count_processors (simulation->graph);

  g_string_append_printf (out, "%s: makespan %.12g; ", msdag_scheduler_names[simulation->scheduler],
      simulation->schedule->makespan);
  msdag_print_count (out, simulation->schedule->n_tasks, "task");
  msdag_print_totals (g_string_append (out, ", "), simulation->schedule);
  if (simulation->scheduler == MSDAG_SCHEDULER_HEFT && n_processors > 0 &&
      simulation->max_streams > 0 && simulation->max_streams != n_processors)
    g_string_append (out, "; equal processors, largest costs");
}

static void
print_text (GString *out, const Simulation *simulation)
{
  const MsdagSchedule *schedule = simulation->schedule;
  g_autoptr (GString) rows = g_string_new ("task\tlayer\tbranch\tstream\tstart\tend\twaits for\n");

  for (guint turn = 0; turn < schedule->n_tasks; turn++) {
    const MsdagPlacement *place = &schedule->tasks[schedule->order[turn]];

    msdag_print_text (rows, msdag_task_graph_get_name (simulation->graph, schedule->order[turn]));
    g_string_append_printf (rows, "\t%u\t%u\t%u\t%.12g\t%.12g\t", place->layer, place->branch,
        place->stream, place->start, place->end);
    for (guint i = 0; i < place->n_waits; i++)
      msdag_print_text (g_string_append (rows, i ? ", " : ""),
          msdag_task_graph_get_name (simulation->graph, place->waits[i]));
    g_string_append_c (rows, '\n');
  }
  print_headline (out, simulation);
  msdag_print_table (g_string_append (out, "\n\n"), rows->str);
}

static void
print_json (GString *out, const Simulation *simulation)
{
  const MsdagSchedule *schedule = simulation->schedule;
  g_autoptr (JsonBuilder) json = json_builder_new ();

  msdag_json_begin_object (json, NULL);
  msdag_json_add_number (json, "makespan", schedule->makespan);
  msdag_json_add_number (json, "streams", schedule->n_streams);
  msdag_json_begin_array (json, "tasks");
  for (guint task = 0; task < schedule->n_tasks; task++) {
    msdag_json_begin_object (json, NULL);
    msdag_json_add_string (json, "name", msdag_task_graph_get_name (simulation->graph, task));
    msdag_json_add_placement (json, &schedule->tasks[task]);
    json_builder_end_object (json);
  }
  msdag_print_json (out, json_builder_end_object (json_builder_end_array (json)));
}

static void
print_svg (GString *out, const Simulation *simulation)
{
  g_autoptr (GString) title = g_string_new (NULL);

  print_headline (title, simulation);
  msdag_gantt_draw (out, simulation->graph, simulation->schedule, title->str,
      simulation->scheduler == MSDAG_SCHEDULER_HEFT ? "processor" : "stream");
}

int
msdag_command_simulate (int argc, char **argv)
{
  g_autofree char *path = NULL, *scheduler_name = NULL, *stream_count = NULL, *format_name = NULL;
  const GOptionEntry entries[] = {
    { "scheduler", 's', 0, G_OPTION_ARG_STRING, &scheduler_name,
        "msdag (the default), heft or serial", "NAME" },
    { "streams", 0, 0, G_OPTION_ARG_STRING, &stream_count,
        "Most streams; by default as many as can be used", "K" },
    { "format", 'f', 0, G_OPTION_ARG_STRING, &format_name, "text (the default), json or svg",
        "FORMAT" },
    { NULL },
  };
  g_autoptr (GError) error = NULL;
  guint scheduler = MSDAG_SCHEDULER_MSDAG, format = FORMAT_TEXT;
  guint64 streams = 0;

  if (!msdag_command_parse (&usage, entries, argc, argv, &path, &error) ||
      !msdag_option_choose (
          "scheduler", scheduler_name, msdag_scheduler_names, &scheduler, &error) ||
      !msdag_option_count ("streams", stream_count, G_MAXINT, &streams, &error) ||
      !msdag_option_choose ("format", format_name, format_names, &format, &error))
    return msdag_command_fail (error);

  g_autoptr (MsdagTaskGraph) graph = msdag_task_graph_load (path, &error);
  if (!graph)
    return msdag_command_fail (error);

  g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (graph, scheduler, streams);
  g_autoptr (GString) out = g_string_new (NULL);
  Simulation simulation = { graph, schedule, scheduler, streams };

  if (format == FORMAT_JSON)
    print_json (out, &simulation);
  else if (format == FORMAT_SVG)
    print_svg (out, &simulation);
  else
    print_text (out, &simulation);
  return msdag_command_print (out->str);
}
