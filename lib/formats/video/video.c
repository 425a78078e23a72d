/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Video as a kind of media: its layout, and the format in which an image leaves by default. */
#include "formats/ports.h"
#include "formats/video/format.h"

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
  g_autofree char *raw = g_strjoinv (", ", (char **) msdag_video_format_names ());
  g_autofree char *bayer = g_strjoinv (", ", (char **) msdag_bayer_format_names ());

  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "unknown video format '%s'; the formats are %s, and for Bayer input %s", name ? name : "",
      raw, bayer);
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

  spec->n_planes = msdag_video_format_count_planes (format);
  spec->item_size = 0;
  for (int i = 0; i < spec->n_planes; i++) {
    const MsdagVideoPlane *plane = &format->planes[i];
    const MsdagShape shape = msdag_video_plane_shape (plane, spec->width, spec->height);
    const gsize row_bytes = msdag_type_size (plane->word) * shape.x * MAX (shape.c, 1);

    spec->planes[i] =
        (MsdagPlaneLayout){ spec->item_size, msdag_round_up (row_bytes, 4), row_bytes, shape.y };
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

static const char *
choose_format (const MsdagSpec *input, int channels)
{
  const MsdagVideoFormat *format =
      input->media == MSDAG_MEDIA_VIDEO ? msdag_video_format_find (input->format) : NULL;

  if (channels <= 1)
    return format && format->model == MSDAG_MODEL_GREY ? format->name : "GRAY8";
  if (channels == 3)
    return format && msdag_video_format_is_colour (format) ? format->name : "RGB";
  return format && format->model == MSDAG_MODEL_RGBA ? format->name : "RGBA";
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
  spec->format = choose_format (&ir->input, shape.c);
  spec->width = shape.x;
  spec->height = shape.y;
  spec->pixel_aspect = fit_pixel_aspect (output->value->traits.pixel_aspect);
  spec->matrix = ir->luma ? ir->input.matrix : MSDAG_MATRIX_BT709;
  spec->full_range = ir->luma && ir->input.full_range;
  return TRUE;
}

const MsdagMediaClass msdag_video_class = {
  .lay_out = lay_out,
  .unpack = msdag_video_unpack,
  .describe = describe,
  .pack = msdag_video_pack,
};
