/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies, launches, events and launch graphs; and that shuffling finds a missing wait. */
#include "common.h"

#define GUARD 0xa5
#define BYTES (LENGTH * sizeof (int))
#define SEEDS 24

/* Up with one stride, across with a second, and down with a third, between guard bytes. */
static void
check_round_trip (MsdagDevice *device, gsize bytes, gsize rows, gsize padding)
{
  const gsize strides[] = { bytes + padding, bytes, bytes + 3 * padding },
              size = strides[2] * rows + 64;
  MsdagStream *stream = new_stream (device, "copies");
  guint8 *from = new_pinned (device, size), *to = new_pinned (device, size);
  guint8 *first = new_memory (device, size), *second = new_memory (device, size);
  g_autofree guint8 *expected = memset (g_malloc (size), GUARD, size);

  memset (to, GUARD, size);
  for (gsize i = 0; i < size; i++)
    from[i] = (guint8) g_test_rand_int ();
  for (gsize row = 0; row < rows; row++)
    memcpy (expected + 7 + row * strides[2], from + 1 + row * strides[0], bytes);
  const MsdagCopy up = { first + 3, from + 1, bytes, rows, strides[1], (gssize) strides[0] };
  const MsdagCopy across = { second + 7, first + 3, bytes, rows, strides[2], (gssize) strides[1] };
  const MsdagCopy down = { to + 7, second + 7, bytes, rows, strides[2], (gssize) strides[2] };
  OK (msdag_stream_copy (stream, MSDAG_COPY_UP, &up, &failure));
  OK (msdag_stream_copy (stream, MSDAG_COPY_ON_DEVICE, &across, &failure));
  OK (msdag_stream_copy (stream, MSDAG_COPY_DOWN, &down, &failure));
  OK (msdag_stream_finish (stream, &failure));
  g_assert_cmpmem (to, size, expected, size);
}

static void
test_copies (void)
{
  static const gsize cases[][3] = { { 1, 1, 0 }, { 321, 241, 0 }, { 321, 241, 5 }, { 1, 9, 2 },
    { 100003, 1, 1 }, { 0, 4, 1 }, { 4, 0, 0 } };
  MsdagDevice *device = open_device ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    check_round_trip (device, cases[i][0], cases[i][1], cases[i][2]);
}

static void
test_zero (void)
{
  MsdagDevice *device = open_device ();
  MsdagStream *stream = new_stream (device, "zero");
  guint8 *memory = new_memory (device, 8), *given = memcpy (new_pinned (device, 8), "abcdefgh", 8);
  char pageable[8];

  copy_bytes (stream, MSDAG_COPY_UP, memory, given, 8);
  OK (msdag_stream_zero (stream, memory + 1, 5, &failure));
  copy_bytes (stream, MSDAG_COPY_DOWN, pageable, memory, 8);
  OK (msdag_stream_finish (stream, &failure));
  g_assert_cmpmem (pageable, 8, "a\0\0\0\0\0gh", 8);
}

static void
test_rounding (void)
{
  MsdagDevice *device = open_device ();
  MsdagStream *stream = new_stream (device, "compute");
  int *result = new_ramp (device, 9, 0);
  const MsdagLaunch launch =
      make_launch (load_kernel (device, "", "rounding"), result, new_ramp (device, 1, 0));

  OK (msdag_stream_launch (stream, &launch, &failure));
  /* The arguments were copied. */
  *(gpointer *) launch.arguments[0] = NULL;
  OK (msdag_stream_finish (stream, &failure));
  assert_ramp (result, 0, 0);
}

typedef enum {
  ALL_WAITS,
  NO_WAIT_TO_READ,
  NO_WAIT_TO_OVERWRITE
} Omission;

/* Sums six inputs that pass through one buffer, with two events recorded again and again. */
static gboolean
run_lanes (Omission omission)
{
  MsdagDevice *device = open_device ();
  MsdagStream *upload = new_stream (device, "upload"), *compute = new_stream (device, "compute");
  MsdagEvent *uploaded = new_event (device), *computed = new_event (device);
  int *sum = new_ramp (device, 0, 0), *buffer = new_memory (device, BYTES), expected = 0;
  const MsdagLaunch launch = make_launch (load_kernel (device, "", "fold"), sum, buffer);
  gboolean done = FALSE;

  for (int round = 1; round <= 6; round++) {
    OK (omission == NO_WAIT_TO_OVERWRITE || msdag_stream_wait (upload, computed, &failure));
    copy_bytes (upload, MSDAG_COPY_UP, buffer, new_ramp (device, round, 0), BYTES);
    OK (msdag_stream_record (upload, uploaded, &failure));
    OK (omission == NO_WAIT_TO_READ || msdag_stream_wait (compute, uploaded, &failure));
    OK (msdag_stream_launch (compute, &launch, &failure));
    OK (msdag_stream_record (compute, computed, &failure));
    expected = expected * 3 + round;
  }
  if (g_test_rand_bit ())
    OK (msdag_event_sleep (computed, &failure));
  while (!done)
    OK (msdag_event_query (computed, &done, &failure));
  const gboolean right = sum[0] == expected && sum[LENGTH - 1] == expected;
  OK (msdag_stream_finish (upload, &failure));
  free_all ();
  return right;
}

