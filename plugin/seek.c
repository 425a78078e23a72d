/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeks and durations. For raw bytes, time is turned into an offset and back. */
#include "seek.h"

#include "bin.h"
#include "outlet.h"

/* The setup, if its input is bytes that have a rate. */
static MsdagSetup *
get_unpacking_setup (MsdagBin *self)
{
  g_autoptr (MsdagSetup) setup = msdag_bin_get_setup (self);

  if (!setup || setup->input.spec.media != MSDAG_MEDIA_BYTES || setup->period.n == 0)
    return NULL;
  return g_steal_pointer (&setup);
}

static gint64
to_bytes (const MsdagSetup *setup, gint64 time)
{
  if (time == -1)
    return -1;
  return msdag_scale_ceil (time, setup->period.d, setup->period.n) *
      (gint64) setup->input.spec.item_size;
}

static gint64
to_time (const MsdagSetup *setup, gint64 bytes)
{
  if (bytes < 0)
    return -1;
  return msdag_period_times (setup->period, bytes / (gint64) setup->input.spec.item_size);
}

static gboolean
seek_in_bytes (MsdagBin *self, GstEvent *event)
{
  g_autoptr (MsdagSetup) setup = get_unpacking_setup (self);
  GstSeekType start_type, stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start, stop;
  double rate;

  gst_event_parse_seek (event, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
  if (!setup || format != GST_FORMAT_TIME || rate != 1)
    return FALSE;

  GstEvent *seek = gst_event_new_seek (rate, GST_FORMAT_BYTES, flags, start_type,
      to_bytes (setup, start), stop_type, to_bytes (setup, stop));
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
answer_duration (MsdagBin *self, const MsdagSetup *setup, GstQuery *query)
{
  GstFormat format;
  gint64 bytes;

  gst_query_parse_duration (query, &format, NULL);
  if (format != GST_FORMAT_TIME ||
      !gst_pad_peer_query_duration (self->sink, GST_FORMAT_BYTES, &bytes))
    return FALSE;
  gst_query_set_duration (query, format, to_time (setup, bytes));
  return TRUE;
}

static gboolean
answer_seeking (MsdagBin *self, const MsdagSetup *setup, GstQuery *query)
{
  g_autoptr (GstQuery) in_bytes = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean seekable;
  GstFormat format;
  gint64 start, end;

  gst_query_parse_seeking (query, &format, &seekable, NULL, NULL);
  if (format != GST_FORMAT_TIME || seekable || !gst_pad_peer_query (self->sink, in_bytes))
    return FALSE;
  gst_query_parse_seeking (in_bytes, NULL, &seekable, &start, &end);
  gst_query_set_seeking (query, format, seekable, to_time (setup, start), to_time (setup, end));
  return TRUE;
}

gboolean
msdag_seek_answer (MsdagBin *self, GstQuery *query)
{
  g_autoptr (MsdagSetup) setup = get_unpacking_setup (self);
  gboolean answered = gst_pad_peer_query (self->sink, query);

  if (!setup)
    return answered;
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return answer_seeking (self, setup, query) || answered;
  return answered || answer_duration (self, setup, query);
}
