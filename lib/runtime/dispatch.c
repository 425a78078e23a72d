/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts a schedule on the device: as one launch graph, or kernel by kernel on streams and events. */
#include "runtime/compute-private.h"

#include "codegen/generate.h"

static void
select_header (MsdagCompute *lane, guint index)
{
  lane->header = lane->headers.device + index * lane->headers.layout.stride;
}

/* Each stream's first task is a root, unless it waits. */
static guint
count_roots (const MsdagSchedule *schedule)
{
  gboolean begun[MSDAG_MAX_STREAMS] = { FALSE };
  guint roots = 0;

  for (guint i = 0; i < schedule->n_tasks; i++) {
    const MsdagPlacement *place = &schedule->tasks[schedule->order[i]];
    roots += !begun[place->stream] && place->n_waits == 0;
    begun[place->stream] = TRUE;
  }
  return roots;
}

/* A graph's edges are the schedule: each stream's order, and the waits. With `forks`, node 0 comes
 * before them all. `edges` gets the memory. */
static void
list_nodes (const MsdagCompute *lane, guint forks, MsdagLaunchNode *nodes, GPtrArray *edges)
{
  const MsdagSchedule *schedule = lane->plan->schedule;
  g_autofree guint *node_of = g_new (guint, schedule->n_tasks);
  const guint *newest[MSDAG_MAX_STREAMS] = { NULL };

  for (guint i = 0; i < schedule->n_tasks; i++) {
    guint task = schedule->order[i], n_after = 0;
    const MsdagPlacement *place = &schedule->tasks[task];
    guint *after = g_new (guint, place->n_waits + 1);

    if (newest[place->stream] != NULL)
      after[n_after++] = *newest[place->stream];
    for (guint k = 0; k < place->n_waits; k++)
      after[n_after++] = node_of[place->waits[k]];
    if (n_after == 0 && forks)
      after[n_after++] = 0;
    node_of[task] = forks + i;
    newest[place->stream] = &node_of[task];
    nodes[forks + i] = (MsdagLaunchNode){ lane->steps[task].launch, after, n_after };
    g_ptr_array_add (edges, after);
  }
}

gboolean
msdag_compute_build_graphs (MsdagCompute *lane, GError **error)
{
  const MsdagSchedule *schedule = lane->plan->schedule;
  guint forks = count_roots (schedule) > 1, n_nodes = forks + schedule->n_tasks;
  g_autofree MsdagLaunchNode *nodes = g_new0 (MsdagLaunchNode, n_nodes);
  g_autoptr (GPtrArray) edges = g_ptr_array_new_with_free_func (g_free);

  if (forks) {
    MsdagFunction *function = msdag_module_get_function (lane->module, MSDAG_FORK_KERNEL, error);
    if (function == NULL)
      return FALSE;
    nodes[0].launch =
        (MsdagLaunch){ function, "fork", { 1, 1, 1 }, { 1, 1, 1 }, .arguments = lane->arguments };
  }
  list_nodes (lane, forks, nodes, edges);

  lane->graphs = g_new0 (MsdagLaunchGraph *, lane->headers.count);
  for (guint i = 0; i < lane->headers.count; i++) {
    select_header (lane, i);
    lane->graphs[i] = msdag_launch_graph_new (lane->device, nodes, n_nodes, error);
    if (lane->graphs[i] == NULL)
      return FALSE;
  }
  return TRUE;
}

gboolean
msdag_compute_build_streams (MsdagCompute *lane, GError **error)
{
  const MsdagSchedule *schedule = lane->plan->schedule;
  MsdagDevice *device = lane->device;

  lane->n_streams = MAX (schedule->n_streams, 1);
  for (guint i = 0; i < lane->n_streams; i++) {
    g_autofree char *name = g_strdup_printf ("compute %u", i);
    if ((i > 0 && (lane->streams[i] = msdag_stream_new (device, name, error)) == NULL) ||
        (lane->borders[i] = msdag_event_new (device, FALSE, error)) == NULL)
      return FALSE;
  }
  for (guint i = 0; i < schedule->n_tasks; i++)
    if (schedule->tasks[i].signals &&
        (lane->steps[i].finished = msdag_event_new (device, FALSE, error)) == NULL)
      return FALSE;
  return TRUE;
}

static gboolean
run_step (MsdagCompute *lane, guint task, GError **error)
{
  MsdagKernelLaunch *step = &lane->steps[task];
  const MsdagStage *stage = step->stage;
  MsdagStream *stream = lane->streams[lane->plan->schedule->tasks[task].stream];
  MsdagHeaderSpan span = msdag_headers_get_span (&lane->headers, task);

  if (span.count == 0 || span.row_begin == span.row_end)
    return TRUE;
  if (stage->kind != MSDAG_STAGE_OPAQUE)
    return msdag_stream_launch (stream, &step->launch, error);

  for (guint k = 0; k < stage->n_reads; k++)
    step->numbers[k] = msdag_headers_get_number (&lane->headers, stage->reads[k]->source);
  MsdagOpaqueRun run = { stream, span.count, step->arrays[stage->n_reads], step->arrays,
    step->numbers };
  return stage->as.opaque.calls->run (step->opaque, &run, error);
}

static gboolean
run_task (MsdagCompute *lane, guint task, GError **error)
{
  const MsdagPlacement *place = &lane->plan->schedule->tasks[task];
  MsdagStream *stream = lane->streams[place->stream];

  for (guint k = 0; k < place->n_waits; k++)
    if (!msdag_stream_wait (stream, lane->steps[place->waits[k]].finished, error))
      return FALSE;
  return run_step (lane, task, error) &&
      (!place->signals || msdag_stream_record (stream, lane->steps[task].finished, error));
}

static gboolean
run_on_streams (MsdagCompute *lane, GError **error)
{
  const MsdagSchedule *schedule = lane->plan->schedule;
  MsdagStream **streams = lane->streams;
  gboolean ok = lane->n_streams == 1 || msdag_stream_record (streams[0], lane->borders[0], error);

  for (guint i = 1; ok && i < lane->n_streams; i++)
    ok = msdag_stream_wait (streams[i], lane->borders[0], error);
  for (guint i = 0; ok && i < schedule->n_tasks; i++)
    ok = run_task (lane, schedule->order[i], error);
  for (guint i = 1; ok && i < lane->n_streams; i++)
    ok = msdag_stream_record (streams[i], lane->borders[i], error) &&
        msdag_stream_wait (streams[0], lane->borders[i], error);
  return ok;
}

gboolean
msdag_compute_send_header (
    MsdagCompute *lane, const MsdagWork *work, MsdagStream *stream, GError **error)
{
  return msdag_headers_send (&lane->headers, work, stream, error);
}

gboolean
msdag_compute_run (MsdagCompute *lane, const MsdagWork *work, GError **error)
{
  guint index = msdag_headers_find (&lane->headers, work);

  if (lane->graphs != NULL)
    return msdag_stream_launch_graph (lane->streams[0], lane->graphs[index], error);
  select_header (lane, index);
  return run_on_streams (lane, error);
}

int
msdag_compute_get_rows (const MsdagCompute *lane, const MsdagStage *stage, guint bands_done)
{
  return msdag_headers_get_rows (&lane->headers, stage, bands_done);
}
