/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Derives the description of a picture from that of its sources. */
#include "picture/describe.h"

#include <math.h>

/* Maps that differ by less than this, in pixels, differ only by rounding. */
#define SAME_PLACE 1e-6

MsdagPicture
msdag_picture_of_spec (const MsdagSpec *spec)
{
  return (MsdagPicture){
    .from_pixels = TRUE,
    .has_map = TRUE,
    .to_input = { .xx = 1, .yy = 1 },
    .shown = { 0, 0, spec->width, spec->height },
    .pixel_aspect = spec->pixel_aspect,
    .colour = spec->colour,
    .interlacing = spec->interlacing,
  };
}

static MsdagRectangle
frame_of (const MsdagStage *stage)
{
  return (MsdagRectangle){ 0, 0, MAX (stage->shape.x, 1), MAX (stage->shape.y, 1) };
}

static void
take_map (MsdagPicture *picture, const MsdagPicture *source)
{
  picture->has_map = source->has_map;
  picture->input = source->input;
  picture->to_input = source->to_input;
  picture->shown = source->shown;
  picture->warp = source->warp;
  picture->join = source->join;
  picture->delay = source->delay;
}

void
msdag_describe_move (MsdagStage *stage, MsdagMove move)
{
  MsdagPicture *picture = &stage->about.picture;
  const double x = msdag_ratio_value (move.step_x), y = msdag_ratio_value (move.step_y);
  const MsdagRatio wide = { ABS (move.step_x.n), move.step_x.d };
  const MsdagRatio flat = { move.step_y.d, ABS (move.step_y.n) };
  const MsdagRatio aspect =
      msdag_ratio_multiply (picture->pixel_aspect, msdag_ratio_multiply (wide, flat));

  picture->to_input = msdag_affine_compose (&picture->to_input,
      move.transposed ? (MsdagAffine){ 0, x, move.left, y, 0, move.top }
                      : (MsdagAffine){ x, 0, move.left, 0, y, move.top });
  picture->shown = msdag_rectangle_intersect (
      picture->shown, msdag_affine_bound (&picture->to_input, frame_of (stage)));
  picture->pixel_aspect = move.transposed ? (MsdagRatio){ aspect.d, aspect.n } : aspect;
  if (wide.n != wide.d || flat.n != flat.d)
    picture->bayer = NULL;
}

void
msdag_describe_warp (MsdagStage *stage)
{
  MsdagPicture *picture = &stage->about.picture;

  picture->has_map = FALSE;
  picture->warp = stage;
  picture->join = NULL;
  picture->bayer = NULL;
  picture->alpha = NULL;
}

void
msdag_describe_affine (MsdagStage *stage, const MsdagPicture *source, MsdagAffine to_source)
{
  MsdagPicture *picture = &stage->about.picture;

  take_map (picture, source);
  picture->to_input = msdag_affine_compose (&source->to_input, to_source);
  picture->shown = msdag_rectangle_intersect (
      source->shown, msdag_affine_bound (&picture->to_input, frame_of (stage)));
}

void
msdag_describe_blank (MsdagStage *stage)
{
  stage->about.picture.from_pixels = FALSE;
  stage->about.picture.interlacing = MSDAG_PROGRESSIVE;
}

void
msdag_describe_alpha (MsdagStage *stage)
{
  MsdagPicture *picture = &stage->about.picture;

  picture->is_alpha = TRUE;
  picture->alpha = NULL;
  picture->bayer = NULL;
}

void
msdag_describe_nothing (MsdagStage *stage)
{
  stage->about.picture =
      (MsdagPicture){ .pixel_aspect = { 1, 1 }, .delay = stage->about.picture.delay };
}

void
msdag_describe_other_numbers (MsdagStage *stage)
{
  const MsdagDescription old = stage->about;

  stage->about = (MsdagDescription){ .framed = old.framed,
    .tail = old.tail,
    .early = old.early,
    .in_bursts = old.in_bursts,
    .picture = old.picture };
}

/* How good a claim `operand` has to describe `stage`; 0 for none. */
static int
rank (const MsdagStage *stage, const MsdagStage *operand)
{
  const MsdagPicture *picture = &operand->about.picture;

  if (!msdag_stage_has_time (operand) || !msdag_shape_is_image (operand->shape) ||
      operand->shape.x != stage->shape.x || operand->shape.y != stage->shape.y)
    return 0;
  return 128 * picture->from_pixels + 16 * CLAMP (operand->shape.c, 1, 4) +
      8 * !(picture->is_alpha || picture->is_mask) + 4 * (picture->input == 0) +
      2 * picture->has_map + (picture->delay == 0);
}

static gboolean
lie_in_one_place (const MsdagPicture *a, const MsdagPicture *b, MsdagRectangle frame)
{
  for (int corner = 0; corner < 3; corner++) {
    double a_x = corner == 1 ? frame.right : 0, a_y = corner == 2 ? frame.bottom : 0;
    double b_x = a_x, b_y = a_y;

    msdag_affine_apply (&a->to_input, &a_x, &a_y);
    msdag_affine_apply (&b->to_input, &b_x, &b_y);
    if (hypot (a_x - b_x, a_y - b_y) > SAME_PLACE)
      return FALSE;
  }
  return TRUE;
}

