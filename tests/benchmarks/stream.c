/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The producer and the consumer on either side of the elements that are measured. */
#include "stream.h"

#include "source.h"

#include <time.h>

#define RING_BYTES ((gsize) 64 << 20)
/* The outputs kept for checking must not make a pool grow while it is timed, so this many of the
 * first are held and then let go. */
#define SPARES 8
#define MOST_SOURCES 8

struct Stream {
  GstElement *pipeline;
  Source sources[MOST_SOURCES];
  guint n_sources;
  GstPad *sink;
  gboolean on_device, unchecked;
  guint64 pushed;
  GstVideoInfo out; /* no `size` unless video */

  GMutex lock; /* for the rest */
  GCond changed;
  StreamProgress progress;
  GArray *samples;
  GPtrArray *spares;
  gboolean keep_next, ended;
  char *failure;
};

gint64
stream_now (void)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return GST_TIMESPEC_TO_TIME (now);
}

static gboolean
fail (Stream *stream, const char *text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->lock);
  if (!stream->failure)
    stream->failure = g_strdup (text);
  g_cond_broadcast (&stream->changed);
  return FALSE;
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer stream)
{
  g_autoptr (GError) error = NULL;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    fail (stream, error->message);
  } else if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING) {
    gst_message_parse_warning (message, &error, NULL);
    g_printerr ("warning: %s\n", error->message);
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static gboolean
read_some (GstBuffer *buffer)
{
  GstMapInfo map;
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;
  if (map.size)
    (void) ((volatile guint8 *) map.data)[map.size / 2];
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

static GstFlowReturn
on_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Stream *stream = GST_PAD_ELEMENT_PRIVATE (pad);
  if (!stream->on_device && !read_some (buffer))
    fail (stream, "cannot map an output");
  gsize size = gst_buffer_get_size (buffer);

  g_mutex_lock (&stream->lock);
  StreamProgress *progress = &stream->progress;
  if (size && !stream->unchecked && (stream->keep_next || progress->buffers == 1)) {
    StreamSample sample = { gst_buffer_ref (buffer), progress->buffers, progress->bytes };
    g_array_append_val (stream->samples, sample);
    stream->keep_next = FALSE;
  }
  if (progress->buffers < SPARES && !stream->unchecked)
    g_ptr_array_add (stream->spares, gst_buffer_ref (buffer));
  else if (progress->buffers == 3 * SPARES)
    g_ptr_array_set_size (stream->spares, 0);
  *progress = (StreamProgress){ progress->buffers + 1, progress->bytes + size, stream_now () };
  g_mutex_unlock (&stream->lock);
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
on_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Stream *stream = GST_PAD_ELEMENT_PRIVATE (pad);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->lock);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    GstCaps *caps;
    gst_event_parse_caps (event, &caps);
    if (gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw"))
      gst_video_info_from_caps (&stream->out, caps);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    stream->ended = TRUE;
    g_cond_broadcast (&stream->changed);
  }
  gst_event_unref (event);
  return TRUE;
}

static gboolean
on_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static GstPad *
pad_new (Stream *stream, GstPadDirection direction, const char *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps ? caps : "ANY");
  g_autoptr (GstPadTemplate) template =
      gst_object_ref_sink (gst_pad_template_new ("bare", direction, GST_PAD_ALWAYS, parsed));
  GstPad *pad = gst_object_ref_sink (gst_pad_new_from_template (template, NULL));
  gst_pad_set_element_private (pad, stream);
  return pad;
}

static gboolean
on_source_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_pad_query_default (pad, parent, query);
  gst_query_set_latency (query, FALSE, 0, GST_CLOCK_TIME_NONE);
  return TRUE;
}

/* Takes `peer`. */
static void
add_source (Stream *stream, GstPad *peer, const char *caps, gsize size)
{
  const guint place = stream->n_sources++;
  Source *source = &stream->sources[place];

  caps = caps ? caps : "application/octet-stream";
  source_init (source, pad_new (stream, GST_PAD_SRC, caps), caps, size, place);
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (peer), "xpos"))
    g_object_set (peer, "xpos", place % 2 * source->info.width, "ypos",
        place / 2 * source->info.height, NULL);
  gst_pad_set_query_function (source->pad, on_source_query);
  gst_pad_link_full (source->pad, peer, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active (source->pad, TRUE);
  gst_object_unref (peer);
}

