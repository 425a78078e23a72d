/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Wraps the CPU back end with queues of its own. They have no threads: work runs only while the
 * host waits or polls, in a random order that the waits allow. Device memory is separate from the
 * host's as on a GPU, and new memory holds junk. */
#include "shuffle.h"

#include "cpu/cpu.h"
#include "device/host.h"

#include <string.h>

#define MAX_PARTS 7
#define MAX_STEPS_AHEAD 8
/* Huge as a float or an index, and neither black nor white as a pixel. */
#define JUNK 0x7b

static const MsdagBackendTable *const real = &msdag_cpu_backend;

typedef struct {
  gpointer cpu, cpu_stream; /* the real back end, and its stream for transforms */
  pthread_mutex_t lock;     /* for all below and for every queue; work runs with it held */
  GRand *random;
  GPtrArray *streams;
} Device;

typedef struct {
  Device *device;
  GQueue steps;
} Stream;

/* One piece of queued work, or a wait. Its stream, events and later waits hold references to it. */
typedef struct Step Step;
struct Step {
  void (*run) (Device *device, const Step *step); /* NULL for a wait */
  MsdagCpuTask task;                              /* only for its arguments */
  Step *awaited;                                  /* or NULL */
  Device *device;
  Stream *stream; /* valid until the step is done */
  atomic_bool done;
};

typedef struct {
  pthread_mutex_t lock;
  Step *step; /* the last before the newest record, or NULL */
  gboolean timed;
  gint64 time;
} Event;

typedef struct {
  MsdagCpuKernel kernel;
  guint *after, n_after;
  gboolean needed, done; /* while the graph runs */
} Node;

static Step *
ref_step (Step *step)
{
  return step ? g_atomic_rc_box_acquire (step) : NULL;
}

static void
unref_step (Step *step)
{
  if (step)
    g_atomic_rc_box_release (step);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Step, unref_step)

static gboolean
is_done (const Step *step)
{
  return !step || step->done;
}

/* From 0 to `count` - 1. */
static guint
pick (Device *device, guint count)
{
  return g_rand_int (device->random) % count;
}

/* Runs the first step of `stream`, or of whichever stream holds that up. */
static void
advance (Stream *stream)
{
  Step *step = g_queue_peek_head (&stream->steps);

  while (!is_done (step->awaited))
    step = g_queue_peek_head (&step->awaited->stream->steps);
  if (step->run)
    step->run (step->device, step);
  g_clear_pointer (&step->awaited, unref_step);
  g_queue_pop_head (&step->stream->steps);
  step->done = TRUE;
  unref_step (step);
}

static void
advance_any (Device *device)
{
  Stream *stream = device->streams->pdata[pick (device, device->streams->len)];

  for (guint n = 1 + pick (device, MAX_STEPS_AHEAD); n > 0 && stream->steps.length > 0; n--)
    advance (stream);
}

/* Runs work until `goal` is done, but only one time in `odds`. Running only what the goal needs
 * shows a read that did not wait for its write. Letting other streams run ahead shows a write that
 * did not wait for a read. */
static void
run_until (const Step *goal, guint odds)
{
  if (is_done (goal))
    return;

  Device *device = goal->device;
  pthread_mutex_lock (&device->lock);
  const gboolean runs = pick (device, odds) == 0, only_needed = g_rand_boolean (device->random);
  while (runs && !goal->done) {
    if (only_needed)
      advance (goal->stream);
    else
      advance_any (device);
  }
  pthread_mutex_unlock (&device->lock);
}

static gboolean
enqueue (Stream *stream, Step *given)
{
  Step *step = g_atomic_rc_box_dup (sizeof *given, given);

  step->device = stream->device;
  step->stream = stream;
  pthread_mutex_lock (&stream->device->lock);
  g_queue_push_tail (&stream->steps, step);
  pthread_mutex_unlock (&stream->device->lock);
  return TRUE;
}

static Step *
ref_last_step (Stream *stream)
{
  pthread_mutex_lock (&stream->device->lock);
  Step *last = ref_step (g_queue_peek_tail (&stream->steps));
  pthread_mutex_unlock (&stream->device->lock);
  return last;
}

static Step *
ref_recorded_step (Event *event)
{
  pthread_mutex_lock (&event->lock);
  Step *step = ref_step (event->step);
  pthread_mutex_unlock (&event->lock);
  return step;
}

/* The device and its memory */

