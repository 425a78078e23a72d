/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeks and durations for raw bytes: time is converted to an offset, and back. */
#include "input/seek.h"

#include "formats/samples/packets.h"

/* The running graph, if its input is bytes that have a rate. */
static MsdagCompiledGraph *
get_unpacking_graph (MsdagRunning *running)
{
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (running);

  if (!compiled || compiled->input.spec.media != MSDAG_MEDIA_BYTES || compiled->input.period.n == 0)
    return NULL;
  return g_steal_pointer (&compiled);
}

static gint64
to_bytes (const MsdagCompiledGraph *compiled, gint64 time)
{
  if (time == -1)
    return -1;
  return msdag_bytes_find_item (&compiled->input.spec,
      msdag_scale_ceil (time, compiled->input.period.d, compiled->input.period.n));
}

static gint64
to_time (const MsdagCompiledGraph *compiled, gint64 bytes)
{
  if (bytes < 0)
    return -1;
  return msdag_period_times (
      compiled->input.period, msdag_bytes_count_items (&compiled->input.spec, bytes));
}

gboolean
msdag_seek_in_bytes (GstPad *sink, MsdagRunning *running, GstEvent *event)
{
  g_autoptr (MsdagCompiledGraph) compiled = get_unpacking_graph (running);
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start, stop;
  double rate;

  gst_event_parse_seek (event, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (!compiled || format != GST_FORMAT_TIME || rate != 1)
    return FALSE;

  GstEvent *seek = gst_event_new_seek (rate, GST_FORMAT_BYTES, flags, start_type,
      to_bytes (compiled, start), stop_type, to_bytes (compiled, stop));
  gst_event_set_seqnum (seek, gst_event_get_seqnum (event));
  return gst_pad_push_event (sink, seek);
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
  g_autoptr (MsdagCompiledGraph) compiled = get_unpacking_graph (running);
  gboolean answered = gst_pad_peer_query (sink, query);

  if (!compiled)
    return answered;
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return answer_seeking (sink, compiled, query) || answered;
  return answered || answer_duration (sink, compiled, query);
}
