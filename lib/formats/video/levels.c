/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between the levels that a format stores and values from 0 to 1. */
#include "formats/video/levels.h"

#include "picture/colour.h"

#include <math.h>

MsdagLevels
msdag_video_levels (const MsdagSpec *spec, int component)
{
  const MsdagVideoFormat *format = msdag_video_format_of (spec);
  const double unit = ldexp (1, format->components[component].bits - 8);
  const gboolean is_chroma = msdag_video_is_chroma (format, component);

  if (spec->full_range || component == MSDAG_ALPHA)
    return (MsdagLevels){ is_chroma ? 128 * unit : 0, 256 * unit - 1 };
  return is_chroma ? (MsdagLevels){ 128 * unit, 224 * unit }
                   : (MsdagLevels){ 16 * unit, 219 * unit };
}

/* A whole number stays one, so that it is subtracted before a level becomes a float. */
static void
define_number (MsdagStage *stage, const char *name, int k, double number)
{
  name = msdag_ir_printf (stage->ir, "%s_%d", name, k);
  if (number == floor (number))
    msdag_stage_define_int (stage, name, (gint64) number);
  else
    msdag_stage_define_float (stage, name, number);
}

void
msdag_levels_define (MsdagStage *stage, int k, MsdagLevels levels)
{
  define_number (stage, "ZERO", k, levels.zero);
  define_number (stage, "SPAN", k, levels.span);
}

static MsdagStage *
new_levels (MsdagStage *image, const char *role, int channels)
{
  MsdagStage *stage = msdag_stage_map_from (image, MSDAG_LEVELS_FILE, role);

  stage->shape.c = channels;
  msdag_stage_define (stage, "HELD", image->about.input != NULL ? "" : "to_unit");
  return stage;
}

/* Channel k becomes the component `first` + k. */
static MsdagStage *
scale_channels (MsdagStage *image, const MsdagSpec *spec, int first, int channels)
{
  MsdagStage *stage = new_levels (image, "to_levels", channels);

  stage->as.map.to_levels = (int) msdag_video_levels (spec, first).span;
  for (int k = 0; k < 3; k++) {
    const MsdagLevels levels = msdag_video_levels (spec, first + MIN (k, channels - 1));

    msdag_levels_define (stage, k, levels);
    if (levels.zero != 0 || levels.span != stage->as.map.to_levels)
      stage->as.map.to_levels = 0;
  }
  return stage;
}

static void
define_row (MsdagStage *stage, const char *name, MsdagLevels levels, MsdagLumaWeights weights)
{
  const double numbers[] = { levels.span * weights.r, levels.span * weights.g,
    levels.span * weights.b, levels.zero };
  g_autoptr (GString) row = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    msdag_append_literal (g_string_append (row, i > 0 ? ", " : ""), MSDAG_TYPE_F32, numbers[i]);
  msdag_stage_define (stage, name, row->str);
}

static MsdagStage *
convert_to_yuv (MsdagStage *image, const MsdagSpec *spec)
{
  const MsdagLumaWeights k = msdag_luma_weights (spec->colour.matrix);
  const MsdagLevels chroma = msdag_video_levels (spec, 1);
  const double u = 0.5 / (1 - k.b), v = 0.5 / (1 - k.r);
  MsdagStage *stage = new_levels (image, "to_yuv", 3);

  define_row (stage, "ROW_0", msdag_video_levels (spec, 0), k);
  define_row (stage, "ROW_1", chroma, (MsdagLumaWeights){ -u * k.r, -u * k.g, 0.5 });
  define_row (stage, "ROW_2", chroma, (MsdagLumaWeights){ 0.5, -v * k.g, -v * k.b });
  msdag_stage_define_int (stage, "FULL_RANGE", spec->full_range);
  msdag_stage_define_float (stage, "TOP", chroma.span);
  stage->cost = 3;
  return stage;
}

MsdagStage *
msdag_levels_from_colours (MsdagStage *image, const MsdagSpec *spec, int channels)
{
  if (channels > 1 && msdag_video_format_of (spec)->model == MSDAG_MODEL_YUV)
    return convert_to_yuv (image, spec);
  return scale_channels (image, spec, 0, channels);
}

MsdagStage *
msdag_levels_from_alpha (MsdagStage *alpha, const MsdagSpec *spec)
{
  return scale_channels (alpha, spec, MSDAG_ALPHA, 1);
}
