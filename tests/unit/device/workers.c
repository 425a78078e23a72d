/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The worker pool, and the staging that runs on it. */
#include "common.h"

#include "device/workers.h"

#include <pthread.h>
#include <stdatomic.h>

#define CALLERS 4
#define MAX_PARTS 40

typedef struct {
  int runs[MAX_PARTS];
  atomic_uint working;
  guint threads;
} Tally;

static void
count_part (gpointer data, guint part, guint parts)
{
  Tally *tally = data;

  g_assert_cmpuint (++tally->working, <=, tally->threads);
  tally->runs[part]++;
  if (part % 8 == 0)
    g_thread_yield ();
  tally->working--;
}

static void *
call_often (void *threads)
{
  for (guint round = 0; round < 400; round++) {
    Tally tally = { .threads = GPOINTER_TO_UINT (threads) };
    msdag_workers_run (count_part, &tally, round % MAX_PARTS, tally.threads);
    for (guint part = 0; part < MAX_PARTS; part++)
      g_assert_cmpint (tally.runs[part], ==, part < round % MAX_PARTS);
  }
  return NULL;
}

static void
test_callers (void)
{
  pthread_t callers[CALLERS];

  open_device ();
  for (guint i = 0; i < CALLERS; i++)
    pthread_create (&callers[i], NULL, call_often, GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < CALLERS; i++)
    pthread_join (callers[i], NULL);
}

static void
meet (gpointer barrier, guint part, guint parts)
{
  pthread_barrier_wait (barrier);
}

static guint
count_own_threads (void)
{
  g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, NULL);
  guint count = 0;

  for (const char *task; (task = g_dir_read_name (tasks));) {
    g_autofree char *path = g_strdup_printf ("/proc/self/task/%s/comm", task), *name = NULL;
    count += g_file_get_contents (path, &name, NULL, NULL) && g_str_has_prefix (name, "msdag-");
  }
  return count;
}

/* A joined thread lingers in /proc for a moment. */
static void
assert_no_threads (void)
{
  for (int i = 0; i < 5000 && count_own_threads () > 0; i++)
    g_usleep (1000);
  g_assert_cmpuint (count_own_threads (), ==, 0);
}

static void
test_lifetime (void)
{
  pthread_barrier_t barrier;

  new_stream (open_device (), "unused");
  assert_no_threads ();
  /* The barrier opens only if four threads work at once: new ones, spinning ones, sleeping ones. */
  pthread_barrier_init (&barrier, NULL, 4);
  for (int i = 0; i < 200; i++) {
    msdag_workers_run (meet, &barrier, 4, 4);
    g_usleep (i % 4 * 100UL);
  }
  pthread_barrier_destroy (&barrier);
  g_assert_cmpuint (count_own_threads (), ==, 3);
  free_all ();
  assert_no_threads ();
}

static void
check_staging (MsdagDevice *device, gsize bytes, gsize rows)
{
  const gsize plane = (bytes + 9) * rows, size = 3 * plane + 200;
  guint8 *to = memset (new_pinned (device, size), 0xa5, size);
  g_autofree guint8 *expected = g_memdup2 (to, size), *from = g_malloc (plane);
  /* Dense; empty; padded on both sides; upside down. */
  const MsdagCopy copies[] = { { to + 1, from, bytes, rows, bytes, (gssize) bytes },
    { to, from, 0, 5 }, { to + plane + 67, from + 3, bytes, rows, bytes + 9, (gssize) bytes + 5 },
    { to + 2 * plane + 128, from + bytes * (rows - 1), bytes, rows, bytes, -(gssize) bytes } };

  for (gsize i = 0; i < plane; i++)
    from[i] = (guint8) (i * 2654435761u >> 13);
  for (const MsdagCopy *copy = copies; copy < copies + G_N_ELEMENTS (copies); copy++)
    for (gsize row = 0; row < copy->rows; row++)
      memcpy (expected + (copy->to - to) + row * copy->to_stride,
          copy->from + (gssize) row * copy->from_stride, copy->bytes);
  msdag_device_stage (device, copies, G_N_ELEMENTS (copies));
  g_assert_cmpmem (to, size, expected, size);
}

static void
test_staging (void)
{
  static const gsize cases[][2] = { { 1, 1 }, { 63, 7 }, { 513, 30 }, { 321, 999 }, { 1848, 1173 },
    { 1 << 17, 2 }, { 1000003, 1 } };

  /* A device that shares the host's memory does not use streaming stores. */
  for (int shuffled = 0; shuffled < 2; shuffled++) {
    set_variable ("MSDAG_CPU_SHUFFLE", shuffled ? "1" : NULL);
    MsdagDevice *device = open_device ();
    for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
      check_staging (device, cases[i][0], cases[i][1]);
  }
}

void
add_worker_tests (void)
{
  add_test ("/workers/callers-keep-to-their-threads", test_callers);
  add_test ("/workers/start-on-demand-and-leave", test_lifetime);
  add_test ("/workers/staging-keeps-to-its-rows", test_staging);
}
