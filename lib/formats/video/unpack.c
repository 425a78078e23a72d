/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers a video input to ports, and the maps that read them as pictures. */
#include "formats/video/unpack.h"

#include "formats/video/levels.h"
#include "formats/video/planes.h"
#include "ir/rewrite.h"
#include "picture/colour.h"
#include "picture/view.h"

/* A map of the frame's size with no read yet. */
static MsdagStage *
new_picture (MsdagGraphInput *input, const char *role, const char *code, int channels)
{
  const MsdagSpec *spec = &input->spec;
  MsdagStage *stage = msdag_stage_new (input->ir, MSDAG_STAGE_MAP, role, input->ports[0]);

  stage->name = input->name;
  stage->shape = (MsdagShape){ .y = spec->height, .x = spec->width, .c = channels };
  stage->about.picture = msdag_picture_of_spec (spec);
  stage->about.picture.input = input->index;
  if (msdag_video_format_of (spec)->model == MSDAG_MODEL_BAYER)
    stage->about.picture.bayer = spec->format;
  stage->cost = 2;
  msdag_stage_use (stage, MSDAG_LEVELS_FILE, code);
  return stage;
}

/* Adds read k: a component's level for each pixel. Chroma comes less its zero. */
static void
read_component (MsdagStage *stage, MsdagGraphInput *input, int component, MsdagBlocks blocks)
{
  const MsdagLevels levels = msdag_video_levels (&input->spec, component);
  MsdagStage *samples = msdag_planes_read (input, component);

  if (msdag_video_is_chroma (msdag_video_format_of (&input->spec), component))
    samples = msdag_chroma_enlarge (samples, &input->spec, blocks, (int) levels.zero);
  msdag_levels_define (stage, (int) stage->n_reads, levels);
  msdag_stage_read (stage, samples);
}

/* Only a limited range has levels below black or above white. */
static MsdagStage *
hold_in_range (MsdagStage *samples, MsdagLevels levels)
{
  MsdagStage *stage = msdag_stage_map_from (samples, MSDAG_LEVELS_FILE, "hold_in_range");

  stage->type = MSDAG_TYPE_S32;
  msdag_levels_define (stage, 0, levels);
  return stage;
}

static MsdagStage *
scale_samples (MsdagGraphInput *input, const char *role, MsdagStage *samples, MsdagLevels levels)
{
  MsdagStage *stage = new_picture (input, role, "scale_samples", MAX (samples->shape.c, 1));

  msdag_stage_read (stage, levels.zero != 0 ? hold_in_range (samples, levels) : samples);
  msdag_levels_define (stage, 0, levels);
  stage->as.map.levels = (int) levels.span;
  stage->as.map.scales = TRUE;
  return stage;
}

static MsdagStage *
read_grey (MsdagGraphInput *input, const char *role, int component)
{
  return scale_samples (input, role, msdag_planes_read (input, component),
      msdag_video_levels (&input->spec, component));
}

static MsdagStage *
read_rgb (MsdagGraphInput *input)
{
  MsdagStage *samples = new_picture (input, "channels", "join_samples", 3);

  for (int component = 0; component < 3; component++)
    msdag_stage_read (samples, msdag_planes_read (input, component));
  samples->type = MSDAG_TYPE_S32;
  samples->cost = 0;
  return scale_samples (input, "unpack", samples, msdag_video_levels (&input->spec, 0));
}

static void
define_matrix (MsdagStage *stage, const MsdagSpec *spec)
{
  const MsdagLumaWeights k = msdag_luma_weights (spec->colour.matrix);
  const double span = msdag_video_levels (spec, 1).span;
  const double red_v = 2 * (1 - k.r) / span, blue_u = 2 * (1 - k.b) / span;

  msdag_stage_define_float (stage, "RED_V", red_v);
  msdag_stage_define_float (stage, "GREEN_U", -blue_u * k.b / k.g);
  msdag_stage_define_float (stage, "GREEN_V", -red_v * k.r / k.g);
  msdag_stage_define_float (stage, "BLUE_U", blue_u);
}

/* Whether R, G and B are all whole levels of the same span. */
static gboolean
has_one_span (const MsdagSpec *spec)
{
  const double span = msdag_video_levels (spec, 0).span;

  return span == (int) span && msdag_video_levels (spec, 1).span == span &&
      msdag_video_levels (spec, 2).span == span;
}

static MsdagStage *
with_alpha (MsdagStage *picture, MsdagGraphInput *input)
{
  if (msdag_video_format_has_alpha (msdag_video_format_of (&input->spec))) {
    picture->about.picture.alpha = read_grey (input, "alpha", MSDAG_ALPHA);
    msdag_describe_alpha (picture->about.picture.alpha);
  }
  return picture;
}