static gpointer
open_device (const MsdagDeviceOptions *options, MsdagDeviceInfo *info, GError **error)
{
  gpointer cpu = real->open (options, info, error);

  if (!cpu)
    return NULL;
  Device *device = g_new0 (Device, 1);
  device->cpu = cpu;
  device->cpu_stream = real->stream_new (cpu, NULL);
  pthread_mutex_init (&device->lock, NULL);
  device->random = g_rand_new_with_seed (g_str_hash (g_getenv ("MSDAG_CPU_SHUFFLE")));
  device->streams = g_ptr_array_new ();
  info->shares_memory = FALSE;
  return device;
}

static void
close_device (gpointer self)
{
  Device *device = self;

  real->stream_free (device->cpu_stream);
  real->close (device->cpu);
  pthread_mutex_destroy (&device->lock);
  g_rand_free (device->random);
  g_ptr_array_unref (device->streams);
  g_free (device);
}

static gpointer
alloc_memory (gpointer self, gsize size, gboolean pinned, GError **error)
{
  gpointer memory = real->alloc (((Device *) self)->cpu, size, pinned, error);

  return memory ? memset (memory, JUNK, size) : NULL;
}

static void
free_memory (gpointer memory, gboolean pinned)
{
  real->free (memory, pinned);
}

/* Streams and events */

static gpointer
stream_new (gpointer self, GError **error)
{
  Device *device = self;
  Stream *stream = g_new0 (Stream, 1);

  stream->device = device;
  pthread_mutex_lock (&device->lock);
  g_ptr_array_add (device->streams, stream);
  pthread_mutex_unlock (&device->lock);
  return stream;
}

static gboolean
finish (gpointer stream, GError **error)
{
  g_autoptr (Step) last = ref_last_step (stream);

  run_until (last, 1);
  return TRUE;
}

static void
stream_free (gpointer stream)
{
  Device *device = ((Stream *) stream)->device;

  finish (stream, NULL);
  pthread_mutex_lock (&device->lock);
  g_ptr_array_remove (device->streams, stream);
  pthread_mutex_unlock (&device->lock);
  g_free (stream);
}

static gpointer
event_new (MsdagEventKind kind, GError **error)
{
  const Event event = { PTHREAD_MUTEX_INITIALIZER, .timed = kind == MSDAG_EVENT_TIMED };

  return g_memdup2 (&event, sizeof event);
}

static void
event_free (gpointer event)
{
  unref_step (((Event *) event)->step);
  g_free (event);
}

static void
run_stamp (Device *device, const Step *step)
{
  ((Event *) step->task.object)->time = msdag_clock_now ();
}

static gboolean
record (gpointer stream, gpointer handle, GError **error)
{
  Event *event = handle;

  if (event->timed)
    enqueue (stream, &(Step){ run_stamp, { .object = event } });
  Step *last = ref_last_step (stream);
  pthread_mutex_lock (&event->lock);
  unref_step (event->step);
  event->step = last;
  pthread_mutex_unlock (&event->lock);
  return TRUE;
}

static gboolean
queue_wait (gpointer stream, gpointer event, GError **error)
{
  g_autoptr (Step) step = ref_recorded_step (event);

  return is_done (step) || enqueue (stream, &(Step){ .awaited = ref_step (step) });
}

static gboolean
query (gpointer event, gboolean *done, GError **error)
{
  g_autoptr (Step) step = ref_recorded_step (event);

  run_until (step, 4);
  *done = is_done (step);
  return TRUE;
}

static gboolean
sleep_on (gpointer event, GError **error)
{
  g_autoptr (Step) step = ref_recorded_step (event);

  run_until (step, 1);
  return TRUE;
}

static gboolean
event_time (gpointer self, gpointer event, gint64 *time, GError **error)
{
  *time = ((Event *) event)->time;
  return TRUE;
}

/* Copies */

static void
run_copy (Device *device, const Step *step)
{
  MsdagCopy left = step->task.copy;

  for (; left.rows > 0; left.rows--, left.to += left.to_stride, left.from += left.from_stride)
    memcpy (left.to, left.from, left.bytes);
}

static gboolean
queue_copy (gpointer stream, MsdagCopyKind kind, const MsdagCopy *copy, GError **error)
{
  return enqueue (stream, &(Step){ run_copy, { .copy = *copy } });
}

static void
run_zero (Device *device, const Step *step)
{
  memset (step->task.copy.to, 0, step->task.copy.bytes);
}

static gboolean
queue_zero (gpointer stream, gpointer memory, gsize size, GError **error)
{
  return enqueue (stream, &(Step){ run_zero, { .copy = { .to = memory, .bytes = size } } });
}

/* Kernels */

static GBytes *
compile (gpointer self, const MsdagSource *source, gboolean *compiled, GError **error)
{
  return real->compile (((Device *) self)->cpu, source, compiled, error);
}

static gpointer
module_new (gpointer self, GBytes *code, GError **error)
{
  return real->module_new (((Device *) self)->cpu, code, error);
}

