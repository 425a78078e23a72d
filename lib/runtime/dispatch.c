/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts a schedule on the device: its bundles go on streams, ordered by events. */
#include "runtime/compute-private.h"

#include "codegen/generate.h"

static void
select_header (MsdagCompute *lane, guint index)
{
  lane->header = lane->headers.device + index * lane->headers.layout.stride;
}

static guint
count_roots (const MsdagBundle *bundle)
{
  guint roots = 0;

  for (guint i = 0; i < bundle->tasks->len; i++)
    roots += g_array_index (bundle->tasks, MsdagBundledTask, i).after->len == 0;
  return roots;
}

/* With `fork`, node 0 launches it before all the others. `edges` gets the memory. */
static MsdagLaunchNode *
list_nodes (
    const MsdagCompute *lane, const MsdagBundle *bundle, MsdagFunction *fork, GPtrArray *edges)
{
  const guint forks = fork != NULL;
  MsdagLaunchNode *nodes = g_new0 (MsdagLaunchNode, forks + bundle->tasks->len);

  nodes[0].launch = (MsdagLaunch){ fork, "fork", { 1, 1, 1 }, { 1, 1, 1 },
    .arguments = (gpointer *) lane->arguments };
  for (guint i = 0; i < bundle->tasks->len; i++) {
    const MsdagBundledTask *task = &g_array_index (bundle->tasks, MsdagBundledTask, i);
    guint *after = g_new0 (guint, task->after->len + 1);

    for (guint k = 0; k < task->after->len; k++)
      after[k] = forks + g_array_index (task->after, guint, k);
    nodes[forks + i] =
        (MsdagLaunchNode){ lane->steps[task->task].launch, after, MAX (task->after->len, forks) };
    g_ptr_array_add (edges, after);
  }
  return nodes;
}

static gboolean
build_graphs (
    MsdagCompute *lane, const MsdagBundle *bundle, MsdagBundleLaunch *launch, GError **error)
{
  g_autoptr (GPtrArray) edges = g_ptr_array_new_with_free_func (g_free);
  MsdagFunction *fork = NULL;

  if (count_roots (bundle) > 1 &&
      (fork = msdag_module_get_function (lane->module, MSDAG_FORK_KERNEL, error)) == NULL)
    return FALSE;

  g_autofree MsdagLaunchNode *nodes = list_nodes (lane, bundle, fork, edges);
  launch->graphs = g_new0 (MsdagLaunchGraph *, lane->headers.count);
  for (guint i = 0; i < lane->headers.count; i++) {
    select_header (lane, i);
    launch->graphs[i] =
        msdag_launch_graph_new (lane->device, nodes, (fork != NULL) + bundle->tasks->len, error);
    if (launch->graphs[i] == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean
build_streams (MsdagCompute *lane, GError **error)
{
  for (guint i = 0; i < lane->n_streams && lane->n_streams > 1; i++) {
    g_autofree char *name = g_strdup_printf ("compute %u", i);
    if ((i > 0 && (lane->streams[i] = msdag_stream_new (lane->device, name, error)) == NULL) ||
        (lane->borders[i] = msdag_event_new (lane->device, FALSE, error)) == NULL)
      return FALSE;
  }
  return TRUE;
}

gboolean
msdag_compute_prepare_dispatch (MsdagCompute *lane, gboolean as_graphs, GError **error)
{
  lane->bundles = msdag_bundles_new (lane->plan, as_graphs);
  lane->launches = g_new0 (MsdagBundleLaunch, lane->bundles->len);
  for (guint i = 0; i < lane->bundles->len; i++) {
    const MsdagBundle *bundle = g_ptr_array_index (lane->bundles, i);
    MsdagBundleLaunch *launch = &lane->launches[i];

    lane->n_streams = MAX (lane->n_streams, bundle->stream + 1);
    if (bundle->signals &&
        (launch->finished = msdag_event_new (lane->device, FALSE, error)) == NULL)
      return FALSE;
    /* One kernel starts sooner by itself. */
    if (bundle->tasks->len > 1 && !build_graphs (lane, bundle, launch, error))
      return FALSE;
  }
  return build_streams (lane, error);
}

static gboolean
run_step (MsdagCompute *lane, guint task, MsdagStream *stream, GError **error)
{
  MsdagKernelLaunch *step = &lane->steps[task];
  const MsdagStage *stage = step->stage;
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
run_bundle (MsdagCompute *lane, guint index, guint header, GError **error)
{
  const MsdagBundle *bundle = g_ptr_array_index (lane->bundles, index);
  const MsdagBundleLaunch *launch = &lane->launches[index];
  MsdagStream *stream = lane->streams[bundle->stream];

  for (guint k = 0; k < bundle->waits->len; k++)
    if (!msdag_stream_wait (
            stream, lane->launches[g_array_index (bundle->waits, guint, k)].finished, error))
      return FALSE;

  const gboolean queued = launch->graphs != NULL
      ? msdag_stream_launch_graph (stream, launch->graphs[header], error)
      : run_step (lane, g_array_index (bundle->tasks, MsdagBundledTask, 0).task, stream, error);
  return queued && (!bundle->signals || msdag_stream_record (stream, launch->finished, error));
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
  const guint header = msdag_headers_find (&lane->headers, work);
  MsdagStream **streams = lane->streams;
  gboolean ok = lane->n_streams == 1 || msdag_stream_record (streams[0], lane->borders[0], error);

  select_header (lane, header);
  for (guint i = 1; ok && i < lane->n_streams; i++)
    ok = msdag_stream_wait (streams[i], lane->borders[0], error);
  for (guint i = 0; ok && i < lane->bundles->len; i++)
    ok = run_bundle (lane, i, header, error);
  for (guint i = 1; ok && i < lane->n_streams; i++)
    ok = msdag_stream_record (streams[i], lane->borders[i], error) &&
        msdag_stream_wait (streams[0], lane->borders[i], error);
  return ok;
}

int
msdag_compute_get_rows (const MsdagCompute *lane, const MsdagStage *stage, guint bands_done)
{
  return msdag_headers_get_rows (&lane->headers, stage, bands_done);
}
