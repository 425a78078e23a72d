/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The image-orientation tag. */
#include "media/orientation.h"

#include <gst/video/video.h>

static const MsdagOrientation turns[] = {
  [GST_VIDEO_ORIENTATION_90R] = { .transpose = TRUE, .flip_x = TRUE },
  [GST_VIDEO_ORIENTATION_180] = { .flip_x = TRUE, .flip_y = TRUE },
  [GST_VIDEO_ORIENTATION_90L] = { .transpose = TRUE, .flip_y = TRUE },
  [GST_VIDEO_ORIENTATION_HORIZ] = { .flip_x = TRUE },
  [GST_VIDEO_ORIENTATION_VERT] = { .flip_y = TRUE },
  [GST_VIDEO_ORIENTATION_UL_LR] = { .transpose = TRUE },
  [GST_VIDEO_ORIENTATION_UR_LL] = { .transpose = TRUE, .flip_x = TRUE, .flip_y = TRUE },
};

void
msdag_orientation_tags_follow (MsdagOrientationTags *tags, GstEvent *event)
{
  GstVideoOrientationMethod method;
  GstTagList *list;

  gst_event_parse_tag (event, &list);
  const gboolean has_tag =
      gst_video_orientation_from_tag (list, &method) && method < G_N_ELEMENTS (turns);
  const MsdagOrientation turn = turns[has_tag ? method : GST_VIDEO_ORIENTATION_IDENTITY];
  if (gst_tag_list_get_scope (list) == GST_TAG_SCOPE_GLOBAL) {
    tags->global = turn;
  } else {
    tags->stream_has_tag = has_tag;
    tags->stream = turn;
  }
}

MsdagOrientation
msdag_orientation_tags_get (const MsdagOrientationTags *tags)
{
  return tags->stream_has_tag ? tags->stream : tags->global;
}

gboolean
msdag_orientation_equal (MsdagOrientation a, MsdagOrientation b)
{
  return a.transpose == b.transpose && a.flip_x == b.flip_x && a.flip_y == b.flip_y;
}

gboolean
msdag_event_has_orientation (GstEvent *event)
{
  GstTagList *list;

  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return FALSE;
  gst_event_parse_tag (event, &list);
  return gst_tag_list_get_tag_size (list, GST_TAG_IMAGE_ORIENTATION) > 0;
}

GstEvent *
msdag_event_new_upright (GstEvent *event)
{
  GstTagList *list;

  gst_event_parse_tag (event, &list);
  list = gst_tag_list_copy (list);
  gst_tag_list_add (list, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);

  GstEvent *upright = gst_event_new_tag (list);
  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  return upright;
}

gboolean
msdag_event_starts_new_stream (GstPad *pad, GstEvent *event)
{
  g_autoptr (GstEvent) last = gst_pad_get_sticky_event (pad, GST_EVENT_STREAM_START, 0);
  const char *id, *last_id = NULL;

  gst_event_parse_stream_start (event, &id);
  if (last)
    gst_event_parse_stream_start (last, &last_id);
  return g_strcmp0 (id, last_id) != 0;
}
