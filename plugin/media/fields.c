/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of interlaced frames, as caps and buffer flags tell of them. */
#include "media/fields.h"

#include "picture/describe.h"

#define INTERLACED ((guint) GST_VIDEO_BUFFER_FLAG_INTERLACED)
#define TOP_FIRST ((guint) GST_VIDEO_BUFFER_FLAG_TFF)
#define FIELD_FLAGS                                                                                \
  (INTERLACED | TOP_FIRST | GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD)

static gboolean
says_top_first (const MsdagFormat *format)
{
  return GST_VIDEO_INFO_FIELD_ORDER (&format->video) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
}

guint
msdag_fields_get_meta_flags (GstBuffer *buffer)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const guint flags = meta ? meta->flags : 0;

  return (flags & GST_VIDEO_FRAME_FLAG_INTERLACED ? INTERLACED : 0) |
      (flags & GST_VIDEO_FRAME_FLAG_TFF ? TOP_FIRST : 0);
}

guint
msdag_fields_of_frame (const MsdagFormat *format, guint flags)
{
  const MsdagInterlacing interlacing = format->spec.interlacing;

  if (interlacing == MSDAG_PROGRESSIVE)
    return 0;
  return (interlacing == MSDAG_INTERLEAVED || (flags & INTERLACED) ? MSDAG_FRAME_INTERLACED : 0) |
      (says_top_first (format) || (flags & TOP_FIRST) ? MSDAG_FRAME_TOP_FIRST : 0);
}

guint
msdag_fields_relabel (
    guint flags, const MsdagFormat *from, const MsdagPicture *picture, const MsdagFormat *to)
{
  if (from->spec.interlacing == MSDAG_PROGRESSIVE && to->spec.interlacing == MSDAG_PROGRESSIVE)
    return flags;
  if (picture->interlacing == MSDAG_PROGRESSIVE) {
    flags &= ~FIELD_FLAGS;
    if (to->spec.interlacing == MSDAG_INTERLEAVED)
      flags |= INTERLACED | (says_top_first (to) ? TOP_FIRST : 0);
    return flags;
  }

  const gboolean swaps = msdag_picture_swaps_fields (picture);
  if (!swaps && to->spec.interlacing == from->spec.interlacing)
    return flags;

  /* RFF and ONEFIELD speak of the first field, whichever that is, so they stay. */
  const guint fields = msdag_fields_of_frame (from, flags);
  const gboolean top_first = ((fields & MSDAG_FRAME_TOP_FIRST) != 0) != swaps;
  return (flags & ~TOP_FIRST) | (top_first ? TOP_FIRST : 0) |
      (fields & MSDAG_FRAME_INTERLACED ? INTERLACED : 0);
}
