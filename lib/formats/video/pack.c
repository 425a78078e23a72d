/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers a picture to the planes of a video output: it is made to suit the spec, turned into
 * levels, and written. */
#include "formats/video/pack.h"

#include "formats/video/levels.h"
#include "formats/video/planes.h"
#include "formats/video/unpack.h"
#include "ir/rewrite.h"
#include "picture/alpha.h"
#include "picture/bayer.h"
#include "picture/colour.h"
#include "picture/describe.h"
#include "picture/fields.h"
#include "picture/resize.h"

typedef struct {
  const MsdagSpec *spec;
  const MsdagVideoFormat *format;
  MsdagGraphInput *input; /* the one that the picture is made from */
  /* `input`'s colours as `picture` reads them: its value, or for `in` itself, those as stored. */
  MsdagStage *start;
  MsdagStage *picture;
  MsdagBlocks blocks;
} Packer;

static gboolean
is_stored_alike (const MsdagSpec *a, const MsdagSpec *b)
{
  const MsdagVideoFormat *format = msdag_video_format_of (a);

  return format == msdag_video_format_of (b) && a->width == b->width && a->height == b->height &&
      a->full_range == b->full_range && a->interlacing == b->interlacing &&
      msdag_colour_means_the_same (&a->colour, &b->colour) &&
      (format->model != MSDAG_MODEL_YUV || a->colour.matrix == b->colour.matrix) &&
      (format->block_x == 1 || a->cosited_x == b->cosited_x) &&
      (format->block_y == 1 || a->cosited_y == b->cosited_y);
}

gboolean
msdag_video_shows_mosaic (const MsdagStage *image)
{
  const MsdagPicture *picture = &image->about.picture;

  return picture->bayer != NULL && !picture->stays_grey && !picture->is_mask &&
      image->shape.c <= 1 &&
      (image->about.input != NULL ||
          msdag_stage_is_pointwise_of (image, msdag_ir_input (image->ir, picture->input)->value));
}

/* All that the spec asks for beyond a format. */
static void
suit_spec (Packer *self)
{
  const MsdagSpec *spec = self->spec;
  MsdagStage *image = self->picture;

  if (msdag_video_format_is_colour (self->format) && msdag_video_shows_mosaic (image))
    image = msdag_picture_demosaic (image, msdag_picture_get_bayer (&image->about.picture));
  if (spec->interlacing == MSDAG_PROGRESSIVE)
    image = msdag_picture_deinterlace (image);
  image = msdag_picture_resize (image, MSDAG_RESIZE_TRIANGLE, spec->width, spec->height);
  self->picture = msdag_picture_convert (image, &spec->colour);
}

/* Whether the picture is the input's own pixels, whose levels mean the same in the output. */
static gboolean
keeps_levels (const Packer *self)
{
  const MsdagSpec *given = &self->input->spec;
  const MsdagVideoFormat *format = msdag_video_format_of (given);

  if (format == NULL || msdag_stage_find_moved_input (self->picture) != self->input)
    return FALSE;
  if (format->model == MSDAG_MODEL_YUV && self->format->model == MSDAG_MODEL_YUV)
    return given->colour.matrix == self->spec->colour.matrix;
  return format->model == self->format->model ||
      (format->model == MSDAG_MODEL_YUV && self->format->model == MSDAG_MODEL_GREY);
}

/* A MsdagPixelFunction. */
static MsdagStage *
to_levels (MsdagStage *pixels, gconstpointer packer)
{
  const Packer *self = packer;

  if (msdag_video_format_is_colour (self->format))
    return msdag_levels_from_colours (pixels, self->spec, 3);
  pixels = msdag_picture_weigh_colours (pixels, self->picture->about.picture.colour.matrix);
  return msdag_levels_from_colours (pixels, self->spec, 1);
}

/* Turns what was read from the input in another way as `start` was turned. */
static MsdagStage *
like_start (const Packer *self, MsdagStage *stored)
{
  return self->start == self->input->value ? msdag_video_turn_upright (self->input, stored)
                                           : stored;
}

