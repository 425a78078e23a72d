/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a stream into PNG files, and has libpng decode each with all its bits. */
#include "cli/run/png-decoder.h"

#include "cli/run/elements.h"
#include "cli/run/still.h"
#include "formats/spec.h"

#include <png.h>

#define FORMATS "{ RGB, RGBA, GRAY8, GRAY16_LE, RGBA64_LE }"
#define SIGNATURE 0x89504e47
#define SIGNATURE_SIZE 8
#define LAST_CHUNK 0x49454e44
#define CHUNK_OVERHEAD 12 /* a length, a name and a checksum */

struct _MsdagPngDecoder {
  GstVideoDecoder parent;
  GstVideoCodecState *input;
  gboolean has_had_file;
  const char *orientation; /* as it was last tagged, or NULL */
  /* Of the file that is being decoded. They are here so that they outlive libpng's long jump. */
  GstBuffer *file;
  gsize at;
  GstVideoFrame picture;
};

G_DEFINE_TYPE (MsdagPngDecoder, msdag_png_decoder, GST_TYPE_VIDEO_DECODER)

static guint32
peek_number (GstAdapter *adapter, gsize at)
{
  guint32 number;

  gst_adapter_copy (adapter, &number, at, sizeof number);
  return GUINT32_FROM_BE (number);
}

/* Passes on one piece at a time: a signature, or a chunk. What lies between files is dropped, as
 * editors leave old bytes there. */
static GstFlowReturn
parse (GstVideoDecoder *decoder, GstVideoCodecFrame *frame, GstAdapter *adapter, gboolean at_eos)
{
  const gsize size = gst_adapter_available (adapter);

  if (size < CHUNK_OVERHEAD)
    return GST_VIDEO_DECODER_FLOW_NEED_DATA;
  if (gst_video_decoder_get_pending_frame_size (decoder) == 0) {
    const gssize start = gst_adapter_masked_scan_uint32 (adapter, G_MAXUINT32, SIGNATURE, 0, size);

    if (start == 0)
      gst_video_decoder_add_to_frame (decoder, SIGNATURE_SIZE);
    else
      gst_adapter_flush (adapter, start > 0 ? (gsize) start : size - SIGNATURE_SIZE);
    return GST_FLOW_OK;
  }

  const gsize length = (gsize) peek_number (adapter, 0) + CHUNK_OVERHEAD;
  const gboolean is_last = peek_number (adapter, 4) == LAST_CHUNK;
  if (size < length)
    return GST_VIDEO_DECODER_FLOW_NEED_DATA;
  gst_video_decoder_add_to_frame (decoder, (int) length);
  return is_last ? gst_video_decoder_have_frame (decoder) : GST_FLOW_OK;
}

/* Ctrl-C also stops the program that feeds a pipe, in the middle of a file. */
static GstFlowReturn
finish (GstVideoDecoder *decoder)
{
  if (!MSDAG_PNG_DECODER (decoder)->has_had_file) {
    GST_ELEMENT_ERROR (decoder, STREAM, DECODE, ("the PNG is cut short."), (NULL));
    return GST_FLOW_ERROR;
  }
  if (gst_video_decoder_get_pending_frame_size (decoder) > 0)
    GST_ELEMENT_WARNING (
        decoder, STREAM, DECODE, ("The last PNG is cut short, and is left out."), (NULL));
  return GST_FLOW_OK;
}

/* Tags the file's orientation. Fails if libpng would read only the first of its frames. */
static gboolean
examine (MsdagPngDecoder *self)
{
  MsdagStill still = { 0 };
  GstMapInfo map;

  if (gst_buffer_map (self->file, &map, GST_MAP_READ)) {
    still = msdag_still_examine (map.data, map.size);
    gst_buffer_unmap (self->file, &map);
  }
  if (still.orientation != self->orientation) {
    g_autoptr (GstTagList) tags = gst_tag_list_new (
        GST_TAG_IMAGE_ORIENTATION, still.orientation ? still.orientation : "rotate-0", NULL);

    gst_video_decoder_merge_tags (GST_VIDEO_DECODER (self), tags, GST_TAG_MERGE_REPLACE);
    self->orientation = still.orientation;
  }
  if (still.is_animated_png)
    GST_ELEMENT_ERROR (self, STREAM, DECODE,
        ("the PNG is animated. Convert it first, as with ffmpeg -i x.png x.mkv"), (NULL));
  return !still.is_animated_png;
}

static void
read_bytes (png_struct *png, png_byte *bytes, size_t size)
{
  MsdagPngDecoder *self = png_get_io_ptr (png);

  if (gst_buffer_extract (self->file, self->at, bytes, size) != size)
    png_error (png, "it ends too early");
  self->at += size;
}

static void
fail (png_struct *png, const char *cause)
{
  GST_ELEMENT_ERROR (
      png_get_error_ptr (png), STREAM, DECODE, ("the PNG is damaged: %s.", cause), (NULL));
  png_longjmp (png, 1);
}

/* libpng warns only of chunks that hold no pixels. */
static void
ignore (png_struct *png, const char *warning)
{
}

/* Has libpng widen the pixels to a format that GStreamer knows. */
static GstVideoFormat
choose_format (png_struct *png, png_info *info)
{
  const int type = png_get_color_type (png, info);
  const gboolean is_deep = png_get_bit_depth (png, info) == 16;
  const gboolean has_alpha =
      type & PNG_COLOR_MASK_ALPHA || png_get_valid (png, info, PNG_INFO_tRNS);

  png_set_expand (png);
  png_set_swap (png);
  if (type == PNG_COLOR_TYPE_GRAY && !has_alpha)
    return is_deep ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_GRAY8;
  png_set_gray_to_rgb (png);
  if (!is_deep)
    return has_alpha ? GST_VIDEO_FORMAT_RGBA : GST_VIDEO_FORMAT_RGB;
  png_set_add_alpha (png, G_MAXUINT16, PNG_FILLER_AFTER);
  return GST_VIDEO_FORMAT_RGBA64_LE;
}