static gboolean
add_sources (Stream *stream, GstBin *bin, const StreamSetup *setup)
{
  g_auto (GStrv) names = g_strsplit (setup->pads ? setup->pads : "", " ", -1);
  g_autoptr (GstElement) subject = gst_bin_get_by_name (bin, "subject");
  GstPad *pad = gst_bin_find_unlinked_pad (bin, GST_PAD_SINK);

  if (pad)
    add_source (stream, pad, setup->in_caps, setup->size);
  for (char **name = names; *name; name++) {
    if (stream->n_sources == MOST_SOURCES ||
        !(pad = gst_element_request_pad_simple (subject, *name)))
      return fail (stream, "cannot feed all the sink pads");
    add_source (stream, pad, setup->pad_caps ? setup->pad_caps : setup->in_caps, setup->size);
  }
  return TRUE;
}

static gboolean
connect_elements (Stream *stream, const StreamSetup *setup)
{
  g_autoptr (GError) error = NULL;
  GstElement *bin = gst_parse_bin_from_description_full (
      setup->elements, FALSE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!bin)
    return fail (stream, error->message);
  gst_bin_add (GST_BIN (stream->pipeline), bin);
  g_autoptr (GstBus) bus = gst_element_get_bus (stream->pipeline);
  gst_bus_set_sync_handler (bus, on_message, stream, NULL);

  if (!add_sources (stream, GST_BIN (bin), setup))
    return FALSE;

  g_autoptr (GstPad) last = gst_bin_find_unlinked_pad (GST_BIN (bin), GST_PAD_SRC);
  gst_pad_set_chain_function (stream->sink, on_buffer);
  gst_pad_set_event_function (stream->sink, on_event);
  gst_pad_set_query_function (stream->sink, on_query);
  gst_pad_link_full (last, stream->sink, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active (stream->sink, TRUE);
  return gst_element_set_state (stream->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE ||
      fail (stream, "the elements did not start");
}

static gboolean
start_stream (Stream *stream, Source *source)
{
  GstSegment segment;
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (source->pad, gst_event_new_stream_start ("benchmark"));
  gst_pad_push_event (source->pad, gst_event_new_caps (source->caps));
  gst_pad_push_event (source->pad, gst_event_new_segment (&segment));
  return !stream_has_failed (stream);
}

static gboolean
prepare_source (Stream *stream, Source *source, const StreamSetup *setup)
{
  const guint length =
      setup->ring ? setup->ring : CLAMP (RING_BYTES / stream->sources[0].size, 32, 4096);
  const char *problem = setup->pool ? source_ask_for_memory (source) : NULL;

  if (!problem)
    problem = source_fill_ring (source, length);
  return !problem || fail (stream, problem);
}

static gboolean
check (Stream *stream, GError **error)
{
  if (!stream_has_failed (stream))
    return TRUE;
  g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, stream->failure);
  return FALSE;
}

Stream *
stream_new (const StreamSetup *setup, GError **error)
{
  g_autoptr (Stream) stream = g_new0 (Stream, 1);
  stream->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  stream->sink = pad_new (stream, GST_PAD_SINK, setup->out_caps);
  stream->spares = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);
  stream->samples = g_array_new (FALSE, FALSE, sizeof (StreamSample));
  stream->on_device = setup->on_device;
  stream->unchecked = setup->unchecked;

  gboolean works = connect_elements (stream, setup);
  /* Here and below the first pad comes last, since it waits for the others. */
  for (guint i = stream->n_sources; works && i-- > 0;)
    works = start_stream (stream, &stream->sources[i]);
  for (guint i = 0; works && i < stream->n_sources; i++)
    works = prepare_source (stream, &stream->sources[i], setup);
  return check (stream, error) ? g_steal_pointer (&stream) : NULL;
}

void
stream_free (Stream *stream)
{
  gst_element_set_state (stream->pipeline, GST_STATE_NULL);
  for (guint i = 0; i < stream->samples->len; i++)
    gst_buffer_unref (g_array_index (stream->samples, StreamSample, i).buffer);
  g_array_unref (stream->samples);
  g_ptr_array_unref (stream->spares);
  for (guint i = 0; i < stream->n_sources; i++)
    source_clear (&stream->sources[i]);
  gst_object_unref (stream->pipeline);
  gst_object_unref (stream->sink);
  g_free (stream->failure);
  g_free (stream);
}

