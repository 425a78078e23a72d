/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The models that wait for a client, and the thread that unloads them. */
#include "models/spares.h"

#include <stdlib.h>

#define SPARE_TIME (60 * G_TIME_SPAN_SECOND)
#define MOST_SPARES 4

typedef struct {
  MsdagRunnerPool *pool;
  gint64 end;
} Spare;

static GMutex lock;
static GCond changed;
static GQueue spares; /* Spare, oldest first */
static gboolean has_thread;
/* Held while a spare is unloaded, and never taken under `lock`. */
static GMutex unloading;

static gboolean
unload_oldest (gboolean only_if_due)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&unloading);

  g_mutex_lock (&lock);
  Spare *spare = g_queue_peek_head (&spares);
  const gboolean goes = spare != NULL &&
      (!only_if_due || spares.length > MOST_SPARES || spare->end <= g_get_monotonic_time ());
  if (goes)
    g_queue_pop_head (&spares);
  g_mutex_unlock (&lock);
  if (goes) {
    msdag_runner_pool_free (spare->pool);
    g_free (spare);
  }
  return goes;
}

static gpointer
unload_when_due (gpointer unused)
{
  g_mutex_lock (&lock);
  while (spares.length > 0) {
    if (spares.length <= MOST_SPARES)
      g_cond_wait_until (&changed, &lock, ((Spare *) g_queue_peek_head (&spares))->end);
    g_mutex_unlock (&lock);
    unload_oldest (TRUE);
    g_mutex_lock (&lock);
  }
  has_thread = FALSE;
  g_mutex_unlock (&lock);
  return NULL;
}

/* A session must not close while the runtime's own destructors run. */
static void
stop_unloading (void)
{
  g_mutex_lock (&unloading);
}

void
msdag_spares_keep (MsdagRunnerPool *pool)
{
  static gboolean watches_exit;
  const Spare spare = { pool, g_get_monotonic_time () + SPARE_TIME };

  g_mutex_lock (&lock);
  if (!watches_exit)
    watches_exit = atexit (stop_unloading) == 0;
  g_queue_push_tail (&spares, g_memdup2 (&spare, sizeof spare));
  if (!has_thread) {
    GThread *thread = g_thread_try_new ("msdag-spares", unload_when_due, NULL, NULL);

    has_thread = thread != NULL;
    g_clear_pointer (&thread, g_thread_unref);
  }
  if (spares.length > MOST_SPARES)
    g_cond_signal (&changed);
  g_mutex_unlock (&lock);
}

MsdagRunnerPool *
msdag_spares_take (const MsdagFitting *fitting, const MsdagDeviceInfo *like, gboolean as_graphs)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (GList *link = spares.head; link != NULL; link = link->next) {
    MsdagRunnerPool *pool = ((Spare *) link->data)->pool;

    if (msdag_runner_pool_suits (pool, fitting, like, as_graphs)) {
      g_free (link->data);
      g_queue_delete_link (&spares, link);
      return pool;
    }
  }
  return NULL;
}

gboolean
msdag_spares_unload (void)
{
  gboolean any = FALSE;

  while (unload_oldest (FALSE))
    any = TRUE;
  return any;
}
