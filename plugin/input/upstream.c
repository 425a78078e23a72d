/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What kind of source feeds a sink pad. */
#include "input/upstream.h"

/* Ends the search in a pipeline that has a loop. */
#define MOST_HOPS 32

static gboolean
count_link (GstElement *element, GstPad *pad, gpointer count)
{
  *(guint *) count += gst_pad_is_linked (pad);
  return TRUE;
}

static gboolean
take_first (GstElement *element, GstPad *pad, gpointer first)
{
  *(GstPad **) first = gst_object_ref (pad);
  return FALSE;
}

gboolean
msdag_upstream_is_shared (GstPad *pad)
{
  g_autoptr (GstPad) sink = gst_object_ref (pad);
  guint links = 0;

  for (int hops = 0; sink && links <= 1 && hops < MOST_HOPS; hops++) {
    g_autoptr (GstPad) source = gst_pad_get_peer (sink);
    g_autoptr (GstObject) parent = source ? gst_pad_get_parent (source) : NULL;

    links = 0;
    gst_clear_object (&sink);
    if (GST_IS_GHOST_PAD (parent)) {
      sink = GST_PAD (g_steal_pointer (&parent));
    } else if (GST_IS_ELEMENT (parent)) {
      gst_element_foreach_src_pad (GST_ELEMENT (parent), count_link, &links);
      gst_element_foreach_sink_pad (GST_ELEMENT (parent), take_first, &sink);
    }
  }
  return links > 1;
}

gint64
msdag_upstream_get_duration (GstPad *pad)
{
  gint64 duration;

  return gst_pad_peer_query_duration (pad, GST_FORMAT_TIME, &duration) ? MAX (duration, 0) : 0;
}
