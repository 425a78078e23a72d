/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Alpha that travels with a picture, and resampling that weights colour by it. */
#include "picture/alpha.h"

#include "picture/describe.h"

#define CODE "picture/alpha.cu"

MsdagStage *
msdag_alpha_get (MsdagStage *image)
{
  MsdagStage *alpha = image->about.picture.alpha;

  if (alpha == NULL || !msdag_stage_has_time (image) || image->shape.x != alpha->shape.x ||
      image->shape.y != alpha->shape.y)
    return NULL;
  return msdag_stage_at_pace (alpha, image->pace);
}

MsdagStage *
msdag_alpha_opaque (MsdagStage *image)
{
  MsdagStage *alpha = msdag_stage_new (image->ir, MSDAG_STAGE_MAP, "opaque", image);

  alpha->shape = (MsdagShape){ .y = image->shape.y, .x = image->shape.x, .c = 1 };
  alpha->code.text = "return 1;";
  alpha->cost = 0;
  msdag_describe_alpha (alpha);
  return alpha;
}

void
msdag_alpha_follow (MsdagStage *stage)
{
  MsdagStage *source = msdag_alpha_get (stage->reads[0]->source);

  stage->about.picture.alpha = NULL;
  if (source == NULL)
    return;

  MsdagStage *alpha = msdag_stage_clone (stage);
  alpha->like = alpha->reads[0]->source = source;
  alpha->type = source->type;
  alpha->shape = (MsdagShape){ .y = stage->shape.y, .x = stage->shape.x, .c = 1 };
  msdag_describe_alpha (alpha);
  if (msdag_stage_has_fill (alpha))
    alpha->reads[1]->source = msdag_stage_constant (stage->ir, 1);
  stage->about.picture.alpha = alpha;
}

MsdagStage *
msdag_alpha_split (MsdagStage *image, MsdagStage **alpha)
{
  MsdagStage *colours = msdag_stage_map (image, "colours", "return in0 ();");

  colours->shape.c = 3;
  *alpha = msdag_stage_map (image, "alpha", "return in0 (c = 3);");
  (*alpha)->shape.c = 1;
  msdag_describe_alpha (*alpha);
  (*alpha)->cost = colours->cost = 0;
  return colours;
}

MsdagStage *
msdag_alpha_join (MsdagStage *image, MsdagStage *alpha)
{
  MsdagStage *rgba = msdag_stage_map_from (image, CODE, "rgba");

  msdag_stage_read (rgba, alpha != NULL ? alpha : msdag_stage_constant (image->ir, 1));
  rgba->shape.c = 4;
  rgba->cost = 0;
  rgba->as.map.selects = TRUE;
  rgba->about.picture.alpha_channel = TRUE;
  return rgba;
}

/* A picture or a fill, as its colours and its alpha. */
typedef struct {
  MsdagStage *colours, *alpha;
} Layers;

static MsdagStage *
premultiply (Layers layers, int channels)
{
  if (layers.colours == NULL)
    return NULL;

  MsdagStage *stage = msdag_stage_map_from (layers.colours, CODE, "premultiply");
  msdag_stage_read (stage, layers.alpha);
  stage->shape.c = channels + 1;
  stage->about.picture.alpha = NULL;
  return stage;
}

static Layers
resample_layers (
    Layers image, Layers fill, MsdagResampler *resample, gconstpointer data, gboolean has_lobes)
{
  const int channels = MAX (image.colours->shape.c, 1);
  MsdagStage *sums = resample (premultiply (image, channels), premultiply (fill, channels), data);
  const Layers result = {
    msdag_stage_map_from (sums, CODE, has_lobes ? "unpremultiply_lobes" : "unpremultiply"),
    msdag_stage_map_from (sums, CODE, "alpha_from_weight"),
  };

  if (has_lobes)
    msdag_stage_read (result.colours, resample (image.colours, fill.colours, data));
  result.colours->shape.c = image.colours->shape.c;
  result.colours->cost = has_lobes ? 8 : 4;
  result.alpha->shape.c = 1;
  msdag_describe_alpha (result.alpha);
  return result;
}

MsdagStage *
msdag_alpha_resample (MsdagStage *image, MsdagStage *fill, MsdagResampler *resample,
    gconstpointer data, gboolean has_lobes)
{
  MsdagStage *fill_alpha = fill == NULL   ? NULL
      : fill->about.picture.alpha != NULL ? fill->about.picture.alpha
                                          : msdag_stage_constant (image->ir, 1);
  MsdagStage *carried = msdag_alpha_get (image), *result;
  const gboolean weighs = carried != NULL && image->about.picture.from_pixels;
  Layers layers = { image, carried }, border = { fill, fill_alpha };

  if (image->shape.n != 0 || image->shape.z != 0 || !(weighs || msdag_alpha_is_channel (image))) {
    result = resample (image, fill, data);
  } else if (msdag_alpha_is_channel (image)) {
    layers.colours = msdag_alpha_split (image, &layers.alpha);
    if (fill != NULL)
      border.colours = msdag_alpha_split (fill, &border.alpha);
    layers = resample_layers (layers, border, resample, data, has_lobes);
    result = msdag_alpha_join (layers.colours, layers.alpha);
  } else {
    layers = resample_layers (layers, border, resample, data, has_lobes);
    layers.colours->about.picture.alpha = layers.alpha;
    return layers.colours;
  }
  result->about.picture.alpha = carried != NULL ? resample (carried, fill_alpha, data) : NULL;
  return result;
}
