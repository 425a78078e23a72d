/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Feeds elements from a ring of random buffers through bare pads, and counts what comes out. */
#pragma once

#include <gst/video/video.h>

typedef struct Stream Stream;

typedef struct {
  const char *elements; /* as for gst-launch */
  const char *in_caps;  /* video or audio, or NULL for bytes */
  const char *out_caps; /* NULL takes anything */
  /* NULL, or request pads of the element named "subject", with spaces between them. They are fed in
   * step with its first sink pad. Those of a compositor, which has no other, are laid two by two.
   */
  const char *pads;
  const char *pad_caps; /* for those; NULL for `in_caps` */
  gsize size;           /* of a buffer that is not video */
  gboolean pool;        /* the ring comes from the pool that the elements offer */
  gboolean on_device;   /* neither end maps its buffers while they flow */
  guint ring;           /* 0 chooses at least 32 */
  gboolean unchecked;   /* no output is kept or counted on, so the input may pass through */
} StreamSetup;

/* An output that was kept for checking. */
typedef struct {
  GstBuffer *buffer;
  guint64 number, offset; /* how many buffers and bytes came before it */
} StreamSample;

typedef struct {
  guint64 buffers, bytes;
  gint64 time; /* of the latest, as stream_now() */
} StreamProgress;

/* Monotonic nanoseconds, the same in every process. */
gint64 stream_now (void);

Stream *stream_new (const StreamSetup *setup, GError **error);
void stream_free (Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stream, stream_free)

/* Pushes the ring's next buffer, once the elements have let go of it. */
gboolean stream_push (Stream *stream);
/* Spins until all that was pushed has come out. For video only. */
gboolean stream_catch_up (Stream *stream);
/* Waits until the elements have nothing left to do. */
void stream_drain (Stream *stream);
/* Sends EOS and waits for it. Gives the error behind any earlier FALSE. */
gboolean stream_finish (Stream *stream, GError **error);

/* Any thread may call these three. */
StreamProgress stream_get_progress (Stream *stream);
gboolean stream_has_failed (Stream *stream);
void stream_keep_next (Stream *stream);

guint64 stream_get_pushed (const Stream *stream);
guint stream_get_ring (const Stream *stream);
/* Of one buffer for each pad. */
gsize stream_get_input_size (const Stream *stream);
/* What input buffer `number` held, in the default layout. */
const guint8 *stream_get_input (const Stream *stream, guint64 number);
/* The same for the pad at that place, where 0 is the first. */
const guint8 *stream_get_input_of (const Stream *stream, guint pad, guint64 number);
/* NULL where that side is not video. */
const GstVideoInfo *stream_get_input_info (const Stream *stream);
const GstVideoInfo *stream_get_output_info (const Stream *stream);
/* StreamSample: the second output, and each that was asked for. */
const GArray *stream_get_samples (const Stream *stream);
/* The `stats` of the element named "subject", or NULL. */
GstStructure *stream_get_stats (Stream *stream);
