/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares the parts of a job among threads, with no lock on the way. */
#include "device/workers.h"

#include "device/host.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_JOBS 64
/* Longer than the gap between two frames at the bus's limit, as waking a thread takes 50 us. */
#define SPIN_NANOSECONDS 150000

/* A job's `offer` packs three numbers into one word: the parts that are left, how many more workers
 * may join (the seats), and a serial number that changes with each job. So one compare-and-swap
 * claims a part and joins, and a late worker cannot join the next job by mistake. */
#define PARTS_MASK G_GUINT64_CONSTANT (0xffffffff)
#define ONE_SEAT (G_GUINT64_CONSTANT (1) << 32)
#define SEATS_MASK (ONE_SEAT * 0xfff)
#define ONE_SERIAL (ONE_SEAT << 12)

typedef struct {
  _Alignas(64) _Atomic guint64 offer;
  MsdagPartFunc func; /* these three hold still for whoever has claimed a part */
  gpointer data;
  guint parts;
  _Alignas(64) atomic_uint unfinished;
  atomic_bool taken, caller_sleeps;
} Job;

static struct {
  Job jobs[MAX_JOBS];
  _Alignas(64) atomic_uint news; /* changes with each job, and to stop */
  atomic_uint jobs_used;
  atomic_bool stopping;
  _Alignas(64) atomic_uint spinning;
  atomic_uint sleeping, started, wanted;
  atomic_uint naps;               /* how often a worker has gone to sleep */
  guint holders, demand, largest; /* these and `threads` are under the lock */
  pthread_t threads[MSDAG_MAX_THREADS];
} pool;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void
futex (atomic_uint *word, int operation, guint value)
{
  syscall (SYS_futex, word, operation, value, NULL, NULL, 0);
}

/* Whether `word` changed from `value` in time. */
static gboolean
spin (atomic_uint *word, guint value, gint64 deadline)
{
  do {
    for (int i = 0; i < 32; i++) {
      if (*word != value)
        return TRUE;
#if defined(__x86_64__) || defined(__i386__)
      __builtin_ia32_pause ();
#elif defined(__aarch64__)
      __asm__ volatile("yield");
#endif
    }
  } while (msdag_clock_now () < deadline);
  return FALSE;
}

/* Claims and runs parts until none is left. Returns whether it ran any. */
static gboolean
work_on (Job *job, gboolean seated)
{
  guint64 offer = job->offer;
  const guint64 serial = offer / ONE_SERIAL;
  guint finished = 0;

  while ((offer & PARTS_MASK) && offer / ONE_SERIAL == serial && (seated || (offer & SEATS_MASK))) {
    if (!atomic_compare_exchange_weak (&job->offer, &offer, offer - 1 - (seated ? 0 : ONE_SEAT)))
      continue;
    seated = TRUE;
    job->func (job->data, job->parts - (guint) (offer & PARTS_MASK), job->parts);
    finished++;
    offer = job->offer;
  }
  if (finished && atomic_fetch_sub (&job->unfinished, finished) == finished && job->caller_sleeps)
    futex (&job->unfinished, FUTEX_WAKE_PRIVATE, 1);
  return finished > 0;
}

static void
await_news (guint seen, gint64 deadline)
{
  pool.spinning++;
  const gboolean changed = spin (&pool.news, seen, deadline);
  pool.spinning--;
  if (changed)
    return;
  pool.naps++;
  pool.sleeping++;
  futex (&pool.news, FUTEX_WAIT_PRIVATE, seen);
  pool.sleeping--;
}

static void *
serve (void *unused)
{
  gint64 deadline = 0;

  pthread_setname_np (pthread_self (), "msdag-worker");
  for (guint seen = pool.news; !pool.stopping; seen = pool.news) {
    gboolean worked = FALSE;
    for (guint i = 0; i < pool.jobs_used; i++)
      worked |= work_on (&pool.jobs[i], FALSE);
    const gboolean was_asleep = deadline == 0;
    if (worked || was_asleep)
      deadline = msdag_clock_now () + SPIN_NANOSECONDS;
    await_news (seen, deadline);
    if (msdag_clock_now () >= deadline)
      deadline = 0;
  }
  return NULL;
}

static void
start_workers (void)
{
  pthread_mutex_lock (&lock);
  while (pool.started < pool.wanted) {
    if (pthread_create (&pool.threads[pool.started], NULL, serve, NULL) == 0)
      pool.started++;
    else
      pool.wanted = pool.started;
  }
  pthread_mutex_unlock (&lock);
}

static void
stop_workers (void)
{
  pool.stopping = TRUE;
  pool.news++;
  futex (&pool.news, FUTEX_WAKE_PRIVATE, G_MAXINT);
  while (pool.started > 0)
    pthread_join (pool.threads[--pool.started], NULL);
  pool.stopping = FALSE;
  pool.wanted = pool.largest = 0;
}

void
msdag_workers_hold (guint threads)
{
  const guint cores = MIN (msdag_host_count_cores (), MSDAG_MAX_THREADS);

  pthread_mutex_lock (&lock);
  pool.holders++;
  pool.demand += threads - 1;
  pool.largest = MAX (pool.largest, threads - 1);
  pool.wanted = MAX (pool.largest, MIN (pool.demand, cores - 1));
  pthread_mutex_unlock (&lock);
}

void
msdag_workers_release (guint threads)
{
  pthread_mutex_lock (&lock);
  pool.demand -= threads - 1;
  if (--pool.holders == 0)
    stop_workers ();
  pthread_mutex_unlock (&lock);
}

static Job *
take_job (void)
{
  for (guint i = 0; i < MAX_JOBS; i++) {
    if (atomic_exchange (&pool.jobs[i].taken, TRUE))
      continue;
    for (guint used = pool.jobs_used; used <= i;)
      if (atomic_compare_exchange_weak (&pool.jobs_used, &used, i + 1))
        break;
    return &pool.jobs[i];
  }
  return NULL;
}

static void
announce (Job *job, guint helpers)
{
  job->unfinished = job->parts;
  job->offer = (job->offer / ONE_SERIAL + 1) * ONE_SERIAL + helpers * ONE_SEAT + job->parts;
  /* Read these before raising `news`, since a worker stops spinning when it sees that. */
  const guint naps = pool.naps;
  const guint spinning = pool.spinning;
  pool.news++;
  /* One that was counted may have fallen asleep before the news came. */
  const guint needed = helpers + (pool.naps - naps);
  if (needed > spinning && pool.sleeping > 0)
    futex (&pool.news, FUTEX_WAKE_PRIVATE, needed - spinning);
  if (G_UNLIKELY (pool.started < pool.wanted))
    start_workers ();
}

static void
await_job (Job *job)
{
  const gint64 deadline = msdag_clock_now () + SPIN_NANOSECONDS;

  for (guint left; (left = job->unfinished) > 0;) {
    if (spin (&job->unfinished, left, deadline))
      continue;
    job->caller_sleeps = TRUE;
    futex (&job->unfinished, FUTEX_WAIT_PRIVATE, left);
    job->caller_sleeps = FALSE;
  }
}

void
msdag_workers_run (MsdagPartFunc func, gpointer data, guint parts, guint threads)
{
  Job *job = MIN (parts, threads) > 1 ? take_job () : NULL;

  if (!job) {
    for (guint part = 0; part < parts; part++)
      func (data, part, parts);
    return;
  }
  job->func = func;
  job->data = data;
  job->parts = parts;
  announce (job, MIN (parts, threads) - 1);
  work_on (job, TRUE);
  await_job (job);
  job->taken = FALSE;
}
