/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams as queues with a thread each, and events as places in a queue. */
#include "cpu/cpu.h"
#include "device/host.h"

/* Reached when a stream has completed `count` steps. It holds a reference to the stream, if any. */
typedef struct {
  MsdagCpuStream *stream;
  guint64 count;
} Mark;

typedef struct Step {
  MsdagCpuTask task; /* a wait has none */
  Mark after;
  struct Step *next;
} Step;

struct MsdagCpuStream {
  MsdagCpu *cpu;
  atomic_int references;
  _Atomic guint64 completed;
  guint64 queued;
  guint64 awaited; /* the least count that a thread sleeps for */
  Step *first, *last, *spare;
  pthread_cond_t fed, progressed;
  pthread_t thread;
  gboolean started, stopping;
};

typedef struct {
  pthread_mutex_t lock; /* its own, so that a spinning host does not hold up the streams */
  Mark mark;
  gboolean timed;
  gint64 time;
} Event;

static gboolean
is_reached (Mark mark)
{
  return !mark.stream || mark.stream->completed >= mark.count;
}

static void
unref_stream (MsdagCpuStream *stream)
{
  if (!stream || --stream->references > 0)
    return;
  for (Step *step; (step = stream->spare); g_free (step))
    stream->spare = step->next;
  pthread_cond_destroy (&stream->fed);
  pthread_cond_destroy (&stream->progressed);
  g_free (stream);
}

/* From here to the table's functions, the device's lock is held. */

static void
complete_first (MsdagCpuStream *stream)
{
  Step *step = stream->first;

  unref_stream (step->after.stream);
  stream->first = step->next;
  step->next = stream->spare;
  stream->spare = step;
  if (++stream->completed >= stream->awaited) {
    stream->awaited = G_MAXUINT64;
    pthread_cond_broadcast (&stream->progressed);
  }
}

static void
await (Mark mark)
{
  while (!is_reached (mark)) {
    mark.stream->awaited = MIN (mark.stream->awaited, mark.count);
    pthread_cond_wait (&mark.stream->progressed, &mark.stream->cpu->lock);
  }
}

static void
run_unlocked (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  while (task->computes && cpu->computing == cpu->threads)
    pthread_cond_wait (&cpu->computed, &cpu->lock);
  cpu->computing += task->computes;
  pthread_mutex_unlock (&cpu->lock);
  task->run (cpu, task);
  pthread_mutex_lock (&cpu->lock);
  cpu->computing -= task->computes;
  if (task->computes)
    pthread_cond_signal (&cpu->computed);
}

static void *
serve (void *data)
{
  MsdagCpuStream *stream = data;
  MsdagCpu *cpu = stream->cpu;

  pthread_setname_np (pthread_self (), "msdag-stream");
  pthread_mutex_lock (&cpu->lock);
  while (!stream->stopping) {
    if (!stream->first) {
      pthread_cond_wait (&stream->fed, &cpu->lock);
      continue;
    }
    await (stream->first->after);
    if (stream->first->task.run)
      run_unlocked (cpu, &stream->first->task);
    complete_first (stream);
  }
  pthread_mutex_unlock (&cpu->lock);
  return NULL;
}

static gboolean
start (MsdagCpuStream *stream, GError **error)
{
  if (stream->started)
    return TRUE;
  const int failure = pthread_create (&stream->thread, NULL, serve, stream);
  if (failure)
    g_set_error (
        error, MSDAG_ERROR, MSDAG_ERROR_DEVICE, "Cannot start a thread: %s.", g_strerror (failure));
  stream->started = !failure;
  return stream->started;
}

static void
append (MsdagCpuStream *stream, const Step *given)
{
  Step *step = stream->spare;

  if (step)
    stream->spare = step->next;
  else
    step = g_new (Step, 1);
  *step = *given;
  *(stream->first ? &stream->last->next : &stream->first) = step;
  stream->last = step;
  stream->queued++;
}

/* The table's functions, and their helpers, take the lock themselves. */

static gboolean
enqueue (MsdagCpuStream *stream, const Step *step, GError **error)
{
  pthread_mutex_lock (&stream->cpu->lock);
  const gboolean started = start (stream, error);
  if (started)
    append (stream, step);
  pthread_mutex_unlock (&stream->cpu->lock);
  pthread_cond_signal (&stream->fed);
  return started;
}

