/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What kind of source feeds a sink pad. */
#include "input/upstream.h"

/* Ends the search in a pipeline that has a loop. */
#define MOST_HOPS 32

/* The sink pad whose data leaves by `pad`; the first, if there are several. */
static GstPad *
get_feeding_pad (GstPad *pad)
{
  GstIterator *links = gst_pad_iterate_internal_links (pad);
  g_auto (GValue) link = G_VALUE_INIT;

  if (!links)
    return NULL;

  const gboolean found = gst_iterator_next (links, &link) == GST_ITERATOR_OK;
  gst_iterator_free (links);
  return found ? g_value_dup_object (&link) : NULL;
}

GPtrArray *
msdag_upstream_list_pads (GstPad *pad, MsdagPadTest leads_on)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);
  GstPad *source = gst_pad_get_peer (pad);

  while (source) {
    g_ptr_array_add (pads, source);

    g_autoptr (GstPad) sink =
        pads->len < MOST_HOPS && leads_on (source) ? get_feeding_pad (source) : NULL;
    source = sink ? gst_pad_get_peer (sink) : NULL;
  }
  return pads;
}

static gboolean
belongs_to (GstPad *pad, const char *const *factories)
{
  g_autoptr (GstObject) parent = gst_pad_get_parent (pad);
  GstElementFactory *factory =
      GST_IS_ELEMENT (parent) ? gst_element_get_factory (GST_ELEMENT (parent)) : NULL;

  return factory && g_strv_contains (factories, GST_OBJECT_NAME (factory));
}

/* Nothing in a pad's caps or flags says that its element never cuts or joins buffers. */
static gboolean
keeps_buffers_whole (GstPad *pad)
{
  static const char *const factories[] = { "queue", "multiqueue", "tee", "capsfilter", "identity",
    "valve", NULL };

  return GST_IS_PROXY_PAD (pad) || belongs_to (pad, factories);
}

gboolean
msdag_upstream_gives_datagrams (GstPad *pad)
{
  static const char *const factories[] = { "udpsrc", NULL };
  g_autoptr (GPtrArray) pads = msdag_upstream_list_pads (pad, keeps_buffers_whole);

  return pads->len > 0 && belongs_to (g_ptr_array_index (pads, pads->len - 1), factories);
}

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