static gboolean
is_released (GstBuffer *buffer)
{
  return GST_MINI_OBJECT_REFCOUNT_VALUE (buffer) == 1 &&
      GST_MINI_OBJECT_REFCOUNT_VALUE (gst_buffer_peek_memory (buffer, 0)) == 1;
}

static gboolean
push_to (Stream *stream, const Source *source, guint64 number)
{
  GstBuffer *buffer = g_ptr_array_index (source->ring, number % source->ring->len);
  while (!is_released (buffer)) {
    if (stream_has_failed (stream))
      return FALSE;
    g_usleep (20);
  }
  /* As a producer would. It is what makes CUDA memory upload its bytes again. */
  if (!stream->on_device) {
    GstMapInfo map;
    if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE))
      return fail (stream, "cannot map an input");
    gst_buffer_unmap (buffer, &map);
  }
  if (source->info.size) {
    GST_BUFFER_DURATION (buffer) = GST_SECOND / 30;
    GST_BUFFER_PTS (buffer) = number * GST_BUFFER_DURATION (buffer);
  }
  GstFlowReturn flow = gst_pad_push (source->pad, gst_buffer_ref (buffer));
  return flow == GST_FLOW_OK || fail (stream, gst_flow_get_name (flow));
}

gboolean
stream_push (Stream *stream)
{
  const guint64 number = stream->pushed++;

  for (guint i = stream->n_sources; i-- > 0;)
    if (!push_to (stream, &stream->sources[i], number))
      return FALSE;
  return TRUE;
}

gboolean
stream_catch_up (Stream *stream)
{
  /* Without the lock, which the output's thread must not have to fight for. */
  for (guint spins = 1;
       __atomic_load_n (&stream->progress.buffers, __ATOMIC_ACQUIRE) < stream->pushed; spins++) {
    if (spins % 4096 == 0 && stream_has_failed (stream))
      return FALSE;
    g_thread_yield ();
  }
  return TRUE;
}

void
stream_drain (Stream *stream)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();
  if (!gst_pad_peer_query (stream->sources[0].pad, query))
    fail (stream, "the elements did not drain");
}

gboolean
stream_finish (Stream *stream, GError **error)
{
  for (guint i = stream->n_sources; i-- > 0;)
    if (!gst_pad_push_event (stream->sources[i].pad, gst_event_new_eos ()))
      fail (stream, "EOS was refused");
  g_mutex_lock (&stream->lock);
  while (!stream->ended && !stream->failure)
    g_cond_wait (&stream->changed, &stream->lock);
  g_mutex_unlock (&stream->lock);
  if (stream_get_input_info (stream) && !stream->unchecked &&
      stream->progress.buffers != stream->pushed)
    fail (stream, "fewer or more frames came out than went in");
  return check (stream, error);
}

StreamProgress
stream_get_progress (Stream *stream)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->lock);
  return stream->progress;
}

gboolean
stream_has_failed (Stream *stream)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->lock);
  return stream->failure != NULL;
}

void
stream_keep_next (Stream *stream)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->lock);
  stream->keep_next = TRUE;
}

guint64
stream_get_pushed (const Stream *stream)
{
  return stream->pushed;
}

guint
stream_get_ring (const Stream *stream)
{
  return stream->sources[0].ring->len;
}

gsize
stream_get_input_size (const Stream *stream)
{
  gsize size = 0;

  for (guint i = 0; i < stream->n_sources; i++)
    size += stream->sources[i].size;
  return size;
}

const guint8 *
stream_get_input (const Stream *stream, guint64 number)
{
  return stream_get_input_of (stream, 0, number);
}

const guint8 *
stream_get_input_of (const Stream *stream, guint pad, guint64 number)
{
  return source_get_bytes (&stream->sources[pad], number % stream->sources[pad].ring->len);
}

const GstVideoInfo *
stream_get_input_info (const Stream *stream)
{
  return stream->sources[0].info.size ? &stream->sources[0].info : NULL;
}

const GstVideoInfo *
stream_get_output_info (const Stream *stream)
{
  return stream->out.size ? &stream->out : NULL;
}

const GArray *
stream_get_samples (const Stream *stream)
{
  return stream->samples;
}

GstStructure *
stream_get_stats (Stream *stream)
{
  g_autoptr (GstElement) subject = gst_bin_get_by_name (GST_BIN (stream->pipeline), "subject");
  GstStructure *stats = NULL;
  if (subject && g_object_class_find_property (G_OBJECT_GET_CLASS (subject), "stats"))
    g_object_get (subject, "stats", &stats, NULL);
  return stats;
}
