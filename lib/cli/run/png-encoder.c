/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Has libpng make a file of each frame. */
#include "cli/run/png-encoder.h"

#include <png.h>

struct _MsdagPngEncoder {
  GstVideoEncoder parent;
  GstVideoInfo input;
};

G_DEFINE_TYPE (MsdagPngEncoder, msdag_png_encoder, GST_TYPE_VIDEO_ENCODER)

static void
write_bytes (png_struct *png, png_byte *bytes, size_t size)
{
  g_string_append_len (png_get_io_ptr (png), (const char *) bytes, (gssize) size);
}

static guint8 *
get_row (const GstVideoFrame *picture, gsize y)
{
  return (guint8 *) GST_VIDEO_FRAME_PLANE_DATA (picture, 0) +
      y * GST_VIDEO_FRAME_PLANE_STRIDE (picture, 0);
}

/* GStreamer has no RGB of 16 bits, so such a result comes with an alpha that it never had. */
static gboolean
has_idle_alpha (const GstVideoFrame *picture)
{
  if (GST_VIDEO_FRAME_FORMAT (picture) != GST_VIDEO_FORMAT_RGBA64_BE)
    return FALSE;
  for (int y = 0; y < picture->info.height; y++)
    for (gsize x = 0; x < (gsize) picture->info.width; x++)
      if (GST_READ_UINT16_BE (get_row (picture, y) + 8 * x + 6) != G_MAXUINT16)
        return FALSE;
  return TRUE;
}

static gboolean
write_picture (const GstVideoFrame *picture, GString *file, png_struct *png, png_info *info)
{
  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  const GstVideoInfo *video = &picture->info;
  const gboolean drops_alpha = has_idle_alpha (picture);
  png_set_write_fn (png, file, write_bytes, NULL);
  png_set_IHDR (png, info, video->width, video->height, (int) GST_VIDEO_INFO_COMP_DEPTH (video, 0),
      (GST_VIDEO_INFO_IS_RGB (video) ? PNG_COLOR_MASK_COLOR : 0) |
          (GST_VIDEO_INFO_HAS_ALPHA (video) && !drops_alpha ? PNG_COLOR_MASK_ALPHA : 0),
      PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info (png, info);
  if (drops_alpha)
    png_set_filler (png, 0, PNG_FILLER_AFTER);
  for (int y = 0; y < video->height; y++)
    png_write_row (png, get_row (picture, y));
  png_write_end (png, info);
  return TRUE;
}

static GstBuffer *
encode (const GstVideoFrame *picture)
{
  png_struct *png = png_create_write_struct (PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_info *info = png_create_info_struct (png);
  GString *file = g_string_new (NULL);
  const gboolean is_written = info && write_picture (picture, file, png, info);
  g_autoptr (GBytes) bytes = g_string_free_to_bytes (file);

  png_destroy_write_struct (&png, &info);
  return is_written ? gst_buffer_new_wrapped_bytes (bytes) : NULL;
}

static GstFlowReturn
handle_frame (GstVideoEncoder *encoder, GstVideoCodecFrame *frame)
{
  GstVideoFrame picture;

  if (gst_video_frame_map (
          &picture, &MSDAG_PNG_ENCODER (encoder)->input, frame->input_buffer, GST_MAP_READ)) {
    frame->output_buffer = encode (&picture);
    gst_video_frame_unmap (&picture);
  }
  if (!frame->output_buffer) {
    GST_ELEMENT_ERROR (encoder, STREAM, ENCODE, ("the frame cannot be encoded."), (NULL));
    gst_video_encoder_finish_frame (encoder, frame);
    return GST_FLOW_ERROR;
  }
  GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT (frame);
  return gst_video_encoder_finish_frame (encoder, frame);
}

static gboolean
set_format (GstVideoEncoder *encoder, GstVideoCodecState *state)
{
  MSDAG_PNG_ENCODER (encoder)->input = state->info;
  gst_video_codec_state_unref (
      gst_video_encoder_set_output_state (encoder, gst_caps_new_empty_simple ("image/png"), state));
  return TRUE;
}

static void
msdag_png_encoder_class_init (MsdagPngEncoderClass *class)
{
  static GstStaticPadTemplate pads[] = {
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (GST_VIDEO_CAPS_MAKE (MSDAG_PNG_FORMATS))),
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("image/png")),
  };
  GstElementClass *element = GST_ELEMENT_CLASS (class);

  for (guint i = 0; i < G_N_ELEMENTS (pads); i++)
    gst_element_class_add_static_pad_template (element, &pads[i]);
  gst_element_class_set_static_metadata (
      element, "PNG encoder", "Codec/Encoder/Image", "Encodes PNG", "The msdagbin project");
  GST_VIDEO_ENCODER_CLASS (class)->set_format = set_format;
  GST_VIDEO_ENCODER_CLASS (class)->handle_frame = handle_frame;
}

static void
msdag_png_encoder_init (MsdagPngEncoder *self)
{
}
