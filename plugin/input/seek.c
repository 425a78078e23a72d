/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sends seeks to all the inputs. For raw bytes, time is converted to an offset, and back. */
#include "input/seek.h"

#include "formats/samples/packets.h"
#include "input/further/pad.h"
#include "input/further/seek.h"

static gboolean
is_bytes_with_rate (const MsdagFormat *format)
{
  return format && format->spec.media == MSDAG_MEDIA_BYTES && format->period.n != 0;
}

static gint64
to_bytes (const MsdagFormat *format, gint64 time)
{
  if (time == -1)
    return -1;
  return msdag_bytes_find_item (
      &format->spec, msdag_scale_ceil (time, format->period.d, format->period.n));
}

static gint64
to_time (const MsdagCompiledGraph *compiled, gint64 bytes)
{
  if (bytes < 0)
    return -1;
  return msdag_period_times (
      compiled->input.period, msdag_bytes_count_items (&compiled->input.spec, bytes));
}

/* If upstream refuses a seek in time, it may take one in bytes. `input` may be NULL. */
static gboolean
push_seek (GstPad *sink, const MsdagFormat *input, GstEvent *event)
{
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start, stop;
  double rate;

  if (gst_pad_push_event (sink, gst_event_ref (event)))
    return TRUE;
  gst_event_parse_seek (event, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (!is_bytes_with_rate (input) || format != GST_FORMAT_TIME || rate != 1)
    return FALSE;

  GstEvent *seek = gst_event_new_seek (rate, GST_FORMAT_BYTES, flags, start_type,
      to_bytes (input, start), stop_type, to_bytes (input, stop));
  gst_event_set_seqnum (seek, gst_event_get_seqnum (event));
  return gst_pad_push_event (sink, seek);
}

/* An input that shares its source with an earlier one has been flushed by this seek already. */
static gboolean
has_seen (MsdagFurtherQueue *queue, GstEvent *event)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  return queue->flush_seqnum == gst_event_get_seqnum (event);
}

static void
set_will_seek (MsdagFurtherQueue *queue, GstClockTime time)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  queue->will_seek = time;
}

static gboolean
seek_further (
    GstPad *pad, const MsdagCompiledGraph *compiled, GstEvent *event, GstClockTime landing)
{
  MsdagFurtherQueue *queue = msdag_further_pad_get_queue (pad);
  const int input = compiled ? msdag_graph_find_input (compiled->parsed->graph, queue->name) : -1;
  const MsdagFormat *format = input > 0 ? &compiled->further[input - 1] : NULL;

  if (has_seen (queue, event))
    return TRUE;

  g_autoptr (GstEvent) own = msdag_further_seek_new (pad, event, landing);
  set_will_seek (queue, own ? landing : GST_CLOCK_TIME_NONE);
  const gboolean taken = own && push_seek (pad, format, own);
  set_will_seek (queue, GST_CLOCK_TIME_NONE);
  return taken || push_seek (pad, format, event);
}

/* Holds `in` back while a seek is on its way, or it would meet frames from before the seek. */
static void
count_seek (MsdagFurtherQueues *further, int change)
{
  MSDAG_FURTHER_LOCKED (further);
  further->seeks += change;
  msdag_further_queues_wake (further);
}

/* An input whose segment is done is waited for again as soon as another may follow. */
static void
expect_segment (GstPad *pad, gboolean is_expected)
{
  MsdagFurtherQueue *queue = msdag_further_pad_get_queue (pad);

  msdag_further_queues_set (queue->all, &queue->expects_segment, is_expected);
}

gboolean
msdag_seek_inputs (MsdagFurtherQueues *further, MsdagRunning *running, GstEvent *event)
{
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (running);
  g_autoptr (GPtrArray) pads = msdag_further_queues_list_pads (further, FALSE);
  GstSeekFlags flags;

  gst_event_parse_seek (event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  /* A seek that does not flush waits for the streaming thread, which must then not wait for it. */
  const int holds = (flags & GST_SEEK_FLAG_FLUSH) != 0;
  count_seek (further, holds);
  for (guint i = 0; i < pads->len; i++)
    expect_segment (g_ptr_array_index (pads, i), !holds);

  const gboolean taken = push_seek (further->lead, compiled ? &compiled->input : NULL, event);
  const GstClockTime landing =
      taken && pads->len > 0 ? msdag_find_landing (further, event) : GST_CLOCK_TIME_NONE;
  /* An input that refuses, such as a camera, just goes on. */
  for (guint i = 0; i < pads->len; i++)
    if (!taken || !seek_further (g_ptr_array_index (pads, i), compiled, event, landing))
      expect_segment (g_ptr_array_index (pads, i), FALSE);
  count_seek (further, -holds);
  return taken;
}

static gboolean
answer_duration (GstPad *sink, const MsdagCompiledGraph *compiled, GstQuery *query)
{
  GstFormat format;
  gint64 bytes;

  gst_query_parse_duration (query, &format, NULL);
  if (format != GST_FORMAT_TIME || !gst_pad_peer_query_duration (sink, GST_FORMAT_BYTES, &bytes))
    return FALSE;
  gst_query_set_duration (query, format, to_time (compiled, bytes));
  return TRUE;
}

static gboolean
answer_seeking (GstPad *sink, const MsdagCompiledGraph *compiled, GstQuery *query)
{
  g_autoptr (GstQuery) in_bytes = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean seekable;
  GstFormat format;
  gint64 start, end;

  gst_query_parse_seeking (query, &format, &seekable, NULL, NULL);
  if (format != GST_FORMAT_TIME || seekable || !gst_pad_peer_query (sink, in_bytes))
    return FALSE;
  gst_query_parse_seeking (in_bytes, NULL, &seekable, &start, &end);
  gst_query_set_seeking (
      query, format, seekable, to_time (compiled, start), to_time (compiled, end));
  return TRUE;
}

gboolean
msdag_seek_answer (GstPad *sink, MsdagRunning *running, GstQuery *query)
{
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (running);
  gboolean answered = gst_pad_peer_query (sink, query);

  if (!compiled || !is_bytes_with_rate (&compiled->input))
    return answered;
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return answer_seeking (sink, compiled, query) || answered;
  return answered || answer_duration (sink, compiled, query);
}
