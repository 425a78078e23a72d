/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeks and durations. For raw bytes, time is turned into an offset and back. */
#include "seek.h"

#include "bin.h"
#include "outlet.h"

/* The program, if its input is bytes that have a rate. */
static MsdagProgram *
get_unpacking_program (MsdagBin *self)
{
  g_autoptr (MsdagProgram) program = msdag_bin_get_program (self);

  if (!program || program->input.spec.media != MSDAG_MEDIA_BYTES || program->period.n == 0)
    return NULL;
  return g_steal_pointer (&program);
}

static gint64
to_bytes (const MsdagProgram *program, gint64 time)
{
  if (time == -1)
    return -1;
  return msdag_scale_ceil (time, program->period.d, program->period.n) *
      (gint64) program->input.spec.item_size;
}

static gint64
to_time (const MsdagProgram *program, gint64 bytes)
{
  if (bytes < 0)
    return -1;
  return msdag_period_times (program->period, bytes / (gint64) program->input.spec.item_size);
}

static gboolean
seek_in_bytes (MsdagBin *self, GstEvent *event)
{
  g_autoptr (MsdagProgram) program = get_unpacking_program (self);
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start, stop;
  double rate;

  gst_event_parse_seek (event, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (!program || format != GST_FORMAT_TIME || rate != 1)
    return FALSE;

  GstEvent *seek = gst_event_new_seek (rate, GST_FORMAT_BYTES, flags, start_type,
      to_bytes (program, start), stop_type, to_bytes (program, stop));
  gst_event_set_seqnum (seek, gst_event_get_seqnum (event));
  return gst_pad_push_event (self->sink, seek);
}

gboolean
msdag_seek_forward (MsdagOutlet *outlet, GstEvent *event)
{
  g_autoptr (GstEvent) seek = event;
  MsdagBin *self = outlet->bin;
  guint32 seqnum = gst_event_get_seqnum (seek);

  GST_OBJECT_LOCK (self);
  gboolean done = self->last_seek == seqnum && self->last_seeker != outlet;
  GST_OBJECT_UNLOCK (self);
  if (done)
    return TRUE;
  if (!gst_pad_push_event (self->sink, gst_event_ref (seek)) && !seek_in_bytes (self, seek))
    return FALSE;

  GST_OBJECT_LOCK (self);
  self->last_seek = seqnum;
  self->last_seeker = outlet;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
answer_duration (MsdagBin *self, const MsdagProgram *program, GstQuery *query)
{
  GstFormat format;
  gint64 bytes;

  gst_query_parse_duration (query, &format, NULL);
  if (format != GST_FORMAT_TIME ||
      !gst_pad_peer_query_duration (self->sink, GST_FORMAT_BYTES, &bytes))
    return FALSE;
  gst_query_set_duration (query, format, to_time (program, bytes));
  return TRUE;
}

static gboolean
answer_seeking (MsdagBin *self, const MsdagProgram *program, GstQuery *query)
{
  g_autoptr (GstQuery) in_bytes = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean seekable;
  GstFormat format;
  gint64 start, end;

  gst_query_parse_seeking (query, &format, &seekable, NULL, NULL);
  if (format != GST_FORMAT_TIME || seekable || !gst_pad_peer_query (self->sink, in_bytes))
    return FALSE;
  gst_query_parse_seeking (in_bytes, NULL, &seekable, &start, &end);
  gst_query_set_seeking (query, format, seekable, to_time (program, start), to_time (program, end));
  return TRUE;
}

gboolean
msdag_seek_answer (MsdagBin *self, GstQuery *query)
{
  g_autoptr (MsdagProgram) program = get_unpacking_program (self);
  gboolean answered = gst_pad_peer_query (self->sink, query);

  if (!program)
    return answered;
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return answer_seeking (self, program, query) || answered;
  return answered || answer_duration (self, program, query);
}
