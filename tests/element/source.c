/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A seekable source of numbered grey frames, and a watcher that checks them. */
#include "source.h"

/* Only a frame's start, middle and end are marked, so that the element sets the pace. */
#define MARKS 3

struct TestWatcher {
  gboolean lossy;
  int width;
  atomic_uint expected;
  _Atomic guint64 count;
};

static const char *_Atomic problem;

static gsize
place_of_mark (gsize size, int mark)
{
  return (size - sizeof (guint64)) * mark / (MARKS - 1);
}

static const char *
judge_frame (const TestWatcher *watcher, GstBuffer *buffer, guint number)
{
  guint64 marks[MARKS];

  for (int i = 0; i < MARKS; i++)
    gst_buffer_extract (
        buffer, place_of_mark (gst_buffer_get_size (buffer), i), &marks[i], sizeof marks[i]);
  if (marks[0] != marks[1] || marks[0] != marks[2])
    return "a frame is torn";
  if (marks[0] != number && ~marks[0] != number)
    return "a frame has another's pixels";
  if (GST_BUFFER_OFFSET_END (buffer) != (guint64) watcher->width)
    return "a frame came out under the wrong caps";
  if (number < watcher->expected)
    return "a frame came twice, late or from before a flush";
  return number > watcher->expected && !watcher->lossy ? "a frame is missing" : NULL;
}

static void
follow_event (TestWatcher *watcher, GstEvent *event)
{
  const GstSegment *segment;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    gst_event_parse_segment (event, &segment);
    watcher->expected = (guint) (segment->start / FRAME_TIME);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    gst_event_parse_caps (event, &caps);
    gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &watcher->width);
  }
}

static GstPadProbeReturn
watch (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  TestWatcher *watcher = data;

  if (GST_IS_EVENT (info->data)) {
    follow_event (watcher, info->data);
    return GST_PAD_PROBE_OK;
  }

  guint number = (guint) (GST_BUFFER_PTS (info->data) / FRAME_TIME);
  const char *fault = judge_frame (watcher, info->data, number), *none = NULL;
  if (fault)
    atomic_compare_exchange_strong (&problem, &none, fault);
  watcher->expected = number + 1;
  watcher->count++;
  return GST_PAD_PROBE_DROP;
}

TestWatcher *
test_watch (GstPad *pad, gboolean lossy)
{
  TestWatcher *watcher = g_new0 (TestWatcher, 1);

  watcher->lossy = lossy;
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch, watcher, g_free);
  return watcher;
}

guint64
test_watcher_get_count (const TestWatcher *watcher)
{
  return watcher->count;
}

void
test_source_restart (TestSource *source, guint number)
{
  GstPad *pad = source->harness->srcpad;

  gst_pad_push_event (pad, gst_event_new_flush_start ());
  GST_PAD_STREAM_LOCK (pad);
  gst_pad_push_event (pad, gst_event_new_flush_stop (TRUE));
  gst_pad_push_event (pad, test_segment (number * FRAME_TIME));
  source->next = number;
  GST_PAD_STREAM_UNLOCK (pad);
}

static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gint64 start;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK) {
    gst_event_parse_seek (event, NULL, NULL, NULL, NULL, &start, NULL, NULL);
    test_source_restart (pad->eventdata, (guint) (start / FRAME_TIME));
  }
  gst_event_unref (event);
  return TRUE;
}

gboolean
test_source_seek (TestSource *source, guint number)
{
  return gst_pad_push_event (source->harness->sinkpad,
      gst_event_new_seek (1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
          (gint64) (number * FRAME_TIME), GST_SEEK_TYPE_NONE, -1));
}

TestSource *
test_source_new (const char *properties, gboolean pooled)
{
  TestSource *source = g_new0 (TestSource, 1);

  problem = NULL;
  source->harness = test_harness (properties, GREY);
  source->pooled = pooled;
  gst_pad_set_event_function_full (source->harness->srcpad, handle_event, source, NULL);
  test_drain (source->harness);
  return source;
}

static void
drop_pool (TestSource *source)
{
  if (source->pool)
    gst_buffer_pool_set_active (source->pool, FALSE);
  gst_clear_object (&source->pool);
}

static void
check_problem (void)
{
  const char *seen = problem;

  fail_if (seen, "%s", seen);
}

void
test_source_free (TestSource *source)
{
  test_expect_no_complaint (source->harness->element);
  drop_pool (source);
  gst_harness_teardown (source->harness);
  g_free (source);
  check_problem ();
}

void
test_source_set_size (TestSource *source, int width, int height)
{
  GstPad *pad = source->harness->srcpad;
  g_autoptr (GstCaps) caps = gst_caps_from_string (GREY);

  gst_caps_set_simple (caps, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  GST_PAD_STREAM_LOCK (pad);
  drop_pool (source);
  gst_pad_push_event (pad, gst_event_new_caps (caps));
  source->width = width;
  source->height = height;
  if (source->pooled)
    source->pool = test_offered_pool (source->harness, 0);
  GST_PAD_STREAM_UNLOCK (pad);
}

static GstBuffer *
make_frame (const TestSource *source)
{
  gsize size = (gsize) source->width * source->height;
  guint64 mark = source->next;
  GstBuffer *buffer = NULL;

  if (source->pool)
    gst_buffer_pool_acquire_buffer (source->pool, &buffer, NULL);
  else
    buffer = gst_buffer_new_wrapped (g_malloc0 (size), size);
  for (int i = 0; i < MARKS; i++)
    gst_buffer_fill (buffer, place_of_mark (size, i), &mark, sizeof mark);
  GST_BUFFER_PTS (buffer) = source->next * FRAME_TIME;
  GST_BUFFER_DURATION (buffer) = FRAME_TIME;
  GST_BUFFER_OFFSET_END (buffer) = source->width;
  return buffer;
}

GstFlowReturn
test_source_push (TestSource *source, guint count)
{
  GstPad *pad = source->harness->srcpad;
  GstFlowReturn flow = GST_FLOW_OK;

  GST_PAD_STREAM_LOCK (pad);
  for (guint i = 0; i < count && flow == GST_FLOW_OK; i++, source->next++)
    flow = gst_pad_push (pad, make_frame (source));
  GST_PAD_STREAM_UNLOCK (pad);
  return flow;
}

void
test_source_settle (TestSource *source, const TestWatcher *watcher)
{
  test_drain (source->harness);
  for (GstEvent *event; (event = gst_harness_try_pull_event (source->harness));)
    gst_event_unref (event);
  check_problem ();
  test_expect_no_complaint (source->harness->element);
  fail_unless_equals_int (watcher->expected, source->next);
}
