/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells ThreadSanitizer how GLib orders threads. GLib's locks and counts use futexes and atomics in
 * code that is not instrumented, so without this every access under a GMutex looks like a race. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

void __tsan_acquire (void *address) __attribute__ ((weak));
void __tsan_release (void *address) __attribute__ ((weak));

#define REAL(name)                                                                                 \
  ({                                                                                               \
    static __typeof__ (name) *real;                                                                \
    if (!real)                                                                                     \
      real = (__typeof__ (name) *) dlsym (RTLD_NEXT, #name);                                       \
    real;                                                                                          \
  })

void
g_mutex_lock (void *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

int
g_mutex_trylock (void *mutex)
{
  int locked = REAL (g_mutex_trylock) (mutex);
  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

void
g_mutex_unlock (void *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (void *cond, void *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

int
g_cond_wait_until (void *cond, void *mutex, int64_t end)
{
  __tsan_release (mutex);
  int woken = REAL (g_cond_wait_until) (cond, mutex, end);
  __tsan_acquire (mutex);
  return woken;
}

int
g_once_init_enter (void *location)
{
  int first = REAL (g_once_init_enter) (location);
  __tsan_acquire (location);
  return first;
}

void
g_once_init_leave (void *location, size_t result)
{
  __tsan_release (location);
  REAL (g_once_init_leave) (location, result);
}

int
g_atomic_ref_count_dec (void *count)
{
  __tsan_release (count);
  int last = REAL (g_atomic_ref_count_dec) (count);
  if (last)
    __tsan_acquire (count);
  return last;
}

static __thread void (*clear_box) (void *);

static void
acquire_and_clear (void *box)
{
  __tsan_acquire (box);
  if (clear_box)
    clear_box (box);
}

void
g_atomic_rc_box_release_full (void *box, void (*clear) (void *))
{
  __tsan_release (box);
  clear_box = clear;
  REAL (g_atomic_rc_box_release_full) (box, acquire_and_clear);
}

/* The finalizer is out of reach, so each unref counts as the last. */
#define UNREF(name)                                                                                \
  void name (void *object)                                                                         \
  {                                                                                                \
    __tsan_release (object);                                                                       \
    __tsan_acquire (object);                                                                       \
    REAL (name) (object);                                                                          \
  }

UNREF (g_object_unref)
UNREF (gst_mini_object_unref)

void
g_async_queue_push (void *queue, void *item)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, item);
}

#define POP(name, parameters, arguments)                                                           \
  void *name parameters                                                                            \
  {                                                                                                \
    void *item = REAL (name) arguments;                                                            \
    __tsan_acquire (queue);                                                                        \
    return item;                                                                                   \
  }

POP (g_async_queue_pop, (void *queue), (queue))
POP (g_async_queue_try_pop, (void *queue), (queue))
POP (g_async_queue_timeout_pop, (void *queue, uint64_t timeout), (queue, timeout))

/* The first members of GThreadPool, which are public. */
typedef struct {
  void (*function) (void *task, void *data);
  void *data;
} Pool;

static void
run_task (void *task, void *data)
{
  Pool *own = data;
  __tsan_acquire (own);
  own->function (task, own->data);
  __tsan_release (&own->data);
}

Pool *
g_thread_pool_new (
    void (*function) (void *, void *), void *data, int threads, int exclusive, void *error)
{
  Pool *own = malloc (sizeof *own);
  *own = (Pool){ function, data };
  return REAL (g_thread_pool_new) (run_task, own, threads, exclusive, error);
}

int
g_thread_pool_push (Pool *pool, void *task, void *error)
{
  if (pool->function == run_task)
    __tsan_release (pool->data);
  return REAL (g_thread_pool_push) (pool, task, error);
}

void
g_thread_pool_free (Pool *pool, int immediate, int wait)
{
  Pool *own = pool->function == run_task ? pool->data : NULL;
  REAL (g_thread_pool_free) (pool, immediate, wait);
  if (own)
    __tsan_acquire (&own->data);
}
