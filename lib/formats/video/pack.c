/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers a picture to the planes of a video output: it is made to suit the spec, turned into
 * levels, and written. */
#include "formats/video/pack.h"

#include "formats/video/levels.h"
#include "formats/video/panes.h"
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
is_overlay (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_MAP && stage->as.map.covers;
}

/* The lowest of the pictures that `overlay` has laid on each other; or the picture itself. */
static MsdagStage *
find_base (MsdagStage *picture)
{
  while (is_overlay (msdag_stage_skip_copies (picture)))
    picture = msdag_stage_skip_copies (picture)->reads[0]->source;
  return picture;
}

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

/* Whether `image` is the input's own pixels, whose levels mean the same in the output. */
static gboolean
keeps_levels (const Packer *self, const MsdagStage *image)
{
  const MsdagSpec *given = &self->input->spec;
  const MsdagVideoFormat *format = msdag_video_format_of (given);

  if (format == NULL || msdag_stage_find_moved_input (image) != self->input)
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

/* For an `image` that keeps_levels(). */
static MsdagStage *
move_levels (const Packer *self, const MsdagStage *image, MsdagBlocks repeated)
{
  MsdagStage *levels = msdag_video_read_levels (self->input, repeated, self->spec);

  return msdag_stage_repeat_moves (image, like_start (self, levels), to_levels, self);
}

/* `image` is the picture, perhaps made again. If that is the input with something laid over it,
 * what still shows of the input keeps its levels. */
static MsdagStage *
keep_uncovered (const Packer *self, MsdagStage *image, MsdagStage *levels, MsdagBlocks repeated)
{
  const MsdagStage *base = find_base (self->picture);

  if (!keeps_levels (self, base) || base->shape.c != image->shape.c)
    return levels;

  MsdagStage *result = move_levels (self, base, repeated);
  for (; is_overlay (image = msdag_stage_skip_copies (image)); image = image->reads[0]->source) {
    result =
        msdag_stage_map (result, "uncovered", "return EITHER_FLOAT (in1 () > 0, in2 (), in0 ());");
    msdag_stage_read (result, image->reads[1]->source);
    msdag_stage_read (result, levels);
  }
  return result;
}

/* The output averages chroma over its blocks, which would shift the interpolated chroma of the
 * other inputs. So theirs is repeated too. */
static MsdagStage *
repeat_other_chroma (const Packer *self, MsdagStage *image)
{
  for (guint i = 0; i < image->ir->inputs->len; i++) {
    MsdagGraphInput *input = msdag_ir_input (image->ir, i);
    const MsdagPicture stored = msdag_picture_of_spec (&input->spec);
    MsdagBlocks repeated;

    if (input == self->input || msdag_video_format_of (&input->spec) == NULL ||
        !msdag_orientation_is_upright (input->spec.orientation) ||
        !msdag_stage_is_pointwise_of (image, input->value))
      continue;
    msdag_chroma_match (&stored, self->spec, &input->spec, &repeated);
    repeated.x &= self->blocks.x;
    repeated.y &= self->blocks.y;
    if (repeated.x || repeated.y)
      image =
          msdag_stage_substitute (image, input->value, msdag_video_read_colours (input, repeated));
  }
  return image;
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
  if (msdag_video_format_of (&self->input->spec) != NULL &&
      msdag_stage_is_pointwise_of (image, self->start))
    self->blocks = msdag_chroma_match (
        &find_base (image)->about.picture, self->spec, &self->input->spec, &repeated);

  if (keeps_levels (self, image))
    return move_levels (self, image, repeated);
  if (repeated.x || repeated.y) {
    MsdagStage *colours = msdag_video_read_colours (self->input, repeated);
    image = msdag_stage_substitute (image, self->start, like_start (self, colours));
    image = repeat_other_chroma (self, image);
  }
  return keep_uncovered (self, image, to_levels (image, self), repeated);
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

static void
write_planes (Packer *self, MsdagStage **planes)
{
  MsdagStage *levels = make_levels (self);
  MsdagSamples samples[4] = { { levels, 0 }, { levels, 1 }, { levels, 2 } };

  if (self->format->model == MSDAG_MODEL_YUV)
    make_chroma (self, levels, samples);
  if (msdag_video_format_has_alpha (self->format))
    samples[MSDAG_ALPHA].stage = make_alpha (self);
  for (int i = 0; i < self->format->n_planes; i++)
    planes[i] = msdag_planes_write (self->spec, i, samples, levels);
}

static Packer
start_packer (MsdagStage *picture, const MsdagSpec *spec)
{
  MsdagGraphInput *input = msdag_ir_input (picture->ir, find_base (picture)->about.picture.input);

  return (Packer){ spec, msdag_video_format_of (spec), input, input->value, picture };
}

/* As a frame of its own, which is otherwise like `spec`. */
static void
pack_pane (MsdagStage *picture, MsdagSpec spec, MsdagStage **planes)
{
  const MsdagGraphInput *itself = msdag_stage_skip_copies (picture)->about.input;
  Packer self = start_packer (picture, &spec);

  spec.width = picture->shape.x;
  spec.height = picture->shape.y;
  if (itself != NULL && msdag_orientation_is_upright (itself->spec.orientation) &&
      is_stored_alike (&itself->spec, &spec))
    memcpy (planes, itself->ports, sizeof itself->ports);
  else
    write_planes (&self, planes);
}

void
msdag_video_pack (MsdagIr *ir, MsdagOutput *output)
{
  MsdagGraphInput *itself = output->value->about.input;
  Packer self = start_packer (output->value, &output->spec);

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

  g_autoptr (GArray) panes = msdag_picture_list_panes (self.picture);
  if (!msdag_panes_fit (panes, self.spec)) {
    write_planes (&self, output->planes);
    return;
  }
  for (MsdagPane *pane = (MsdagPane *) panes->data, *end = pane + panes->len; pane < end; pane++)
    pack_pane (pane->stage, output->spec, pane->planes);
  for (int i = 0; i < self.format->n_planes; i++)
    output->planes[i] = msdag_panes_join (panes, self.spec, i);
}