/* In a random number of parts, backwards from a random one. */
static void
run_kernel (Device *device, const MsdagCpuKernel *kernel)
{
  const guint parts = 1 + pick (device, MIN (kernel->max_parts, MAX_PARTS));
  const guint first = pick (device, parts);

  for (guint i = parts; i > 0; i--)
    msdag_cpu_run_part ((gpointer) kernel, (first + i) % parts, parts);
}

static void
run_launch (Device *device, const Step *step)
{
  run_kernel (device, &step->task.kernel);
}

static gboolean
queue_launch (gpointer stream, const MsdagLaunch *launch, GError **error)
{
  return enqueue (stream, &(Step){ run_launch, { .kernel = msdag_cpu_bind_kernel (launch) } });
}

static void
clear_node (gpointer node)
{
  g_free (((Node *) node)->after);
}

/* A graph is an array of Node. */
static gpointer
graph_new (gpointer self, const MsdagLaunchNode *nodes, guint n_nodes, GError **error)
{
  GArray *graph = g_array_sized_new (FALSE, FALSE, sizeof (Node), n_nodes);

  g_array_set_clear_func (graph, clear_node);
  for (guint i = 0; i < n_nodes; i++) {
    const Node node = { msdag_cpu_bind_kernel (&nodes[i].launch),
      g_memdup2 (nodes[i].after, nodes[i].n_after * sizeof (guint)), nodes[i].n_after };
    g_array_append_val (graph, node);
  }
  return graph;
}

static void
graph_free (gpointer graph)
{
  g_array_unref (graph);
}

/* Runs `goal` as early as is legal: after only the nodes that it needs. */
static void
run_up_to (Device *device, Node *nodes, guint goal)
{
  nodes[goal].needed = TRUE;
  for (guint i = goal; i > 0; i--)
    for (guint j = 0; nodes[i].needed && !nodes[i].done && j < nodes[i].n_after; j++)
      nodes[nodes[i].after[j]].needed = TRUE;
  for (guint i = 0; i <= goal; i++) {
    if (nodes[i].needed && !nodes[i].done)
      run_kernel (device, &nodes[i].kernel);
    nodes[i].done = nodes[i].needed;
  }
}

static void
run_graph (Device *device, const Step *step)
{
  const GArray *graph = step->task.object;
  Node *nodes = &g_array_index (graph, Node, 0);
  g_autofree guint *goals = g_new0 (guint, graph->len);

  for (guint i = 0; i < graph->len; i++) {
    const guint other = pick (device, i + 1);
    goals[i] = goals[other];
    goals[other] = i;
    nodes[i].needed = nodes[i].done = FALSE;
  }
  for (guint i = 0; i < graph->len; i++)
    if (!nodes[goals[i]].done)
      run_up_to (device, nodes, goals[i]);
}

static gboolean
queue_graph (gpointer stream, gpointer graph, GError **error)
{
  return enqueue (stream, &(Step){ run_graph, { .object = graph } });
}

/* Transforms */

static gpointer
fft_new (gpointer self, const MsdagFftShape *shape, GError **error)
{
  return real->fft_new (((Device *) self)->cpu, shape, error);
}

static void
run_fft (Device *device, const Step *step)
{
  const MsdagCpuTask *task = &step->task;
  GError *error = NULL;

  if (real->fft (device->cpu_stream, task->fft.plan, task->fft.from, task->fft.to, task->fft.count,
          &error))
    real->finish (device->cpu_stream, &error);
  g_assert_no_error (error);
}

static gboolean
queue_fft (
    gpointer stream, gpointer fft, gconstpointer from, gpointer to, gint64 count, GError **error)
{
  return enqueue (stream, &(Step){ run_fft, { .fft = { fft, from, to, count } } });
}

const MsdagBackendTable test_shuffled_backend = {
  .open = open_device,
  .close = close_device,
  .alloc = alloc_memory,
  .free = free_memory,
  .stream_new = stream_new,
  .stream_free = stream_free,
  .finish = finish,
  .event_new = event_new,
  .event_free = event_free,
  .record = record,
  .wait = queue_wait,
  .query = query,
  .sleep = sleep_on,
  .event_time = event_time,
  .copy = queue_copy,
  .zero = queue_zero,
  .compile = compile,
  .module_new = module_new,
  .module_free = msdag_cpu_module_free,
  .get_function = msdag_cpu_get_function,
  .launch = queue_launch,
  .graph_new = graph_new,
  .graph_free = graph_free,
  .launch_graph = queue_graph,
  .fft_new = fft_new,
  .fft_free = msdag_cpu_fft_free,
  .fft = queue_fft,
};