/* Sets `blocks` too. Chroma that is interpolated and then filtered comes out softer, so where the
 * pixels reach the same chroma grid one by one, the picture is made again from repeated chroma. */
static MsdagStage *
make_levels (Packer *self)
{
  MsdagStage *image = self->picture;
  MsdagBlocks repeated = { FALSE, FALSE };

  if (image->shape.c <= 1 && self->format->model == MSDAG_MODEL_YUV)
    return msdag_levels_from_colours (image, self->spec, 1);
  if (self->input->spec.media == MSDAG_MEDIA_VIDEO &&
      msdag_stage_is_pointwise_of (image, self->start))
    self->blocks =
        msdag_chroma_match (&image->about.picture, self->spec, &self->input->spec, &repeated);

  if (keeps_levels (self)) {
    MsdagStage *levels = msdag_video_read_levels (self->input, repeated, self->spec);
    return msdag_stage_repeat_moves (image, like_start (self, levels), to_levels, self);
  }
  if (repeated.x || repeated.y) {
    MsdagStage *colours = msdag_video_read_colours (self->input, repeated);
    image = msdag_stage_substitute (image, self->start, like_start (self, colours));
  }
  return to_levels (image, self);
}

static void
make_chroma (const Packer *self, MsdagStage *levels, MsdagSamples *samples)
{
  /* In a mixed stream, a picture that is no longer interlaced leaves as progressive frames. */
  const gboolean all_progressive = self->spec->interlacing == MSDAG_MIXED &&
      self->picture->about.picture.interlacing == MSDAG_PROGRESSIVE;
  MsdagStage *chroma;

  if (levels->shape.c == 1)
    chroma = msdag_stage_constant (levels->ir, msdag_video_levels (self->spec, 1).zero);
  else if (self->format->block_x > 1)
    chroma = msdag_chroma_shrink (levels, self->spec, self->blocks,
        all_progressive ? MSDAG_PROGRESSIVE : self->spec->interlacing);
  else
    return;
  samples[1] = (MsdagSamples){ chroma, 0 };
  samples[2] = (MsdagSamples){ chroma, 1 };
}

static MsdagStage *
make_alpha (const Packer *self)
{
  MsdagStage *alpha = msdag_alpha_get (self->picture);

  if (self->picture->shape.c == 4)
    msdag_alpha_split (self->picture, &alpha);
  return alpha != NULL
      ? msdag_levels_from_alpha (alpha, self->spec)
      : msdag_stage_constant (self->picture->ir, msdag_video_levels (self->spec, MSDAG_ALPHA).span);
}

void
msdag_video_pack (MsdagIr *ir, MsdagOutput *output)
{
  MsdagGraphInput *itself = output->value->about.input;
  MsdagGraphInput *input = msdag_ir_input (ir, output->value->about.picture.input);
  Packer self = { &output->spec, msdag_video_format_of (&output->spec), input, input->value,
    output->value };

  if (itself != NULL) {
    self.input = itself;
    self.picture = self.start = msdag_video_read_colours (itself, (MsdagBlocks){ 0 });
    self.start->about.input = itself;
  }
  suit_spec (&self);
  output->packed = self.picture;
  if (itself != NULL && is_stored_alike (&itself->spec, &output->spec)) {
    for (int i = 0; i < self.format->n_planes; i++)
      output->planes[i] = msdag_stage_copy (itself->ports[i], "copy");
    return;
  }

  MsdagStage *levels = make_levels (&self);
  MsdagSamples samples[4] = { { levels, 0 }, { levels, 1 }, { levels, 2 } };
  if (self.format->model == MSDAG_MODEL_YUV)
    make_chroma (&self, levels, samples);
  if (msdag_video_format_has_alpha (self.format))
    samples[MSDAG_ALPHA].stage = make_alpha (&self);
  for (int i = 0; i < self.format->n_planes; i++)
    output->planes[i] = msdag_planes_write (&output->spec, i, samples, levels);
}
