/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Video as a kind of media: its layout, and the format in which an image leaves by default. */
#include "formats/ports.h"
#include "formats/video/pack.h"
#include "formats/video/unpack.h"
#include "picture/describe.h"

static gboolean
check_size (int width, int height, GError **error)
{
  if (width >= 1 && height >= 1 && width <= MSDAG_MAX_FRAME_SIDE && height <= MSDAG_MAX_FRAME_SIDE)
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
      "a frame of %dx%d is outside the limits on frame size, 1x1 to %dx%d", width, height,
      MSDAG_MAX_FRAME_SIDE, MSDAG_MAX_FRAME_SIDE);
  return FALSE;
}

static gboolean
refuse_format (const char *name, GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "the video format '%s' is not taken; msdagbin takes GStreamer 1.22's raw formats but for the "
      "tiled and paletted ones, such as NV12, I420 and RGBA, and Bayer input, such as rggb and "
      "rggb12le. Put videoconvert before it.",
      name ? name : "");
  return FALSE;
}

static gboolean
lay_out (MsdagSpec *spec, GError **error)
{
  const MsdagVideoFormat *format = msdag_video_format_find (spec->format);

  if (!format)
    return refuse_format (spec->format, error);
  if (!check_size (spec->width, spec->height, error))
    return FALSE;

  spec->n_planes = format->n_planes;
  spec->item_size = 0;
  for (int i = 0; i < spec->n_planes; i++) {
    const MsdagVideoPlane *plane = &format->planes[i];
    const MsdagShape shape = msdag_video_plane_shape (spec, i);
    const gsize row_bytes = msdag_type_size (plane->word) * shape.x * MAX (shape.c, 1);
    /* A row of a mosaic has a multiple of 4 samples. */
    const gsize alignment =
        format->model == MSDAG_MODEL_BAYER ? 4 * msdag_type_size (plane->word) : 4;

    spec->planes[i] = (MsdagPlaneLayout){ spec->item_size, msdag_round_up (row_bytes, alignment),
      row_bytes, shape.y };
    spec->item_size += spec->planes[i].stride * shape.y;
  }
  return TRUE;
}

/* What would make `shape` a picture, or NULL if it is one. */
static const char *
find_remedy (MsdagShape shape)
{
  if (shape.z)
    return "video is real; take abs, real or imag of it, or pass it through tensor";
  if (shape.n > 1)
    return "video has no axis n; reduce it with over='n', or pass the value through tensor";
  if (shape.c == 2 || shape.c > 4)
    return "video has 1, 3 or 4 channels; pick one with [k], join three with merge, or pass the "
           "value through tensor";
  return NULL;
}

/* The input's format if it has the channels, and else a common one that is at least as deep. */
static const char *
choose_format (const MsdagSpec *input, int channels)
{
  const MsdagVideoFormat *format = msdag_video_format_of (input);
  const gboolean deep = format
      ? format->components[0].bits > 8
      : msdag_spec_has_tensor_frames (input) && !g_str_has_suffix (input->format, "int8");

  if (channels <= 1)
    return format && format->model == MSDAG_MODEL_GREY ? format->name
        : deep                                         ? "GRAY16_LE"
                                                       : "GRAY8";
  if (format &&
      (channels == 3 ? msdag_video_format_is_colour (format)
                     : msdag_video_format_has_alpha (format)))
    return format->name;
  return deep ? "RGBA64_LE" : channels == 3 ? "RGB" : "RGBA";
}

void
msdag_video_set_format (MsdagSpec *spec, const char *name, const MsdagSpec *input)
{
  const MsdagVideoFormat *format = msdag_video_format_find (name);
  const MsdagVideoFormat *given = input ? msdag_video_format_of (input) : NULL;
  const gboolean is_yuv = format && format->model == MSDAG_MODEL_YUV;
  const gboolean is_hd = spec->height > 576;

  spec->format = g_intern_string (name);
  spec->full_range = format && given && format->model == given->model ? input->full_range : !is_yuv;
  spec->cosited_x = given && given->block_x > 1 ? input->cosited_x : is_hd;
  spec->cosited_y = given && given->block_y > 1 && input->cosited_y;
  if (is_yuv && !(given && given->model == MSDAG_MODEL_YUV))
    spec->colour.matrix = is_hd ? MSDAG_MATRIX_BT709 : MSDAG_MATRIX_BT601;
}

/* Caps hold a fraction as two ints. */
static MsdagRatio
fit_pixel_aspect (MsdagRatio aspect)
{
  if (aspect.n <= 0 || aspect.d <= 0)
    return msdag_ratio (1, 1);

  const gint64 divisor = MAX (aspect.n, aspect.d) / ((gint64) G_MAXINT + 1) + 1;

  return msdag_ratio (MAX (aspect.n / divisor, 1), MAX (aspect.d / divisor, 1));
}

static gboolean
describe (MsdagIr *ir, MsdagOutput *output, GError **error)
{
  const MsdagShape shape = output->value->shape;
  const char *remedy = find_remedy (shape);
  MsdagSpec *spec = &output->spec;

  if (remedy) {
    g_autofree char *text = msdag_shape_to_string (shape);

    g_set_error (
        error, MSDAG_ERROR, MSDAG_ERROR_GRAPH, "'%s' is %s, but %s", output->name, text, remedy);
    return FALSE;
  }

  /* `in` itself leaves as it is stored, and anything else upright. */
  const MsdagGraphInput *itself = output->value->about.input;
  const MsdagPicture picture =
      itself ? msdag_picture_of_spec (&itself->spec) : output->value->about.picture;
  spec->width = itself ? itself->spec.width : shape.x;
  spec->height = itself ? itself->spec.height : shape.y;
  spec->orientation = itself ? itself->spec.orientation : (MsdagOrientation){ 0 };
  spec->pixel_aspect = fit_pixel_aspect (picture.pixel_aspect);
  spec->colour = picture.colour;
  spec->interlacing = picture.interlacing;
  msdag_video_set_format (spec, choose_format (msdag_ir_lead (ir), shape.c), msdag_ir_lead (ir));
  return TRUE;
}

const MsdagMediaClass msdag_video_class = {
  .lay_out = lay_out,
  .unpack = msdag_video_unpack,
  .describe = describe,
  .pack = msdag_video_pack,
};