/* A size that the element would refuse is refused before it takes any memory. */
static gboolean
describe_picture (MsdagPngDecoder *self, png_struct *png, png_info *info, GstVideoInfo *video)
{
  const GstVideoFormat format = choose_format (png, info);
  g_autofree char *text = g_strdup_printf ("%s:%ux%u", gst_video_format_to_string (format),
      png_get_image_width (png, info), png_get_image_height (png, info));
  g_autoptr (GError) error = NULL;
  MsdagSpec spec;

  if (msdag_spec_parse (&spec, text, &error))
    return gst_video_info_set_format (video, format, spec.width, spec.height);
  msdag_elements_post_error (GST_ELEMENT (self), error);
  return FALSE;
}

/* Maps the frame's new output as `picture`. */
static GstFlowReturn
prepare_picture (MsdagPngDecoder *self, GstVideoCodecFrame *frame, const GstVideoInfo *wanted)
{
  GstVideoDecoder *decoder = GST_VIDEO_DECODER (self);
  g_autoptr (GstVideoCodecState) state = gst_video_decoder_get_output_state (decoder);

  if (!state || state->info.finfo != wanted->finfo || state->info.width != wanted->width ||
      state->info.height != wanted->height) {
    g_clear_pointer (&state, gst_video_codec_state_unref);
    state = gst_video_decoder_set_output_state (
        decoder, GST_VIDEO_INFO_FORMAT (wanted), wanted->width, wanted->height, self->input);
    state->info.colorimetry = wanted->colorimetry; /* a container's is often wrong */
  }

  const GstFlowReturn flow = gst_video_decoder_allocate_output_frame (decoder, frame);
  if (flow != GST_FLOW_OK)
    return flow;
  return gst_video_frame_map (&self->picture, &state->info, frame->output_buffer, GST_MAP_WRITE)
      ? GST_FLOW_OK
      : GST_FLOW_ERROR;
}

static GstFlowReturn
read_picture (MsdagPngDecoder *self, GstVideoCodecFrame *frame, png_struct *png, png_info *info)
{
  GstVideoInfo wanted;

  if (setjmp (png_jmpbuf (png)))
    return GST_FLOW_ERROR;
  png_set_read_fn (png, self, read_bytes);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info (png, info);
  if (!describe_picture (self, png, info, &wanted))
    return GST_FLOW_ERROR;

  const int passes = png_set_interlace_handling (png);
  const GstFlowReturn flow = prepare_picture (self, frame, &wanted);
  if (flow != GST_FLOW_OK)
    return flow;

  guint8 *rows = GST_VIDEO_FRAME_PLANE_DATA (&self->picture, 0);
  const gsize stride = GST_VIDEO_FRAME_PLANE_STRIDE (&self->picture, 0);
  for (int pass = 0; pass < passes; pass++)
    for (int y = 0; y < wanted.height; y++)
      png_read_row (png, rows + y * stride, NULL);
  return GST_FLOW_OK;
}

static GstFlowReturn
handle_frame (GstVideoDecoder *decoder, GstVideoCodecFrame *frame)
{
  MsdagPngDecoder *self = MSDAG_PNG_DECODER (decoder);
  png_struct *png = png_create_read_struct (PNG_LIBPNG_VER_STRING, self, fail, ignore);
  png_info *info = png_create_info_struct (png);

  self->file = frame->input_buffer;
  self->has_had_file = TRUE;
  self->at = 0;
  self->picture.buffer = NULL;

  const GstFlowReturn flow =
      info && examine (self) ? read_picture (self, frame, png, info) : GST_FLOW_ERROR;
  png_destroy_read_struct (&png, &info, NULL);
  if (self->picture.buffer)
    gst_video_frame_unmap (&self->picture);
  if (flow == GST_FLOW_OK)
    return gst_video_decoder_finish_frame (decoder, frame);
  gst_video_decoder_release_frame (decoder, frame);
  return flow;
}

static gboolean
stop (GstVideoDecoder *decoder)
{
  g_clear_pointer (&MSDAG_PNG_DECODER (decoder)->input, gst_video_codec_state_unref);
  return TRUE;
}

static gboolean
set_format (GstVideoDecoder *decoder, GstVideoCodecState *state)
{
  stop (decoder);
  MSDAG_PNG_DECODER (decoder)->input = gst_video_codec_state_ref (state);
  return TRUE;
}

static void
msdag_png_decoder_class_init (MsdagPngDecoderClass *class)
{
  static GstStaticPadTemplate pads[] = {
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("image/png")),
    GST_STATIC_PAD_TEMPLATE (
        "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_VIDEO_CAPS_MAKE (FORMATS))),
  };
  GstElementClass *element = GST_ELEMENT_CLASS (class);
  GstVideoDecoderClass *decoder = GST_VIDEO_DECODER_CLASS (class);

  for (guint i = 0; i < G_N_ELEMENTS (pads); i++)
    gst_element_class_add_static_pad_template (element, &pads[i]);
  gst_element_class_set_static_metadata (
      element, "PNG decoder", "Codec/Decoder/Image", "Decodes PNG", "The msdagbin project");
  decoder->stop = stop;
  decoder->set_format = set_format;
  decoder->parse = parse;
  decoder->finish = finish;
  decoder->handle_frame = handle_frame;
}

static void
msdag_png_decoder_init (MsdagPngDecoder *self)
{
  gst_video_decoder_set_packetized (GST_VIDEO_DECODER (self), FALSE);
}
