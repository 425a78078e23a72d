/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators that change an image's channels: luma, rgba and demosaic. */
#include "formats/ports.h"
#include "formats/video/colour.h"
#include "operators/image/image.h"

#include <string.h>

#define CODE "operators/image/channels.cu"

/* The argument `x`, which is grey, RGB or RGBA. */
static MsdagStage *
get_picture (MsdagCall *call)
{
  MsdagStage *image = msdag_image_get_real (call);

  if (image && (image->shape.c == 2 || image->shape.c > 4)) {
    msdag_call_fail (call, "x",
        "%s needs 1, 3 or 4 channels, but this has %d; pick one with [k], or join three with merge",
        call->op->name, image->shape.c);
    return NULL;
  }
  return image;
}

static const MsdagValue *
lower_luma (MsdagCall *call)
{
  MsdagStage *image = get_picture (call);

  return image ? msdag_value_stage (msdag_colour_luma (image)) : NULL;
}

static const MsdagValue *
lower_rgba (MsdagCall *call)
{
  MsdagStage *image = get_picture (call);

  if (!image)
    return NULL;
  if (image->shape.c == 4)
    return msdag_value_stage (image);

  MsdagStage *alpha = msdag_colour_kept_alpha (image);
  MsdagStage *rgba = msdag_image_map (image, CODE, "rgba");

  msdag_stage_read (rgba, alpha ? alpha : msdag_stage_constant (call->ir, 1));
  rgba->shape.c = 4;
  rgba->cost = 0;
  return msdag_value_stage (rgba);
}

static const MsdagValue *
lower_demosaic (MsdagCall *call)
{
  const char *const *patterns = msdag_bayer_format_names ();
  MsdagStage *raw = msdag_call_image (call, "x");
  const char *pattern = raw ? raw->traits.bayer : NULL;

  if (msdag_call_value (call, "pattern"))
    pattern = patterns[MAX (msdag_call_choice (call, "pattern", patterns), 0)];
  if (!raw || call->error)
    return NULL;
  if (raw->shape.c > 1)
    return msdag_call_fail (call, "x",
        "demosaic needs the one channel of a raw image, but this has %d; feed it video/x-bayer, or "
        "grey video with a pattern",
        raw->shape.c);
  if (!pattern)
    return msdag_call_fail (call, "x",
        "this image has no Bayer pattern; demosaic video/x-bayer before any resize, or name the "
        "pattern, as in pattern='rggb'");

  const gint64 red = strchr (pattern, 'r') - pattern;
  MsdagStage *colour = msdag_image_map (raw, CODE, "demosaic");

  msdag_image_read_window (colour, 1);
  colour->shape.c = 3;
  colour->traits.bayer = NULL;
  colour->cost = 8;
  msdag_stage_define_int (colour, "RED_X", red % 2);
  msdag_stage_define_int (colour, "RED_Y", red / 2);
  return msdag_value_stage (colour);
}

const MsdagOperator msdag_image_channel_operators[] = {
  { "luma", "x",
      "Grey, with the weights of the input's YUV matrix, else of BT.709. Of a YUV input it reads, "
      "and uploads, the Y plane alone.",
      "luma(in)", lower_luma },
  { "rgba", "x",
      "Four channels: the colour of x, and the input's alpha. Alpha is 1 if the input has none, or "
      "if the pixels of x have moved.",
      "flip_x(rgba(in))", lower_rgba },
  { "demosaic", "x, pattern=...",
      "RGB from a Bayer image, bilinear, with the border mirrored. The pattern comes from the caps "
      "unless given: 'bggr', 'gbrg', 'grbg' or 'rggb'.",
      "demosaic(luma(in), 'rggb')", lower_demosaic },
  { NULL },
};
