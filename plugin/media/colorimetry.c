/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Translates between GStreamer's names for colour and the library's description of it. */
#include "media/colorimetry.h"

/* Mastering luminance counts in these steps for each cd/m2. */
#define LUMINANCE_STEPS 10000.0

static const GstVideoColorMatrix matrices[] = {
  [MSDAG_MATRIX_BT709] = GST_VIDEO_COLOR_MATRIX_BT709,
  [MSDAG_MATRIX_BT601] = GST_VIDEO_COLOR_MATRIX_BT601,
  [MSDAG_MATRIX_BT2020] = GST_VIDEO_COLOR_MATRIX_BT2020,
  [MSDAG_MATRIX_SMPTE240M] = GST_VIDEO_COLOR_MATRIX_SMPTE240M,
  [MSDAG_MATRIX_FCC] = GST_VIDEO_COLOR_MATRIX_FCC,
};

static MsdagMatrix
matrix_of (GstVideoColorMatrix matrix)
{
  for (guint i = 0; i < G_N_ELEMENTS (matrices); i++)
    if (matrices[i] == matrix)
      return (MsdagMatrix) i;
  return MSDAG_MATRIX_BT709;
}

static MsdagTransfer
transfer_of (GstVideoTransferFunction transfer)
{
  switch (transfer) {
    case GST_VIDEO_TRANSFER_GAMMA10:
      return MSDAG_TRANSFER_LINEAR;
    case GST_VIDEO_TRANSFER_GAMMA18:
      return MSDAG_TRANSFER_GAMMA18;
    case GST_VIDEO_TRANSFER_GAMMA20:
      return MSDAG_TRANSFER_GAMMA20;
    case GST_VIDEO_TRANSFER_LOG100:
      return MSDAG_TRANSFER_LOG100;
    case GST_VIDEO_TRANSFER_LOG316:
      return MSDAG_TRANSFER_LOG316;
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return MSDAG_TRANSFER_PQ;
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return MSDAG_TRANSFER_HLG;
    default:
      return MSDAG_TRANSFER_SDR;
  }
}

static MsdagPrimaries
primaries_of (GstVideoColorPrimaries primaries)
{
  if (primaries == GST_VIDEO_COLOR_PRIMARIES_BT709 ||
      primaries == GST_VIDEO_COLOR_PRIMARIES_BT470BG ||
      primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTE170M ||
      primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTE240M ||
      (guint) primaries > GST_VIDEO_COLOR_PRIMARIES_EBU3213)
    return (MsdagPrimaries){ 0 };

  const GstVideoColorPrimariesInfo *p = gst_video_color_primaries_get_info (primaries);
  return (
      MsdagPrimaries){ { { p->Rx, p->Ry }, { p->Gx, p->Gy }, { p->Bx, p->By }, { p->Wx, p->Wy } } };
}

