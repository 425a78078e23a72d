/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element's tests share. Assertions are for the test's own thread: with no fork, a failure
 * on another thread cannot be reported. */
#pragma once

#include <gst/check/gstcheck.h>
#include <gst/check/gstharness.h>
#include <gst/video/video.h>
#include <stdatomic.h>

/* gst-check's own waits for all tasks, so without a fork it would hang after a test that failed. */
#undef GST_END_TEST
#define GST_END_TEST END_TEST

/* Only ever waited out by a test that fails. */
#define PATIENCE (60 * GST_SECOND)
/* A batch timeout that no test waits for. */
#define FOR_EVER "batch-timeout=600000000000"

#define WIDTH 16
#define HEIGHT 8
#define FRAME_SIZE ((gsize) WIDTH * HEIGHT)
#define FRAME_TIME (40 * GST_MSECOND)
#define GREY "video/x-raw, format=GRAY8, width=16, height=8, framerate=25/1"
#define MONO_VIEW GREY ", multiview-mode=mono"
#define WIDE "video/x-raw, format=GRAY16_LE"
#define MONO "audio/x-raw, format=S16LE, layout=interleaved, channels=1, rate=8000"
#define SAMPLE_TIME (GST_SECOND / 8000)
#define INVERT "dag=\"1 - in\""
/* Each output frame is the input frame before it, but for a stream's first. */
#define DELAY "dag=\"delay(in)\""

/* Each file has one of these. */
void add_duties (TCase *tests);
void add_field_cases (TCase *tests);
void add_formats (TCase *tests);
void add_queries (TCase *tests);
void add_interlacing (TCase *tests);
void add_orientation (TCase *tests);
void add_regions (TCase *tests);
void add_found (TCase *tests);
void add_given (TCase *tests);
void add_timing (TCase *tests);
void add_breaks (TCase *tests);
void add_pieces (TCase *tests);
void add_packets (TCase *tests);
void add_relinking (TCase *tests);
void add_toggling (TCase *tests);
void add_reports (TCase *tests);
void add_control (TCase *tests);
void add_outputs (TCase *tests);
void add_inputs (TCase *tests);
void add_live_inputs (TCase *tests);
void add_input_races (TCase *tests);
void add_messages (TCase *tests);
void add_races (TCase *tests);
void add_faults (TCase *tests);
void add_limits (TCase *tests);
void add_soak (TCase *tests);
void add_models (TCase *tests);
void add_cuda (TCase *tests);

gboolean test_on_gpu (void);
/* A number from the environment. */
double test_setting (const char *name, double fallback);
/* Prints the reason and returns TRUE if `condition` holds. */
gboolean test_skip_if (const char *test, gboolean condition, const char *reason);

/* An msdagbin on the tests' back end, with properties as on a launch line, and a bus. */
GstElement *test_element (const char *properties);
/* The same, playing in a harness, with `caps` (unless NULL) and a time segment sent. */
GstHarness *test_harness (const char *properties, const char *caps);
/* Takes `element`, and does the same. */
GstHarness *test_harness_for (GstElement *element, const char *caps);
/* A launch line in which every msdagbin is on the tests' back end. */
GstElement *test_pipeline (const char *format, ...) G_GNUC_PRINTF (1, 2);
/* Plays to EOS, and fails on an error. */
void test_play (GstElement *pipeline);
/* Stops and frees an element or a pipeline. */
void test_free (GstElement *element);
/* Borrowed. */
GstElement *test_child (GstElement *pipeline, const char *name);

/* Returns the path of a new temporary file, which the caller unlinks. */
char *test_write_file (gconstpointer data, gsize size);

