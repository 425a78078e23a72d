/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks a task graph's reader, and refuses cycles. */
#include "schedule/read.h"

#include "base/error.h"
#include "base/text.h"
#include "schedule/reader.h"

#include <string.h>

#define MAX_FILE_SIZE (256 << 20)
#define MAX_SHOWN_CYCLE 12

gboolean
msdag_task_reader_fail (MsdagTaskReader *reader, guint line, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (
      reader->error, MSDAG_ERROR, MSDAG_ERROR_GRAPH, "%s:%u: %s", reader->name, line, cause);
  return FALSE;
}

void
msdag_task_reader_add_edge (
    MsdagTaskReader *reader, guint line, guint from, guint to, double transfer)
{
  msdag_task_graph_add_edge (reader->graph, from, to, transfer);
  g_array_append_val (reader->edge_lines, line);
}

/* The likeliest mistake on a cycle: its last edge that points back to an earlier task. */
static guint
find_closing_edge (const MsdagTaskGraph *graph, const guint *next)
{
  guint n_edges, closing = 0;
  const MsdagEdge *edges = msdag_task_graph_get_edges (graph, &n_edges);

  for (guint i = 0; i < n_edges; i++)
    if (next[edges[i].from] == edges[i].to && edges[i].to <= edges[i].from)
      closing = i;
  return closing;
}

static gboolean
refuse_cycles (MsdagTaskReader *reader)
{
  const MsdagTaskGraph *graph = reader->graph;
  g_autoptr (GArray) cycle = msdag_task_graph_find_cycle (graph);

  if (!cycle)
    return TRUE;

  guint n_tasks = msdag_task_graph_count_tasks (graph), n_edges;
  g_autofree guint *next = g_new (guint, n_tasks);
  for (guint task = 0; task < n_tasks; task++)
    next[task] = MSDAG_NONE;
  for (guint i = 0; i < cycle->len; i++)
    next[g_array_index (cycle, guint, i)] = g_array_index (cycle, guint, (i + 1) % cycle->len);

  guint closing = find_closing_edge (graph, next);
  guint first = msdag_task_graph_get_edges (graph, &n_edges)[closing].to;
  g_autoptr (GString) path = g_string_new (NULL);
  for (guint i = 0, task = first; i < cycle->len; i++, task = next[task])
    if (i < MAX_SHOWN_CYCLE || i == cycle->len - 1)
      g_string_append_printf (path, "%s%s -> ", i > MAX_SHOWN_CYCLE ? "... -> " : "",
          msdag_task_graph_get_name (graph, task));

  return msdag_task_reader_fail (reader, g_array_index (reader->edge_lines, guint, closing),
      "the tasks form a cycle: %s%s", path->str, msdag_task_graph_get_name (graph, first));
}

static MsdagTaskGraph *
read_text (const char *name, const char *text, GError **error)
{
  g_autoptr (MsdagTaskGraph) graph = msdag_task_graph_new ();
  g_autoptr (GArray) edge_lines = g_array_new (FALSE, FALSE, sizeof (guint));
  MsdagTaskReader reader = { name, graph, edge_lines, error };
  char first = text[strspn (text, " \t\n")];
  gboolean is_json = first == '{' || first == '[' || g_str_has_suffix (name, ".json");

  if (!(is_json ? msdag_task_reader_read_json : msdag_task_reader_read_stg) (&reader, text) ||
      !refuse_cycles (&reader))
    return NULL;
  return g_steal_pointer (&graph);
}

MsdagTaskGraph *
msdag_task_graph_parse (const char *name, const void *bytes, gsize size, GError **error)
{
  g_autofree char *text = msdag_text_decode (bytes, size, error);

  if (!text)
    g_prefix_error (error, "%s: ", name);
  return text ? read_text (name, text, error) : NULL;
}

MsdagTaskGraph *
msdag_task_graph_load (const char *path, GError **error)
{
  g_autofree char *text = msdag_text_load (path, MAX_FILE_SIZE, error);

  return text ? read_text (path, text, error) : NULL;
}
