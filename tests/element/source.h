/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A seekable source of numbered grey frames that any thread may drive, and a watcher that checks
 * each frame as it comes out. */
#pragma once

#include "support.h"

/* Several kernels, with history, whose result is the input or, with flip=1, its negative. */
#define BUSY_GRAPH                                                                                 \
  "param flip = 0; output side = 1 - in; "                                                         \
  "abs(flip - in) + 0 * (box(in, 1) + ema(in, 0.5) + mean(in))"

typedef struct {
  GstHarness *harness;
  gboolean pooled;
  /* Under the stream lock of the harness's pad. */
  GstBufferPool *pool;
  int width, height;
  guint next;
} TestSource;

typedef struct TestWatcher TestWatcher;

/* With `pooled`, frames come from the pool that the element offers. */
TestSource *test_source_new (const char *properties, gboolean pooled);
/* Fails if a watcher has seen a wrong frame, or the element has complained. */
void test_source_free (TestSource *source);
/* The width is a multiple of 4. */
void test_source_set_size (TestSource *source, int width, int height);
/* Pushes up to `count` frames, and returns the last flow. */
GstFlowReturn test_source_push (TestSource *source, guint count);
/* Flushes, and goes on from frame `number`. */
void test_source_restart (TestSource *source, guint number);
/* The same, by a seek from downstream. Returns whether that arrived. */
gboolean test_source_seek (TestSource *source, guint number);

/* Frames that reach `pad` must be whole, suit their caps and be in order. Unless `lossy`, none may
 * be missing. The watcher lasts as long as the pad. */
TestWatcher *test_watch (GstPad *pad, gboolean lossy);
guint64 test_watcher_get_count (const TestWatcher *watcher);
/* Drains, and fails unless the newest frame that the watcher saw is the last that was pushed. */
void test_source_settle (TestSource *source, const TestWatcher *watcher);