guint64 test_stat (GstElement *element, const char *name);
/* The next message of `types`, which must come. Others are dropped. */
GstMessage *test_message (GstElement *element, GstMessageType types);
/* The next error or warning must be of `type`, and its main text must have `words`. */
void test_expect (GstElement *element, GstMessageType type, const char *words);
void test_expect_no_complaint (GstElement *element);
/* Polls until `condition` holds. */
#define TEST_AWAIT(condition)                                                                      \
  for (GstClockTime limit_ = gst_util_get_timestamp () + PATIENCE; !(condition); g_usleep (200))   \
    if (gst_util_get_timestamp () > limit_)                                                        \
  ck_abort_msg ("never true: %s", #condition)

/* Grey frame `number`, with its timestamp. Its first four pixels spell the number. */
GstBuffer *test_frame (guint number);
guint8 test_pixel (guint number, guint index);
void test_push_frames (GstHarness *harness, guint first, guint count);
/* Takes `buffer`, which must equal frame `number`, or with `inverted` 255 less each. */
void test_check_frame (GstBuffer *buffer, guint number, gboolean inverted);
void test_pull_frames (GstHarness *harness, guint first, guint count, gboolean inverted);
/* A grey frame of one level. */
GstBuffer *test_flat_frame (guint number, guint8 level);
/* Takes `buffer`, and returns its first byte. */
guint8 test_level (GstBuffer *buffer);
/* Bytes that depend on `seed` and their place. */
GstBuffer *test_noise (gsize size, guint seed);
/* Takes `buffer`. */
void test_check_bytes (GstBuffer *buffer, gconstpointer expected, gsize size);
/* S16 samples whose values are their indices, with a timestamp at 8 kHz. */
GstBuffer *test_ramp (guint first, guint count);

#define BOX(x, y, w, h) ((GstVideoRectangle){ x, y, w, h })
/* A black frame in which `box` is white. */
GstBuffer *test_lit_frame (guint number, GstVideoRectangle box);
/* The box around the bright bytes of a grey frame or tensor. */
GstVideoRectangle test_find_lit (GstBuffer *buffer, int width);
/* That of its first region meta. Like the last, it is all zeros if there is none. */
GstVideoRectangle test_get_region (GstBuffer *buffer);
void test_check_box (GstVideoRectangle got, GstVideoRectangle wanted);

void test_send (GstHarness *harness, GstEvent *event);
GstEvent *test_segment (GstClockTime start);
/* A serialized event called "mark". */
GstEvent *test_mark (void);
/* A tag event with this image-orientation. */
GstEvent *test_orientation (const char *orientation, GstTagScope scope);
/* Sends EOS and waits for it to come out. */
void test_finish (GstHarness *harness);
/* Both flush events and a segment. */
void test_flush (GstHarness *harness);
/* A stream-start and a segment. */
void test_new_stream (GstHarness *harness, const char *id);
/* A DRAIN query. */
void test_drain (GstHarness *harness);
/* The pool that the element offers, active. */
GstBufferPool *test_offered_pool (GstHarness *harness, guint most_buffers);

/* What comes out, in order, like "caps segment 0 1 mark eos"; a buffer is its time in frames. It
 * lasts as long as the harness's pad. Read it only after a drain or EOS. */
GString *test_log (GstHarness *harness);
/* Blocks buffers, like a sink that has prerolled. Returns the id for test_unblock(). */
gulong test_block (GstHarness *harness);
void test_unblock (GstHarness *harness, gulong id);
/* The same on any pad. Returns the id of the probe. */
gulong test_block_pad (GstPad *pad);
/* From now on, upstream says that it could make any video. */
void test_offer_any_video (GstHarness *harness);

/* A thread that pushes numbered frames until it has pushed `count` or is refused. */
typedef struct {
  GstHarness *harness;
  guint first, count;
  atomic_uint pushed;
  GThread *thread;
} TestPusher;

void test_pusher_start (TestPusher *pusher, GstHarness *harness, guint first, guint count);
/* Waits until it has pushed `least`, and then until it makes no more progress. */
void test_pusher_await_stall (TestPusher *pusher, guint least);
/* Returns the last flow. */
GstFlowReturn test_pusher_join (TestPusher *pusher);
