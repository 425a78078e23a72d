/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An element with the further input `b`, fed by two harnesses or by two sources. */
#pragma once

#include "support.h"

/* With flat frames, the result's level tells which two frames met. */
#define SUM "dag=\"input b; in + b\""

/* A harness on the pad `sink_b` of the harness's element, with `caps` sent unless they are NULL. */
GstHarness *test_further (GstHarness *lead, const char *caps, gboolean live);
/* Pushes a flat frame, which must be taken. */
void test_push_flat (GstHarness *harness, guint number, guint8 level);
#define TEST_PULL_LEVEL(harness, level)                                                            \
  fail_unless_equals_int (test_level (gst_harness_pull (harness)), level)

/* A source of grey frames at `rate` frames a second, for a launch line. */
#define NUMBERED(name, properties, rate)                                                           \
  "videotestsrc name=" name " " properties                                                         \
  " ! video/x-raw, format=GRAY8, width=16, height=8, framerate=" rate "/1"

/* Makes the source write each frame's number, from 1, into the frame's word of that `index`, and
 * zeros elsewhere. So SUM's result has both numbers. */
void test_number_frames (GstElement *source, guint index);

/* What a sink has seen of such results. `in` has 25 frames a second, and its number is word 0. */
typedef struct {
  /* Set these before it plays. */
  guint rate, last;  /* of `b`: its frames a second, and its count of frames or 0 */
  gboolean may_lack; /* an earlier frame of `b` is right too, or none */
  gboolean is_live;  /* then so is any frame, if it is whole */

  atomic_uint frames, exact, wrong;
} TestPairs;

void test_watch_pairs (GstElement *sink, TestPairs *pairs);
