/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators that change an image's channels or colours: luma, rgba, demosaic and tonemap. */
#include "formats/video/unpack.h"
#include "operators/image/image.h"
#include "picture/alpha.h"
#include "picture/bayer.h"
#include "picture/colour.h"
#include "picture/describe.h"

static const MsdagValue *
lower_luma (MsdagCall *call)
{
  MsdagStage *image = msdag_image_get_picture (call, "x");

  if (!image || !image->about.picture.bayer || image->shape.c > 1)
    return image ? msdag_value_stage (msdag_video_luma (image)) : NULL;

  MsdagStage *grey = msdag_stage_copy (image, "luma");
  grey->about.input = NULL;
  grey->about.picture.stays_grey = TRUE;
  return msdag_value_stage (grey);
}

static const MsdagValue *
lower_tonemap (MsdagCall *call)
{
  static const MsdagColour bt709 = { MSDAG_MATRIX_BT709, MSDAG_TRANSFER_SDR };
  MsdagStage *image = msdag_image_get_picture (call, "x");

  return image ? msdag_value_stage (msdag_picture_convert (image, &bt709)) : NULL;
}

static const MsdagValue *
lower_rgba (MsdagCall *call)
{
  MsdagStage *image = msdag_image_get_picture (call, "x"), *alpha;

  if (!image || msdag_alpha_is_channel (image))
    return msdag_value_stage (image);
  if (image->shape.c == 4)
    image = msdag_alpha_split (image, &alpha);
  else
    alpha = msdag_alpha_get (image);
  return msdag_value_stage (msdag_alpha_join (image, alpha));
}

static const MsdagValue *
lower_demosaic (MsdagCall *call)
{
  static const char *const patterns[] = { "bggr", "gbrg", "grbg", "rggb", NULL };
  MsdagStage *raw = msdag_call_image (call, "x");
  const char *pattern = raw ? msdag_picture_get_bayer (&raw->about.picture) : NULL;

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
  return msdag_value_stage (msdag_picture_demosaic (raw, pattern));
}

const MsdagOperator msdag_image_channel_operators[] = {
  { "luma", "x",
      "Grey, with the weights of the input's YUV matrix, else of BT.709. Of a YUV input, cropped "
      "or moved or not, it reads and uploads the Y plane alone.",
      "luma(in)", lower_luma },
  { "rgba", "x",
      "Four channels: the colour of x, and the alpha that has moved with it, which is 1 if the "
      "input has none.",
      "rgba(in) * [1, 1, 1, 0.5]", lower_rgba },
  { "demosaic", "x, pattern=...",
      "RGB from a Bayer image, bilinear, with the border mirrored. The pattern comes from the caps "
      "unless given: 'bggr', 'gbrg', 'grbg' or 'rggb'.",
      "demosaic(luma(in), 'rggb')", lower_demosaic },
  { "tonemap", "x",
      "SDR with BT.709 primaries. PQ and HLG are tone mapped by BT.2390, and wider primaries are "
      "converted. Video that is SDR BT.709 or BT.601 already does not change.",
      "tonemap(in)", lower_tonemap },
  { NULL },
};
