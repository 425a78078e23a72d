/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers a video input to ports, and the maps that read them as floats. */
#include "formats/video/colour.h"
#include "formats/video/format.h"

static MsdagStage *
new_image (MsdagIr *ir, const char *role, const char *code, int channels)
{
  const MsdagVideoFormat *format = msdag_video_format_find (ir->input.format);
  MsdagStage *image = msdag_stage_new (ir, MSDAG_STAGE_MAP, role, ir->ports[0]);

  image->shape = (MsdagShape){ .y = ir->input.height, .x = ir->input.width, .c = channels };
  image->traits.pixel_aspect = ir->input.pixel_aspect;
  image->traits.bayer = format->model == MSDAG_MODEL_BAYER ? format->name : NULL;
  image->cost = 2;
  msdag_stage_use (image, MSDAG_PIXELS_FILE, code);
  msdag_stage_define_int (image, "TOP", msdag_video_format_top_level (format));
  return image;
}

/* Adds read k, and AT_k. */
static void
read_component (MsdagStage *image, const MsdagVideoFormat *format, int component)
{
  const MsdagComponent *place = &format->components[component];
  const MsdagVideoPlane *plane = &format->planes[place->plane];

  msdag_stage_define_int (image, msdag_ir_printf (image->ir, "AT_%u", image->n_reads), place->at);

  MsdagRead *read = msdag_stage_read (image, image->ir->ports[place->plane]);

  read->x = MSDAG_SCALED (1, 1 << plane->x_shift, 0, 0);
  read->y = MSDAG_SCALED (1, 1 << plane->y_shift, 0, 0);
}

/* Read 0 of a component that every pixel has. */
static void
read_first (MsdagStage *image, const MsdagVideoFormat *format, int component)
{
  MsdagLevels levels = { 0, msdag_video_format_top_level (format) };

  if (format->model == MSDAG_MODEL_YUV)
    levels = msdag_yuv_levels (&image->ir->input, component);
  read_component (image, format, component);
  msdag_stage_define_int (image, "PAIRED", format->planes[0].x_shift);
  msdag_stage_define_int (image, "ZERO", levels.zero);
  msdag_stage_define_int (image, "SPAN", levels.span);
}

static MsdagStage *
unpack_component (MsdagIr *ir, const MsdagVideoFormat *format, const char *role, int component)
{
  MsdagStage *image = new_image (ir, role, "unpack_component", 1);

  read_first (image, format, component);
  return image;
}

static MsdagStage *
unpack_rgb (MsdagIr *ir, const MsdagVideoFormat *format)
{
  const gboolean triple = format->planes[0].triple;
  MsdagStage *image = new_image (ir, "unpack", triple ? "unpack_triple" : "unpack_rgb", 3);

  if (triple) {
    msdag_stage_read (image, ir->ports[0]);
    msdag_stage_define_int (image, "REVERSED", format->components[0].at != 0);
    return image;
  }
  /* Each channel needs one of the three reads. */
  for (int i = 0; i < 3; i++) {
    read_component (image, format, i);
    image->reads[i]->taps = 1.0 / 3;
  }
  return image;
}

static MsdagStage *
unpack_yuv (MsdagIr *ir, gboolean as_levels)
{
  const MsdagVideoFormat *format = msdag_video_format_find (ir->input.format);
  const MsdagVideoPlane *chroma = &format->planes[format->components[1].plane];
  const MsdagLumaWeights k = msdag_luma_weights (ir->input.matrix);
  const MsdagLevels levels = msdag_yuv_levels (&ir->input, 1);
  const double red_v = 2 * (1 - k.r) / levels.span, blue_u = 2 * (1 - k.b) / levels.span;
  MsdagStage *image = new_image (ir, "unpack", "unpack_yuv", 3);

  read_first (image, format, 0);
  read_component (image, format, 1);
  read_component (image, format, 2);
  /* A pixel's three channels share the three loads. */
  for (int i = 0; i < 3; i++)
    image->reads[i]->taps = 1.0 / 3;
  image->cost = 3;
  msdag_stage_define_int (image, "AS_LEVELS", as_levels);
  msdag_stage_define_int (image, "X_SHIFT", chroma->x_shift);
  msdag_stage_define_int (image, "Y_SHIFT", chroma->y_shift);
  msdag_stage_define_int (image, "NEUTRAL", levels.zero);
  msdag_stage_define_float (image, "RED_V", red_v);
  msdag_stage_define_float (image, "GREEN_U", -blue_u * k.b / k.g);
  msdag_stage_define_float (image, "GREEN_V", -red_v * k.r / k.g);
  msdag_stage_define_float (image, "BLUE_U", blue_u);
  return image;
}

MsdagStage *
msdag_video_unpack_levels (MsdagIr *ir)
{
  return unpack_yuv (ir, TRUE);
}

void
msdag_video_unpack (MsdagIr *ir)
{
  const MsdagVideoFormat *format = msdag_video_format_find (ir->input.format);

  for (int i = 0; i < msdag_video_format_count_planes (format); i++) {
    const MsdagVideoPlane *plane = &format->planes[i];

    msdag_stage_port (
        ir, i, plane->word, msdag_video_plane_shape (plane, ir->input.width, ir->input.height));
  }

  if (format->model == MSDAG_MODEL_YUV) {
    ir->in = unpack_yuv (ir, FALSE);
    ir->luma = unpack_component (ir, format, "luma", 0);
  } else if (msdag_video_format_is_colour (format)) {
    ir->in = unpack_rgb (ir, format);
  } else {
    ir->in = unpack_component (ir, format, "unpack", 0);
  }
  if (format->model == MSDAG_MODEL_RGBA)
    ir->alpha = unpack_component (ir, format, "alpha", MSDAG_ALPHA);
}
