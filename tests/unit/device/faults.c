/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls that fail on purpose, and a kernel that traps. */
#include "common.h"

#define CALLS 17

typedef struct {
  MsdagStream *stream;
  MsdagEvent *event;
  MsdagModule *module;
  MsdagLaunchGraph *graph;
  MsdagFft *fft;
  guint8 *memory, *pinned;
} Things;

/* Makes each fallible call once, but for the two that depend on others. */
static gboolean
call_everything (MsdagDevice *device, Things *t)
{
  const gsize size = LENGTH * sizeof (int);
  MsdagFunction *fold;
  gboolean done;

  if (!((t->stream = msdag_stream_new (device, "all", &failure)) &&
          (t->event = msdag_event_new (device, TRUE, &failure)) &&
          (t->memory = msdag_device_alloc (device, 2 * size, &failure)) &&
          (t->pinned = msdag_device_alloc_pinned (device, size, &failure)) &&
          (t->module = msdag_module_new (device, make_source (""), NULL, &failure)) &&
          (fold = msdag_module_get_function (t->module, "fold", &failure))))
    return FALSE;
  const MsdagLaunchNode node = { make_launch (fold, t->memory, t->memory + size) };
  return (t->graph = msdag_launch_graph_new (device, &node, 1, &failure)) &&
      (t->fft = msdag_fft_new (device, MSDAG_FFT_REAL, 8, 1, 1, &failure)) &&
      msdag_stream_zero (t->stream, t->memory, 2 * size, &failure) &&
      msdag_stream_launch (t->stream, &node.launch, &failure) &&
      msdag_stream_launch_graph (t->stream, t->graph, &failure) &&
      msdag_stream_fft (t->stream, t->fft, "fft", t->memory, t->memory + size, 1, &failure) &&
      msdag_stream_copy (
          t->stream, MSDAG_COPY_DOWN, &(MsdagCopy){ t->pinned, t->memory, size, 1 }, &failure) &&
      msdag_stream_record (t->stream, t->event, &failure) &&
      msdag_stream_wait (t->stream, t->event, &failure) && msdag_event_sleep (t->event, &failure) &&
      msdag_event_query (t->event, &done, &failure);
}

static void
test_each_call (void)
{
  for (int n = 1; n <= CALLS + 1; n++) {
    set_variable ("MSDAG_FAIL_CALL", keep (g_strdup_printf ("%d", n), g_free));
    MsdagDevice *device = open_device ();
    Things things = { 0 };

    g_assert_cmpint (call_everything (device, &things), ==, n > CALLS);
    if (things.stream)
      g_assert_cmpint (
          msdag_stream_finish (things.stream, n > CALLS ? &failure : NULL), ==, n <= CALLS);
    expect_failure (n == 3 || n == 4 ? MSDAG_ERROR_MEMORY : MSDAG_ERROR_DEVICE,
        "* failed on purpose (MSDAG_FAIL_CALL=*).");
    msdag_fft_free (things.fft);
    msdag_launch_graph_free (things.graph);
    msdag_module_free (things.module);
    msdag_device_free_pinned (device, things.pinned);
    msdag_device_free (device, things.memory);
    msdag_event_free (things.event);
    msdag_stream_free (things.stream);
    free_all ();
  }
}

static void
test_trap (void)
{
  if (!needs_backend (MSDAG_BACKEND_CUDA) || !is_in_child ())
    return;
  MsdagDevice *device = open_device ();
  MsdagStream *stream = new_stream (device, "compute");
  const MsdagLaunch launch = make_launch (load_kernel (device, "", "trap"), NULL, NULL);

  OK (msdag_stream_launch (stream, &launch, &failure));
  FAILS (msdag_stream_finish (stream, &failure), MSDAG_ERROR_DEVICE, "*must be restarted*");
}

void
add_fault_tests (void)
{
  add_test ("/faults/each-call-fails-in-turn", test_each_call);
  add_test ("/faults/a-trap-asks-for-a-restart", test_trap);
}