MsdagColour
msdag_colorimetry_get_colour (const GstVideoColorimetry *names, const MsdagColour *otherwise)
{
  MsdagColour colour = *otherwise;

  colour.matrix = matrix_of (names->matrix);
  if (names->transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    colour.transfer = transfer_of (names->transfer);
  if (names->primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    colour.primaries = primaries_of (names->primaries);
  return colour;
}

gboolean
msdag_colorimetry_suits (const GstVideoColorimetry *names, GstVideoFormat format)
{
  return names->matrix != GST_VIDEO_COLOR_MATRIX_RGB ||
      !GST_VIDEO_FORMAT_INFO_IS_YUV (gst_video_format_get_info (format));
}

static double
read_peak (const GstStructure *fields)
{
  const char *mastering = gst_structure_get_string (fields, "mastering-display-info");
  const char *content = gst_structure_get_string (fields, "content-light-level");
  GstVideoMasteringDisplayInfo display;
  GstVideoContentLightLevel level;

  if (mastering && gst_video_mastering_display_info_from_string (&display, mastering) &&
      display.max_display_mastering_luminance > 0)
    return display.max_display_mastering_luminance / LUMINANCE_STEPS;
  if (content && gst_video_content_light_level_from_string (&level, content))
    return level.max_content_light_level;
  return 0;
}

/* Replaces the parts of `names` that `given` knows. */
static void
overlay (GstVideoColorimetry *names, const GstVideoColorimetry *given)
{
  if (given->range != GST_VIDEO_COLOR_RANGE_UNKNOWN)
    names->range = given->range;
  if (given->matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN)
    names->matrix = given->matrix;
  if (given->transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    names->transfer = given->transfer;
  if (given->primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    names->primaries = given->primaries;
}

/* gst_video_info_from_caps() will not do: it discards a colorimetry that has no matrix, range and
 * all, and whenever it falls back on its default colorimetry, it discards the chroma site too. */
void
msdag_colorimetry_read (const GstStructure *fields, GstVideoInfo *info, MsdagSpec *spec)
{
  const char *text = gst_structure_get_string (fields, "colorimetry");
  const char *site = gst_structure_get_string (fields, "chroma-site");
  GstVideoColorimetry given = { 0 };
  GstVideoInfo usual;

  gst_video_info_set_format (&usual, GST_VIDEO_INFO_FORMAT (info), info->width, info->height);
  info->colorimetry = usual.colorimetry;
  if (text && gst_video_colorimetry_from_string (&given, text) &&
      msdag_colorimetry_suits (&given, GST_VIDEO_INFO_FORMAT (info)))
    overlay (&info->colorimetry, &given);
  info->chroma_site =
      site ? gst_video_chroma_site_from_string (site) : GST_VIDEO_CHROMA_SITE_UNKNOWN;
  /* GStreamer's default, which each version applies in other cases than the next. */
  if (info->chroma_site == GST_VIDEO_CHROMA_SITE_UNKNOWN)
    info->chroma_site =
        info->height > 576 ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_NONE;

  spec->colour = msdag_colorimetry_get_colour (&info->colorimetry, &(MsdagColour){ 0 });
  if (!GST_VIDEO_INFO_IS_YUV (info))
    spec->colour.matrix = MSDAG_MATRIX_BT709;
  if (spec->colour.transfer == MSDAG_TRANSFER_PQ)
    spec->colour.peak = read_peak (fields);
  spec->full_range = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  spec->cosited_x = (info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0;
  spec->cosited_y = (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0;
}

GstVideoColorimetry
msdag_colorimetry_describe (const MsdagSpec *spec, const GstVideoInfo *input, gboolean same_light)
{
  GstVideoColorimetry own = {
    .range = spec->full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235,
  };
  GstVideoInfo usual;

  gst_video_info_set_format (
      &usual, gst_video_format_from_string (spec->format), spec->width, spec->height);
  /* Grey that is made from ordinary colour video is plain grey. */
  const gboolean is_plain_grey = GST_VIDEO_INFO_IS_GRAY (&usual) &&
      msdag_colour_means_the_same (&spec->colour, &(MsdagColour){ 0 }) &&
      !(input && GST_VIDEO_INFO_IS_GRAY (input) && same_light);
  if (input && !is_plain_grey) {
    own.transfer = same_light ? input->colorimetry.transfer : GST_VIDEO_TRANSFER_BT709;
    own.primaries = same_light ? input->colorimetry.primaries : GST_VIDEO_COLOR_PRIMARIES_BT709;
  }
  if (GST_VIDEO_INFO_IS_YUV (&usual)) {
    const gboolean from_wide_rgb =
        own.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020 && !GST_VIDEO_INFO_IS_YUV (input);
    own.matrix = matrices[from_wide_rgb ? MSDAG_MATRIX_BT2020 : spec->colour.matrix];
  }
  overlay (&usual.colorimetry, &own);
  return usual.colorimetry;
}