MsdagStage *
msdag_video_read_colours (MsdagGraphInput *input, MsdagBlocks blocks)
{
  const MsdagVideoFormat *format = msdag_video_format_of (&input->spec);

  if (!msdag_video_format_is_colour (format))
    return read_grey (input, "unpack", 0);

  const gboolean is_yuv = format->model == MSDAG_MODEL_YUV;
  if (!is_yuv && has_one_span (&input->spec))
    return with_alpha (read_rgb (input), input);

  MsdagStage *stage = new_picture (input, "unpack", is_yuv ? "unpack_yuv" : "unpack_rgb", 3);
  for (int component = 0; component < 3; component++)
    read_component (stage, input, component, blocks);
  if (is_yuv)
    define_matrix (stage, &input->spec);
  else
    msdag_stage_define_int (stage, "LIMITED", !input->spec.full_range);
  return with_alpha (stage, input);
}

MsdagStage *
msdag_video_read_levels (MsdagGraphInput *input, MsdagBlocks blocks, const MsdagSpec *spec)
{
  const MsdagVideoFormat *format = msdag_video_format_of (&input->spec);
  const int channels = msdag_video_format_is_colour (msdag_video_format_of (spec)) ? 3 : 1;
  MsdagStage *stage =
      new_picture (input, "levels", channels == 3 ? "colour_levels" : "grey_levels", channels);

  for (int k = 0; k < channels; k++) {
    const MsdagLevels from = msdag_video_levels (&input->spec, k),
                      to = msdag_video_levels (spec, k);
    const double gain = to.span / from.span,
                 zero = msdag_video_is_chroma (format, k) ? 0 : from.zero;

    read_component (stage, input, k, blocks);
    msdag_stage_define_int (stage, msdag_ir_printf (input->ir, "TOP_%d", k),
        (1 << msdag_video_format_of (spec)->components[k].bits) - 1);
    msdag_stage_define_float (stage, msdag_ir_printf (input->ir, "GAIN_%d", k), gain);
    msdag_stage_define_float (
        stage, msdag_ir_printf (input->ir, "OFFSET_%d", k), to.zero - gain * zero);
  }
  stage->cost = 1;
  return stage;
}

MsdagStage *
msdag_video_turn_upright (const MsdagGraphInput *input, MsdagStage *stored)
{
  return msdag_picture_turn (stored, "upright", input->spec.orientation);
}

void
msdag_video_unpack (MsdagGraphInput *input)
{
  const MsdagVideoFormat *format = msdag_video_format_of (&input->spec);

  for (int i = 0; i < format->n_planes; i++)
    msdag_stage_port (input, i, format->planes[i].word, msdag_video_plane_shape (&input->spec, i));
  input->value =
      msdag_video_turn_upright (input, msdag_video_read_colours (input, (MsdagBlocks){ 0 }));
}

/* A MsdagPixelFunction. */
static MsdagStage *
weigh_colours (MsdagStage *pixels, gconstpointer colour)
{
  return msdag_picture_weigh_colours (pixels, ((const MsdagColour *) colour)->matrix);
}

MsdagStage *
msdag_video_luma (MsdagStage *image)
{
  const MsdagColour *colour = &image->about.picture.colour;
  MsdagGraphInput *input = msdag_stage_find_moved_input (image);
  const MsdagVideoFormat *format = input != NULL ? msdag_video_format_of (&input->spec) : NULL;

  if (format == NULL || format->model != MSDAG_MODEL_YUV)
    return weigh_colours (image, colour);

  MsdagStage *y = with_alpha (read_grey (input, "luma", 0), input);
  return msdag_stage_repeat_moves (
      image, msdag_video_turn_upright (input, y), weigh_colours, colour);
}

MsdagStage *
msdag_video_store_as_words (MsdagStage *image)
{
  const MsdagGraphInput *input = msdag_stage_skip_copies (image)->about.input;
  const MsdagVideoFormat *format = input != NULL ? msdag_video_format_of (&input->spec) : NULL;

  if (format == NULL || format->model != MSDAG_MODEL_YUV || msdag_video_format_has_alpha (format) ||
      input->spec.interlacing != MSDAG_PROGRESSIVE)
    return image;

  MsdagStage *words = msdag_stage_map_from (image, MSDAG_LEVELS_FILE, "to_word");
  MsdagStage *colours = msdag_stage_map_from (words, MSDAG_LEVELS_FILE, "from_word");
  words->type = MSDAG_TYPE_U64;
  words->shape.c = 1;
  words->cost = 12;
  words->as.map.keep = TRUE;
  return colours;
}
