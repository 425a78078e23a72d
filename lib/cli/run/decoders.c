/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Watches which decoders are chosen, for JPEG and GIF. */
#include "cli/run/decoders.h"

#include "cli/run/exif.h"

static GstPadProbeReturn
send_orientation (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstMapInfo map;

  if (gst_buffer_map (info->data, &map, GST_MAP_READ)) {
    const char *orientation = msdag_exif_find_orientation (map.data, map.size);

    gst_buffer_unmap (info->data, &map);
    if (orientation)
      gst_pad_send_event (
          pad, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL)));
  }
  return GST_PAD_PROBE_REMOVE;
}

static void
on_element_added (GstBin *decoder, GstBin *bin, GstElement *element, gpointer data)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  /* It gives all frames one timestamp, and often never ends. */
  if (factory && g_str_equal (GST_OBJECT_NAME (factory), "avdemux_gif"))
    GST_ELEMENT_ERROR (bin, STREAM, DEMUX,
        ("GStreamer does not read GIF reliably. Convert it first, as with ffmpeg -i x.gif x.mkv"),
        (NULL));
  if (!factory || !g_str_has_suffix (GST_OBJECT_NAME (factory), "jpegdec"))
    return;
  gst_pad_add_probe (
      element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, send_orientation, NULL, NULL);
  /* jpegdec's default transform is off by up to 30 levels in a picture of high quality. */
  gst_util_set_object_arg (G_OBJECT (element), "idct-method", "islow");
}

void
msdag_decoders_mend (GstElement *bin)
{
  g_signal_connect (bin, "deep-element-added", G_CALLBACK (on_element_added), NULL);
}