/* Of the streams with the most elements, the least delay. */
static gint64
choose_delay (MsdagStage *const *operands, guint count)
{
  gint64 most = 0, delay = 0;

  for (guint i = 0; i < count; i++) {
    const gint64 elements = msdag_shape_elements (operands[i]->shape);
    const gint64 own = operands[i]->about.picture.delay;

    if (msdag_stage_has_time (operands[i]) && elements >= most) {
      delay = elements > most ? own : MIN (delay, own);
      most = elements;
    }
  }
  return delay;
}

void
msdag_describe_combination (MsdagStage *stage, MsdagStage *const *operands, guint count)
{
  MsdagPicture *picture = &stage->about.picture;
  int best = 0;

  for (guint i = 0; i < count; i++) {
    const MsdagPicture *other = &operands[i]->about.picture;
    const int claim = rank (stage, operands[i]);

    /* Only `tonemap` and `colormap` give a colour other than the input's, and theirs counts. */
    if (claim == best && claim > 0 &&
        msdag_colour_means_the_same (&other->colour, &(MsdagColour){ 0 }) &&
        !msdag_colour_means_the_same (&other->colour, &picture->colour))
      picture->colour = other->colour;
    if (claim > best) {
      *picture = *other;
      best = claim;
    } else if (claim == best && claim > 0 && lie_in_one_place (picture, other, frame_of (stage))) {
      /* Either may show what the other has had cut off. */
      const MsdagRectangle a = picture->shown, b = other->shown;
      picture->shown = (MsdagRectangle){ fmin (a.left, b.left), fmin (a.top, b.top),
        fmax (a.right, b.right), fmax (a.bottom, b.bottom) };
    } else if (claim == best && claim > 0) {
      picture->alpha = NULL;
    }
  }
  if (best == 0)
    picture->delay = choose_delay (operands, count);
  if (best == 0 && msdag_shape_is_image (stage->shape)) {
    msdag_describe_blank (stage);
    msdag_describe_warp (stage);
  }
}

gboolean
msdag_picture_has_colour (const MsdagStage *image)
{
  const MsdagPicture *picture = &image->about.picture;

  return picture->from_pixels && !picture->is_mask && !picture->is_alpha;
}

const MsdagStage *
msdag_picture_find_colours (MsdagStage *const *parts, guint count)
{
  const MsdagStage *model = NULL;

  for (guint i = 0; i < count; i++)
    if (msdag_picture_has_colour (parts[i]) &&
        (model == NULL || parts[i]->about.picture.input < model->about.picture.input))
      model = parts[i];
  return model;
}

/* How good a claim a part of a picture has to say where the input's pixels are. */
static int
rank_map (const MsdagStage *part)
{
  const MsdagPicture *picture = &part->about.picture;

  return picture->from_pixels * (1 + 2 * (picture->input == 0) + picture->has_map);
}

guint
msdag_describe_parts (MsdagStage *stage, MsdagStage *const *parts, guint count)
{
  const MsdagStage *model = msdag_picture_find_colours (parts, count);
  MsdagPicture *picture = &stage->about.picture;
  guint leader = 0;

  *picture = parts[0]->about.picture;
  for (guint i = 1; i < count; i++) {
    const MsdagPicture *other = &parts[i]->about.picture;

    if (!picture->from_pixels && other->from_pixels) {
      picture->pixel_aspect = other->pixel_aspect;
      picture->interlacing = other->interlacing;
    }
    picture->from_pixels |= other->from_pixels;
    picture->is_mask &= other->is_mask;
    picture->is_alpha &= other->is_alpha;
    if (rank_map (parts[i]) > rank_map (parts[leader]))
      leader = i;
  }
  if (model != NULL)
    picture->colour = model->about.picture.colour;
  picture->bayer = NULL;
  picture->alpha = NULL;
  take_map (picture, &parts[leader]->about.picture);
  return leader;
}

/* Which pixel of the input's 2 by 2 cell the pixel (x, y) is: 2 row + column. */
static int
find_phase (const MsdagPicture *picture, int x, int y)
{
  double column = x + 0.5, row = y + 0.5;

  msdag_affine_apply (&picture->to_input, &column, &row);
  return (int) (2 * ((gint64) floor (row) & 1) + ((gint64) floor (column) & 1));
}

gboolean
msdag_picture_swaps_fields (const MsdagPicture *picture)
{
  return picture->interlacing != MSDAG_PROGRESSIVE && find_phase (picture, 0, 0) >= 2;
}

const char *
msdag_picture_get_bayer (const MsdagPicture *picture)
{
  char pattern[5] = "";

  if (picture->bayer == NULL)
    return NULL;
  for (int k = 0; k < 4; k++)
    pattern[k] = picture->bayer[find_phase (picture, k % 2, k / 2)];
  return g_intern_string (pattern);
}