/* b = 3b + a and c = 3c + a both precede a = 3a + b, which precedes a = 3a + c. */
static gboolean
run_graph (Omission omission)
{
  MsdagDevice *device = open_device ();
  MsdagStream *stream = new_stream (device, "compute");
  MsdagFunction *fold = load_kernel (device, "", "fold");
  int *a = new_ramp (device, 1, 0), *b = new_ramp (device, 2, 0), *c = new_ramp (device, 3, 0);
  const guint both[] = { omission == NO_WAIT_TO_READ ? 1 : 0,
    omission == NO_WAIT_TO_OVERWRITE ? 0 : 1, 0 };
  const MsdagLaunchNode nodes[] = { { make_launch (fold, b, a) }, { make_launch (fold, c, a) },
    { make_launch (fold, a, b), both, omission == ALL_WAITS ? 3 : 2 },
    { make_launch (fold, a, c), (guint[]){ 1, 2 }, 2 } };
  MsdagLaunchGraph *graph =
      keep (msdag_launch_graph_new (device, nodes, 4, &failure), msdag_launch_graph_free);

  OK (msdag_stream_launch_graph (stream, graph, &failure));
  OK (msdag_stream_launch_graph (stream, graph, &failure));
  OK (msdag_stream_finish (stream, &failure));
  /* (a, b, c) goes from (1, 2, 3) to (40, 7, 10) to (613, 61, 70). */
  const gboolean right = a[0] == 613 && a[LENGTH - 1] == 613 && b[1] == 61 && c[2] == 70;
  free_all ();
  return right;
}

static void
test_order (void)
{
  for (int i = 0; i < 4; i++) {
    g_assert_true (run_lanes (ALL_WAITS));
    g_assert_true (run_graph (ALL_WAITS));
  }
}

static void
test_shuffle (void)
{
  if (!needs_backend (MSDAG_BACKEND_CPU))
    return;
  for (Omission omission = ALL_WAITS; omission <= NO_WAIT_TO_OVERWRITE; omission++) {
    int wrong_lanes = 0, wrong_graphs = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      set_variable ("MSDAG_CPU_SHUFFLE", keep (g_strdup_printf ("%d", seed), g_free));
      wrong_lanes += !run_lanes (omission);
      wrong_graphs += !run_graph (omission);
    }
    g_assert_cmpint (wrong_lanes > 0, ==, omission != ALL_WAITS);
    g_assert_cmpint (wrong_graphs > 0, ==, omission != ALL_WAITS);
  }
}

static void
test_misuse (void)
{
  MsdagDevice *device = open_device ();
  MsdagStream *stream = new_stream (device, "any");
  MsdagEvent *event = keep (msdag_event_new (device, FALSE, &failure), msdag_event_free);
  MsdagModule *module =
      keep (msdag_module_new (device, make_source (""), NULL, &failure), msdag_module_free);
  const MsdagLaunchNode loop = { make_launch (load_kernel (device, "", "fold"), NULL, NULL),
    (guint[]){ 0 }, 1 };
  guint8 *memory = new_memory (device, 64);

  FAILS (msdag_event_sleep (event, &failure), MSDAG_ERROR_INTERNAL, "*sleeps*");
  FAILS (msdag_stream_copy (stream, MSDAG_COPY_ON_DEVICE,
             &(MsdagCopy){ memory, memory + 32, 8, 2, 8, -8 }, &failure),
      MSDAG_ERROR_INTERNAL, "*strides*");
  FAILS (msdag_launch_graph_new (device, &loop, 1, &failure), MSDAG_ERROR_INTERNAL, "*later*");
  FAILS (msdag_module_get_function (module, "absent", &failure), MSDAG_ERROR_COMPILE, "*'absent'*");
  FAILS (msdag_device_alloc (device, (gsize) 1 << 46, &failure), MSDAG_ERROR_MEMORY,
      "*70368744177664*");
}

static void
test_plain_cuda_kernel (void)
{
  if (!needs_backend (MSDAG_BACKEND_CUDA))
    return;
  MsdagDevice *device = open_device ();
  MsdagStream *stream = new_stream (device, "compute");
  int *to = new_ramp (device, 0, 0), *from = new_ramp (device, 0, 1);
  short spacing = 15;
  const MsdagLaunch launch = { load_kernel (device, "", "reverse"), "reverse", { 1, 1, 1 },
    { 256, 1, 1 }, BYTES * spacing, (gpointer[]){ &to, &from, &spacing } };

  OK (msdag_stream_launch (stream, &launch, &failure));
  OK (msdag_stream_wait_foreign (stream, NULL, &failure));
  OK (msdag_stream_finish (stream, &failure));
  assert_ramp (to, LENGTH - 1, -1);
}

void
add_stream_tests (void)
{
  add_test ("/stream/copies-keep-to-their-rows", test_copies);
  add_test ("/stream/zero-keeps-to-its-bytes", test_zero);
  add_test ("/stream/multiply-and-add-are-not-fused", test_rounding);
  add_test ("/stream/waits-and-edges-order-work", test_order);
  add_test ("/stream/shuffling-finds-a-missing-wait", test_shuffle);
  add_test ("/stream/misuse-is-an-error", test_misuse);
  add_test ("/stream/plain-cuda-kernel-runs", test_plain_cuda_kernel);
}
