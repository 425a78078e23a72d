/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What feeds one sink pad: a ring of buffers that hold noise. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  GstPad *pad;
  guint place; /* among its stream's sources */
  GstCaps *caps;
  GstVideoInfo info; /* no `size` unless video */
  gsize size;
  GstBufferPool *pool;
  GPtrArray *ring;
  guint8 *noise;
} Source;

/* Takes `pad`. `size` is that of a buffer that is not video. */
void source_init (Source *source, GstPad *pad, const char *caps, gsize size, guint place);
void source_clear (Source *source);

/* Takes the pool on offer, or for bytes, where a pool has no natural size, an allocator. This and
 * the next return NULL, or what went wrong. */
const char *source_ask_for_memory (Source *source);
const char *source_fill_ring (Source *source, guint length);
/* What buffer i of the ring holds, in the default layout. */
const guint8 *source_get_bytes (const Source *source, gsize i);

/* Random bytes, the same each time. */
guint8 *source_noise_new (gsize size);
