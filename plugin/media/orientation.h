/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The image-orientation tag. */
#pragma once

#include <gst/gst.h>

#include "ir/spec.h"

/* What a stream's latest tag lists say. All zeros for a stream that has had none. */
typedef struct {
  gboolean stream_has_tag;
  MsdagOrientation stream, global;
} MsdagOrientationTags;

/* A tag event replaces the last one of its scope. */
void msdag_orientation_tags_follow (MsdagOrientationTags *tags, GstEvent *event);
/* The stream's own tag counts before the global one. */
MsdagOrientation msdag_orientation_tags_get (const MsdagOrientationTags *tags);

gboolean msdag_orientation_equal (MsdagOrientation a, MsdagOrientation b);
/* Whether `event` is a tag event that has an orientation. */
gboolean msdag_event_has_orientation (GstEvent *event);
/* For such an event, a new one that says that the picture is upright. */
GstEvent *msdag_event_new_upright (GstEvent *event);
/* Whether a stream-start event, which `pad` has not stored yet, ends the last stream and its tags.
 * The same stream may be announced again, as when upstream is linked anew. */
gboolean msdag_event_starts_new_stream (GstPad *pad, GstEvent *event);
