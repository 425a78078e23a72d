/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One input: a file, a URI or standard input, and the streams that are in it. */
#pragma once

#include "cli/run/array.h"
#include "cli/run/target.h"
#include "ir/spec.h"

#include <gst/gst.h>

/* The name of the application message that a source posts when it knows its streams. */
#define MSDAG_SOURCE_READY "msdag-source-ready"
#define MSDAG_MEDIA_BIT(media) (1u << (media))

typedef struct {
  GstPad *pad;
  GstCaps *caps; /* NULL for bytes */
  MsdagMedia media;
  gboolean is_coded; /* AAC, for a film to keep as it is */
  gulong block;
} MsdagTrack;

typedef struct {
  char *name; /* as it was typed */
  char *uri;
  char *sigmf;           /* the path of a recording's metadata, or NULL */
  MsdagArrayFile *array; /* for a .npy */

  /* Set before the start. These have a bit for each MsdagMedia. */
  guint read; /* what the graph can take */
  guint kept; /* what a film may keep beside the graph's result */

  GMutex lock;
  gboolean is_ready; /* then `streams` no longer changes */
  GArray *streams;   /* MsdagTrack */
  char *missing[2];  /* why video or audio cannot be decoded, or NULL */
  GstElement *element;
} MsdagSource;

MsdagSource *msdag_source_new (const char *name, MsdagClaims *claims, GError **error);
void msdag_source_free (MsdagSource *source);

/* Adds the elements. Each stream is held back until msdag_source_release(). */
gboolean msdag_source_add (MsdagSource *source, GstBin *pipeline, GError **error);
/* Notes a "missing-plugin" message, if it is this source's. */
void msdag_source_note_missing (MsdagSource *source, GstMessage *message);
/* Fails if a stream of these media is there, but has no decoder. */
gboolean msdag_source_check_decoders (MsdagSource *source, guint media, GError **error);
/* The first stream of these media, with video before audio. */
const MsdagTrack *msdag_source_find (MsdagSource *source, guint media, GError **error);
/* Links a stream to `sink`, through what it needs to become something that the element takes. */
gboolean msdag_source_link (
    MsdagSource *source, const MsdagTrack *stream, GstPad *sink, GError **error);
void msdag_source_release (MsdagSource *source);
/* Comes before the pipeline stops. A decoder that has failed may still add a stream, and nothing
 * would release that if it were held back. */
void msdag_source_close (MsdagSource *source);
/* Ends the streams where they are, even if the input has stalled. */
void msdag_source_end (MsdagSource *source);
