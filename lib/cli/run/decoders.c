/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses and watches the decoders of pictures. */
#include "cli/run/decoders.h"

#include "cli/run/elements.h"
#include "cli/run/still.h"

#define PIXBUF "gdkpixbufdec"
#define STILL "msdag-still"

static char *
find_fault (const MsdagStill *still, gboolean is_whole)
{
  if (still->tiff_fault)
    return g_strdup_printf (
        "GStreamer misreads a TIFF with %s. Convert it to PNG first.", still->tiff_fault);
  return g_strdup (still->is_cut_jpeg && is_whole ? "the JPEG is cut short." : NULL);
}

/* `known` is the MsdagStill of a whole file. Of any other stream, only the start can be seen. */
static GstPadProbeReturn
examine_input (GstPad *pad, GstPadProbeInfo *info, gpointer known)
{
  GstElement *decoder = GST_PAD_PARENT (pad);
  MsdagStill still = { 0 };
  GstMapInfo map;

  if (known) {
    still = *(const MsdagStill *) known;
  } else if (gst_buffer_map (info->data, &map, GST_MAP_READ)) {
    still = msdag_still_examine (map.data, map.size);
    gst_buffer_unmap (info->data, &map);
  }

  g_autofree char *fault = find_fault (&still, known != NULL);
  if (fault) {
    GST_ELEMENT_ERROR (decoder, STREAM, DECODE, ("%s", fault), (NULL));
    return GST_PAD_PROBE_DROP;
  }
  if (still.orientation)
    gst_pad_send_event (pad,
        gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, still.orientation, NULL)));
  return GST_PAD_PROBE_REMOVE;
}

void
msdag_decoders_stamp (GstBuffer *buffer, guint64 frame)
{
  GST_BUFFER_PTS (buffer) = gst_util_uint64_scale (frame, GST_SECOND, MSDAG_FRAME_RATE);
  GST_BUFFER_DURATION (buffer) =
      gst_util_uint64_scale (frame + 1, GST_SECOND, MSDAG_FRAME_RATE) - GST_BUFFER_PTS (buffer);
}

/* Pictures that are in no container have no times, which a muxer and the reports need. */
static GstPadProbeReturn
give_time (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  const guint64 frame = (*(guint64 *) count)++;

  if (!GST_BUFFER_PTS_IS_VALID (info->data)) {
    info->data = gst_buffer_make_writable (info->data);
    msdag_decoders_stamp (info->data, frame);
  }
  return GST_PAD_PROBE_OK;
}

static void
on_element_added (GstBin *decoder, GstBin *bin, GstElement *element, gpointer known)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  const char *name = factory ? GST_OBJECT_NAME (factory) : "";

  /* It gives all frames one timestamp, and often never ends. */
  if (g_str_equal (name, "avdemux_gif"))
    GST_ELEMENT_ERROR (bin, STREAM, DEMUX,
        ("GStreamer does not read GIF reliably. Convert it first, as with ffmpeg -i x.gif x.mkv"),
        (NULL));
  if (g_regex_match_simple ("(jpeg|webp|pixbuf)dec$|_webp$", name, 0, 0))
    gst_pad_add_probe (
        element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, examine_input, known, NULL);
  if (factory &&
      gst_element_factory_list_is_type (
          factory, GST_ELEMENT_FACTORY_TYPE_DECODER | GST_ELEMENT_FACTORY_TYPE_MEDIA_IMAGE))
    gst_pad_add_probe (
        element->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, give_time, g_new0 (guint64, 1), g_free);
  /* jpegdec's default transform is off by up to 30 levels in a picture of high quality. */
  if (g_str_has_suffix (name, "jpegdec"))
    gst_util_set_object_arg (G_OBJECT (element), "idct-method", "islow");
}

/* NULL unless it is a regular file, and a picture that needs care. */
static MsdagStill *
examine_file (const char *path)
{
  g_autoptr (GMappedFile) file = path && g_file_test (path, G_FILE_TEST_IS_REGULAR)
      ? g_mapped_file_new (path, FALSE, NULL)
      : NULL;

  if (!file)
    return NULL;

  const MsdagStill still = msdag_still_examine (
      (const guint8 *) g_mapped_file_get_contents (file), g_mapped_file_get_length (file));
  return still.orientation || still.is_colour_jpeg || still.is_cut_jpeg || still.tiff_fault
      ? g_memdup2 (&still, sizeof still)
      : NULL;
}

/* jpegdec reduces all chroma to 4:2:0, cannot read CMYK, and takes the gain map in a phone's
 * photograph for a second frame. But only it reads Motion JPEG, so the file's name decides. */
static gboolean
needs_pixbuf (const MsdagStill *still, const char *uri)
{
  /* Some builds, such as conda-forge's, lack it. They still read an ordinary JPEG. */
  g_autoptr (GstElementFactory) pixbuf = gst_element_factory_find (PIXBUF);

  return still->is_colour_jpeg && pixbuf &&
      g_regex_match_simple ("\\.(jpe?g|jfif|mpo)$", uri, G_REGEX_CASELESS, 0);
}

/* decodebin would never give it a JPEG. */
static gboolean
add_pixbuf (GstElement *next, const char *path, const char *name, MsdagStill *still, GError **error)
{
  GstBin *pipeline = GST_BIN (GST_OBJECT_PARENT (next));
  GstElement *reader = msdag_elements_add (pipeline, "filesrc", error);
  GstElement *decoder = reader ? msdag_elements_add (pipeline, PIXBUF, error) : NULL;

  if (!decoder)
    return FALSE;
  g_object_set (reader, "location", path, NULL);
  msdag_elements_set_subject (reader, "read", name);
  msdag_elements_set_subject (decoder, "read", name);
  on_element_added (NULL, pipeline, decoder, still);
  return msdag_elements_link (reader, decoder, error) && msdag_elements_link (decoder, next, error);
}

GstElement *
msdag_decoders_add (GstBin *pipeline, const char *uri, const char *name, GError **error)
{
  g_autofree char *path = g_filename_from_uri (uri, NULL, NULL);
  MsdagStill *still = examine_file (path);
  const gboolean is_pixbuf = still && needs_pixbuf (still, uri);

  GstElement *bin = msdag_elements_add (pipeline, is_pixbuf ? "decodebin" : "uridecodebin", error);
  if (!bin) {
    g_free (still);
    return NULL;
  }
  g_object_set_data_full (G_OBJECT (bin), STILL, still, g_free);
  if (is_pixbuf)
    return add_pixbuf (bin, path, name, still, error) ? bin : NULL;
  g_object_set (bin, "uri", uri, NULL);
  g_signal_connect (bin, "deep-element-added", G_CALLBACK (on_element_added), still);
  return bin;
}
