/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes raw data, NumPy arrays and encoded pictures. */
#include "cli/run/writer.h"

#include "cli/run/elements.h"
#include "cli/run/npy.h"

#include <gst/video/video.h>

struct MsdagWriter {
  MsdagWriting writing;
  MsdagTarget *target;
  const char *name;
  FILE *file;
  MsdagNpy npy;
  GstVideoInfo video; /* with no format unless the caps are raw video */
  guint64 buffers, bytes;
};

MsdagWriter *
msdag_writer_new (MsdagWriting writing, MsdagTarget *target, const char *name, GError **error)
{
  FILE *file = msdag_target_open (target, error);

  if (!file)
    return NULL;
  /* The header's place is kept until the length is known. */
  if (writing == MSDAG_WRITE_NPY && fseek (file, MSDAG_NPY_HEADER_SIZE, SEEK_SET) != 0) {
    msdag_target_fail (target, error);
    return NULL;
  }
  return g_memdup2 (&(MsdagWriter){ writing, target, name, file }, sizeof (MsdagWriter));
}

static gboolean
set_caps (MsdagWriter *writer, GstCaps *caps, GError **error)
{
  const MsdagNpy last = writer->npy;

  gst_video_info_init (&writer->video);
  if (gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw"))
    gst_video_info_from_caps (&writer->video, caps);
  if (writer->writing != MSDAG_WRITE_NPY)
    return TRUE;

  const char *fault = msdag_npy_describe (&writer->npy, caps) ? NULL : "has no NumPy type";
  if (writer->bytes > 0 && !msdag_npy_is_alike (&last, &writer->npy))
    fault = "changes its shape on the way; resize it in the graph";
  if (fault)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT, "Cannot write %s: the result %s",
        writer->name, fault);
  return fault == NULL;
}

static gboolean
write_bytes (MsdagWriter *writer, const guint8 *bytes, gsize size)
{
  writer->bytes += size;
  return size == 0 || fwrite (bytes, 1, size, writer->file) == size;
}

/* Without the padding after each row, as other programs expect raw video. */
static gboolean
write_plane (MsdagWriter *writer, const GstVideoFrame *frame, guint plane)
{
  const guint8 *rows = GST_VIDEO_FRAME_PLANE_DATA (frame, plane);
  const gsize stride = GST_VIDEO_FRAME_PLANE_STRIDE (frame, plane);
  int components[GST_VIDEO_MAX_COMPONENTS];
  gsize size = 0;

  gst_video_format_info_component (frame->info.finfo, plane, components);
  for (guint i = 0; i < G_N_ELEMENTS (components) && components[i] >= 0; i++)
    size = MAX (size,
        (gsize) GST_VIDEO_FRAME_COMP_WIDTH (frame, components[i]) *
            GST_VIDEO_FRAME_COMP_PSTRIDE (frame, components[i]));
  if (size == 0 || size > stride) /* formats such as v210, whose pixels share bytes */
    size = stride;

  const gsize height = GST_VIDEO_FRAME_COMP_HEIGHT (frame, components[0]);
  if (size == stride)
    return write_bytes (writer, rows, height * size);
  for (gsize y = 0; y < height; y++)
    if (!write_bytes (writer, rows + y * stride, size))
      return FALSE;
  return TRUE;
}

static gboolean
write_contents (MsdagWriter *writer, GstBuffer *buffer)
{
  GstVideoFrame frame;
  GstMapInfo map;
  gboolean written = TRUE;

  if (GST_VIDEO_INFO_FORMAT (&writer->video) == GST_VIDEO_FORMAT_UNKNOWN) {
    if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
      return FALSE;
    written = write_bytes (writer, map.data, map.size);
    gst_buffer_unmap (buffer, &map);
    return written;
  }
  if (!gst_video_frame_map (&frame, &writer->video, buffer, GST_MAP_READ))
    return FALSE;
  for (guint i = 0; written && i < GST_VIDEO_FRAME_N_PLANES (&frame); i++)
    written = write_plane (writer, &frame, i);
  gst_video_frame_unmap (&frame);
  return written;
}

static gboolean
write_buffer (MsdagWriter *writer, GstBuffer *buffer, GError **error)
{
  if (gst_buffer_get_size (buffer) == 0)
    return TRUE;
  if (writer->buffers++ > 0 && writer->writing == MSDAG_WRITE_PICTURE) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
        "Cannot write %s: the result has more than one frame. Write a film, or number the pictures "
        "with a name like frame-%%04d.png",
        writer->name);
    return FALSE;
  }
  if (writer->buffers > 1 && writer->writing == MSDAG_WRITE_PICTURES)
    writer->file = msdag_target_open (writer->target, error);
  if (!writer->file)
    return FALSE;
  /* A player at the other end of a pipe should not have to wait for more. */
  return (write_contents (writer, buffer) && (writer->file != stdout || fflush (stdout) == 0)) ||
      msdag_target_fail (writer->target, error);
}

static GstPadProbeReturn
on_data (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  MsdagWriter *writer = data;
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  if (!writer->file)
    return GST_PAD_PROBE_OK;
  if (GST_IS_BUFFER (info->data)) {
    write_buffer (writer, info->data, &error);
  } else if (GST_IS_BUFFER_LIST (info->data)) {
    for (guint i = 0; !error && i < gst_buffer_list_length (info->data); i++)
      write_buffer (writer, gst_buffer_list_get (info->data, i), &error);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_CAPS) {
    gst_event_parse_caps (info->data, &caps);
    set_caps (writer, caps, &error);
  }
  if (error) {
    writer->file = NULL;
    msdag_elements_post_error (GST_PAD_PARENT (pad), error);
  }
  return GST_PAD_PROBE_OK;
}

void
msdag_writer_attach (MsdagWriter *writer, GstElement *sink)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, on_data, writer, NULL);
}

gboolean
msdag_writer_finish (MsdagWriter *writer, GError **error)
{
  if (writer->writing != MSDAG_WRITE_NPY)
    return TRUE;

  g_autofree char *header = msdag_npy_make_header (&writer->npy, writer->bytes);
  return (fseek (writer->file, 0, SEEK_SET) == 0 &&
             fwrite (header, MSDAG_NPY_HEADER_SIZE, 1, writer->file) == 1) ||
      msdag_target_fail (writer->target, error);
}