gboolean
msdag_cpu_enqueue (MsdagCpuStream *stream, const MsdagCpuTask *task, GError **error)
{
  return enqueue (stream, &(Step){ .task = *task }, error);
}

gpointer
msdag_cpu_stream_new (gpointer self, GError **error)
{
  MsdagCpuStream *stream = g_new0 (MsdagCpuStream, 1);

  stream->cpu = self;
  stream->references = 1;
  stream->awaited = G_MAXUINT64;
  pthread_cond_init (&stream->fed, NULL);
  pthread_cond_init (&stream->progressed, NULL);
  return stream;
}

gboolean
msdag_cpu_finish (gpointer handle, GError **error)
{
  MsdagCpuStream *stream = handle;

  pthread_mutex_lock (&stream->cpu->lock);
  await ((Mark){ stream, stream->queued });
  pthread_mutex_unlock (&stream->cpu->lock);
  return TRUE;
}

void
msdag_cpu_stream_free (gpointer handle)
{
  MsdagCpuStream *stream = handle;

  msdag_cpu_finish (stream, NULL);
  pthread_mutex_lock (&stream->cpu->lock);
  stream->stopping = TRUE;
  pthread_cond_signal (&stream->fed);
  pthread_mutex_unlock (&stream->cpu->lock);
  if (stream->started)
    pthread_join (stream->thread, NULL);
  unref_stream (stream);
}

gpointer
msdag_cpu_event_new (MsdagEventKind kind, GError **error)
{
  Event *event = g_new0 (Event, 1);

  pthread_mutex_init (&event->lock, NULL);
  event->timed = kind == MSDAG_EVENT_TIMED;
  return event;
}

void
msdag_cpu_event_free (gpointer handle)
{
  Event *event = handle;

  unref_stream (event->mark.stream);
  pthread_mutex_destroy (&event->lock);
  g_free (event);
}

static void
run_stamp (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  ((Event *) task->object)->time = msdag_clock_now ();
}

gboolean
msdag_cpu_record (gpointer handle, gpointer event_handle, GError **error)
{
  MsdagCpuStream *stream = handle;
  Event *event = event_handle;

  if (event->timed &&
      !msdag_cpu_enqueue (stream, &(MsdagCpuTask){ run_stamp, .object = event }, error))
    return FALSE;
  pthread_mutex_lock (&stream->cpu->lock);
  const Mark mark = { stream, stream->queued };
  pthread_mutex_unlock (&stream->cpu->lock);

  stream->references++;
  pthread_mutex_lock (&event->lock);
  unref_stream (event->mark.stream);
  event->mark = mark;
  pthread_mutex_unlock (&event->lock);
  return TRUE;
}

/* The event's mark with a new reference, or one with no stream if it has been reached. */
static Mark
get_pending_mark (Event *event)
{
  Mark mark = { 0 };

  pthread_mutex_lock (&event->lock);
  if (!is_reached (event->mark)) {
    mark = event->mark;
    mark.stream->references++;
  }
  pthread_mutex_unlock (&event->lock);
  return mark;
}

gboolean
msdag_cpu_wait (gpointer stream, gpointer event, GError **error)
{
  const Step step = { .after = get_pending_mark (event) };

  if (!step.after.stream || enqueue (stream, &step, error))
    return TRUE;
  unref_stream (step.after.stream);
  return FALSE;
}

gboolean
msdag_cpu_query (gpointer event, gboolean *done, GError **error)
{
  const Mark mark = get_pending_mark (event);

  *done = is_reached (mark);
  unref_stream (mark.stream);
  return TRUE;
}

gboolean
msdag_cpu_sleep (gpointer event, GError **error)
{
  const Mark mark = get_pending_mark (event);

  if (mark.stream) {
    pthread_mutex_lock (&mark.stream->cpu->lock);
    await (mark);
    pthread_mutex_unlock (&mark.stream->cpu->lock);
    unref_stream (mark.stream);
  }
  return TRUE;
}

gboolean
msdag_cpu_event_time (gpointer self, gpointer event, gint64 *time, GError **error)
{
  *time = ((Event *) event)->time;
  return TRUE;
}
