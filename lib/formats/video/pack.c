/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers an image to the planes of a video output, one map for each. */
#include "formats/video/colour.h"
#include "formats/video/format.h"

typedef struct {
  MsdagIr *ir;
  const MsdagSpec *spec;
  const MsdagVideoFormat *format;
  MsdagStage *source;
  double to_yuv[3][3]; /* from the source's channels to levels, less their zero */
} Packer;

static MsdagStage *
new_plane (const Packer *packer, int index, const char *code)
{
  const MsdagVideoFormat *format = packer->format;
  const MsdagVideoPlane *layout = &format->planes[index];
  MsdagStage *plane = msdag_stage_map (packer->source, "pack", NULL);

  plane->type = layout->word;
  plane->shape = msdag_video_plane_shape (layout, packer->spec->width, packer->spec->height);
  plane->cost = 3;
  msdag_stage_use (plane, MSDAG_PIXELS_FILE, code);
  msdag_stage_define_int (plane, "TOP", msdag_video_format_top_level (format));
  for (int i = 0; i <= MSDAG_ALPHA; i++)
    msdag_stage_define_int (
        plane, msdag_ir_printf (packer->ir, "AT_%d", i), format->components[i].at);
  return plane;
}

static MsdagStage *
pack_component (const Packer *packer, int index)
{
  MsdagStage *plane = new_plane (packer, index, "pack_component");

  if (packer->format->planes[index].triple)
    msdag_stage_define (plane, "CHANNEL", packer->format->components[0].at ? "(2 - c)" : "c");
  else
    msdag_stage_define_int (plane, "CHANNEL", index);
  return plane;
}

static MsdagStage *
pack_pixel (const Packer *packer)
{
  const gboolean own_alpha = packer->source->shape.c == 4;
  MsdagStage *alpha = NULL;

  if (packer->format->model == MSDAG_MODEL_RGBA)
    alpha = own_alpha ? packer->source : msdag_colour_kept_alpha (packer->source);

  MsdagStage *plane = new_plane (packer, 0, "pack_pixel");
  /* A fourth channel comes with the other three, so it is no further tap. */
  MsdagRead *read = msdag_stage_read (plane, alpha ? alpha : msdag_stage_constant (packer->ir, 1));

  if (own_alpha)
    read->taps = 0;
  plane->cost = 12;
  msdag_stage_define (plane, "WORD", msdag_type_name (plane->type));
  msdag_stage_define_int (plane, "OPAQUE", alpha == NULL);
  msdag_stage_define_int (plane, "ALPHA", own_alpha ? MSDAG_ALPHA : 0);
  return plane;
}

/* Defines ROW_i for the sum of `pixels` pixels. */
static void
define_row (const Packer *packer, MsdagStage *plane, int i, int pixels)
{
  MsdagIr *ir = packer->ir;
  const double *row = packer->to_yuv[i];

  msdag_stage_define (plane, msdag_ir_printf (ir, "ROW_%d", i),
      msdag_ir_printf (ir, "%s, %s, %s, %d", msdag_ir_literal (ir, MSDAG_TYPE_F32, row[0] / pixels),
          msdag_ir_literal (ir, MSDAG_TYPE_F32, row[1] / pixels),
          msdag_ir_literal (ir, MSDAG_TYPE_F32, row[2] / pixels),
          msdag_yuv_levels (packer->spec, i).zero));
}

static MsdagStage *
pack_yuv (const Packer *packer, int index)
{
  const MsdagVideoPlane *layout = &packer->format->planes[index];
  const int block_x = 1 << layout->x_shift, block_y = 1 << layout->y_shift;
  MsdagStage *plane = new_plane (packer, index, "pack_yuv");
  MsdagRead *read = plane->reads[0];

  read->x = MSDAG_SCALED (block_x, 1, 0, block_x - 1);
  read->y = MSDAG_SCALED (block_y, 1, 0, block_y - 1);
  read->taps = block_x * block_y;
  plane->cost = 3 + 3 * read->taps;
  msdag_stage_define_int (plane, "BLOCK_X", block_x);
  msdag_stage_define_int (plane, "BLOCK_Y", block_y);
  for (int i = 0; i < 3; i++) {
    msdag_stage_define_int (plane, msdag_ir_printf (packer->ir, "HAS_%d", i),
        packer->format->components[i].plane == index);
    define_row (packer, plane, i, i == 0 ? 1 : block_x * block_y);
  }
  return plane;
}

static void
convert_from_rgb (Packer *packer)
{
  const MsdagLumaWeights k = msdag_luma_weights (packer->spec->matrix);
  const double luma[3] = { k.r, k.g, k.b };
  const double y_span = msdag_yuv_levels (packer->spec, 0).span;
  const double chroma_span = msdag_yuv_levels (packer->spec, 1).span;

  if (packer->source->shape.c <= 1) {
    packer->to_yuv[0][0] = y_span;
    return;
  }
  for (int c = 0; c < 3; c++) {
    packer->to_yuv[0][c] = y_span * luma[c];
    packer->to_yuv[1][c] = chroma_span * ((c == 2) - luma[c]) / (2 * (1 - k.b));
    packer->to_yuv[2][c] = chroma_span * ((c == 0) - luma[c]) / (2 * (1 - k.r));
  }
}

/* The detour through RGB would let rounding noise decide ties. */
static void
convert_from_input_levels (Packer *packer)
{
  packer->source = msdag_video_unpack_levels (packer->ir);
  for (int i = 0; i < 3; i++)
    packer->to_yuv[i][i] = (double) msdag_yuv_levels (packer->spec, i).span /
        msdag_yuv_levels (&packer->ir->input, i).span;
}

static MsdagStage *
copy_plane (MsdagStage *port)
{
  MsdagStage *plane = msdag_stage_map (port, "copy", "return in0 ();");

  plane->type = port->type;
  return plane;
}

static gboolean
is_unchanged (const MsdagIr *ir, const MsdagOutput *output, const MsdagVideoFormat *format)
{
  if (!output->is_input)
    return FALSE;
  if (format != msdag_video_format_find (ir->input.format))
    return FALSE;
  return format->model != MSDAG_MODEL_YUV ||
      (output->spec.matrix == ir->input.matrix && output->spec.full_range == ir->input.full_range);
}

void
msdag_video_pack (MsdagIr *ir, MsdagOutput *output)
{
  const MsdagVideoFormat *format = msdag_video_format_find (output->spec.format);
  const gboolean unchanged = is_unchanged (ir, output, format);
  Packer packer = { ir, &output->spec, format, output->value };

  if (!msdag_video_format_is_colour (format))
    packer.source = msdag_colour_luma (output->value);
  else if (format->model == MSDAG_MODEL_YUV && output->is_input && ir->luma &&
      output->spec.matrix == ir->input.matrix)
    convert_from_input_levels (&packer);
  else if (format->model == MSDAG_MODEL_YUV)
    convert_from_rgb (&packer);

  for (int i = 0; i < msdag_video_format_count_planes (format); i++) {
    if (unchanged)
      output->planes[i] = copy_plane (ir->ports[i]);
    else if (format->model == MSDAG_MODEL_YUV)
      output->planes[i] = pack_yuv (&packer, i);
    else if ((int) msdag_type_size (format->planes[i].word) * 8 > format->bits)
      output->planes[i] = pack_pixel (&packer);
    else
      output->planes[i] = pack_component (&packer, i);
  }
}
