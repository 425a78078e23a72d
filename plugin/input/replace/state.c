/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The state machine that replaces the running graph. */
#include "input/replace/state.h"

typedef enum {
  START,           /* the element goes to PAUSED */
  STOP,            /* it goes back to READY */
  CAPS_CHANGED,    /* the running graph no longer suits the input or downstream */
  CAPS_ACCEPTED,   /* the streaming thread compiled a graph for the new caps */
  CAPS_REFUSED,    /* it could not */
  TAG_AWAITED,     /* it could not, but an orientation tag may still come and mend that */
  GRAPH_SET,       /* the wanted graph may differ from the running one */
  WORKER_COMPILED, /* the worker has a compiled graph */
  WORKER_IDLE,     /* it has answered every request */
  PENDING_TAKEN,   /* the streaming thread takes the pending graph, between two buffers */
} Event;

#define IN(state) (1u << MSDAG_REPLACE_##state)
#define WITH_GRAPH (IN (RUNNING) | IN (COMPILING) | IN (PENDING) | IN (PENDING_AND_COMPILING))

/* An event that is not listed for the current state is ignored. For example, a graph that is set
 * while there is NO_GRAPH needs no worker, since the next caps compile it anyway. */
static const struct {
  guint from; /* a set of states */
  Event event;
  MsdagReplaceState to;
} transitions[] = {
  { IN (STOPPED), START, MSDAG_REPLACE_NO_GRAPH },
  { IN (NO_GRAPH) | IN (REFUSED) | WITH_GRAPH, STOP, MSDAG_REPLACE_STOPPED },

  { WITH_GRAPH, CAPS_CHANGED, MSDAG_REPLACE_NO_GRAPH },
  { IN (NO_GRAPH) | IN (REFUSED), CAPS_ACCEPTED, MSDAG_REPLACE_RUNNING },
  { IN (NO_GRAPH) | IN (REFUSED), CAPS_REFUSED, MSDAG_REPLACE_REFUSED },
  { IN (NO_GRAPH) | IN (REFUSED), TAG_AWAITED, MSDAG_REPLACE_NO_GRAPH },

  { IN (RUNNING) | IN (COMPILING), GRAPH_SET, MSDAG_REPLACE_COMPILING },
  { IN (PENDING) | IN (PENDING_AND_COMPILING), GRAPH_SET, MSDAG_REPLACE_PENDING_AND_COMPILING },
  { IN (COMPILING) | IN (PENDING_AND_COMPILING), WORKER_COMPILED,
      MSDAG_REPLACE_PENDING_AND_COMPILING },
  { IN (COMPILING), WORKER_IDLE, MSDAG_REPLACE_RUNNING },
  { IN (PENDING_AND_COMPILING), WORKER_IDLE, MSDAG_REPLACE_PENDING },
  { IN (PENDING), PENDING_TAKEN, MSDAG_REPLACE_RUNNING },
  { IN (PENDING_AND_COMPILING), PENDING_TAKEN, MSDAG_REPLACE_COMPILING },
};

/* The only place where the state changes. Under the lock. Returns FALSE if the event is ignored. */
static gboolean
advance (MsdagReplaceMachine *self, Event event)
{
  for (guint i = 0; i < G_N_ELEMENTS (transitions); i++)
    if (transitions[i].event == event && (transitions[i].from >> self->state & 1)) {
      self->state = transitions[i].to;
      return TRUE;
    }
  return FALSE;
}

/* Under the lock. Later requests are not waited for, since they might never stop coming. */
static void
wait_for_worker (MsdagReplaceMachine *self)
{
  const guint64 asked = self->asked;

  while (self->done < asked)
    g_cond_wait (&self->progress, &self->lock);
}

void
msdag_replace_init (MsdagReplaceMachine *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->progress);
}

void
msdag_replace_clear (MsdagReplaceMachine *self)
{
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->progress);
}

void
msdag_replace_start (MsdagReplaceMachine *self, GFunc run, gpointer user_data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  advance (self, START);
  self->worker = g_thread_pool_new (run, user_data, 1, FALSE, NULL);
  self->asked = self->begun = self->done = 0;
}

void
msdag_replace_stop (MsdagReplaceMachine *self)
{
  g_mutex_lock (&self->lock);
  advance (self, STOP);
  GThreadPool *worker = g_steal_pointer (&self->worker);
  MsdagCompiledGraph *pending = g_steal_pointer (&self->pending);
  g_mutex_unlock (&self->lock);

  if (worker)
    g_thread_pool_free (worker, TRUE, TRUE);
  msdag_compiled_graph_unref (pending);
}

gboolean
msdag_replace_request (MsdagReplaceMachine *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!advance (self, GRAPH_SET))
    return FALSE;
  /* Otherwise a run that has not begun is queued already. */
  if (self->asked++ == self->begun)
    g_thread_pool_push (self->worker, self, NULL);
  return TRUE;
}

MsdagCompiledGraph *
msdag_replace_get_pending (MsdagReplaceMachine *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return msdag_compiled_graph_ref (self->pending);
}

gboolean
msdag_replace_is_refused (MsdagReplaceMachine *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->state == MSDAG_REPLACE_REFUSED;
}

void
msdag_replace_begin_run (MsdagReplaceMachine *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->begun = self->asked;
}

void
msdag_replace_set_pending (MsdagReplaceMachine *self, MsdagCompiledGraph *compiled)
{
  MsdagCompiledGraph *unused = compiled;

  g_mutex_lock (&self->lock);
  if (advance (self, WORKER_COMPILED)) {
    unused = self->pending;
    self->pending = compiled;
  }
  g_mutex_unlock (&self->lock);
  msdag_compiled_graph_unref (unused);
}

void
msdag_replace_end_run (MsdagReplaceMachine *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->done = self->begun;
  if (self->done == self->asked)
    advance (self, WORKER_IDLE);
  g_cond_broadcast (&self->progress);
}

MsdagCompiledGraph *
msdag_replace_take_pending (MsdagReplaceMachine *self, gboolean wait)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (wait)
    wait_for_worker (self);
  return advance (self, PENDING_TAKEN) ? g_steal_pointer (&self->pending) : NULL;
}

void
msdag_replace_note_caps_change (MsdagReplaceMachine *self)
{
  g_mutex_lock (&self->lock);
  advance (self, CAPS_CHANGED);
  MsdagCompiledGraph *pending = g_steal_pointer (&self->pending);
  wait_for_worker (self);
  g_mutex_unlock (&self->lock);
  msdag_compiled_graph_unref (pending);
}

void
msdag_replace_note_attempt (
    MsdagReplaceMachine *self, const MsdagCompiledGraph *compiled, const GError *error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  advance (self, compiled ? CAPS_ACCEPTED : error ? CAPS_REFUSED : TAG_AWAITED);
}
