/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Derives the description of a picture from that of its sources. Every operator that moves or
 * combines pixels comes through here, so that map, pixel aspect, Bayer phase and field order agree.
 */
#pragma once

#include "ir/ir.h"
#include "picture/affine.h"

/* An affine move whose axes stay parallel to the frame's. The point (x, y) of the result, or (y, x)
 * if it is transposed, is the point (left + step_x x, top + step_y y) of the source. */
typedef struct {
  int left, top;
  MsdagRatio step_x, step_y;
  gboolean transposed;
} MsdagMove;

/* Of the frames of a video input, as they are stored. */
MsdagPicture msdag_picture_of_spec (const MsdagSpec *spec);

/* For `stage`, which has its new size and still its source's description. The caller moves the
 * alpha. */
void msdag_describe_move (MsdagStage *stage, MsdagMove move);
/* Likewise, when pixels go where no affine map says. The alpha is dropped. */
void msdag_describe_warp (MsdagStage *stage);
/* For a warp of a picture with the description `source`, if `to_source` does say where they go. */
void msdag_describe_affine (MsdagStage *stage, const MsdagPicture *source, MsdagAffine to_source);
/* For a stage that has only the size of its model: it shows none of its pixels. */
void msdag_describe_blank (MsdagStage *stage);
/* For a stage that is the alpha of its model. */
void msdag_describe_alpha (MsdagStage *stage);
/* For a stage that is no picture of anything. Only its delay stays: the frame that it tells of. */
void msdag_describe_nothing (MsdagStage *stage);
/* For a stage whose numbers are no longer its model's samples or bins. Only the timing and the
 * picture stay. */
void msdag_describe_other_numbers (MsdagStage *stage);
/* For a stage that combines the pixels at one place of its `operands`. It is described as the one
 * with the most channels. Among those, a mask, a further input, a warped picture and a delayed one
 * come last. */
void msdag_describe_combination (MsdagStage *stage, MsdagStage *const *operands, guint count);
/* For a stage that shows each of its `parts` somewhere, as `concat` and `overlay` do. It has the
 * pixel aspect and the fields of the first. Its map is that of the part whose index is returned:
 * the first that shows `in`, if any does. The caller moves that map, and joins the alphas. */
guint msdag_describe_parts (MsdagStage *stage, MsdagStage *const *parts, guint count);

/* Whether its numbers are light, coded as it is described. Those of a mask or a table are not. */
gboolean msdag_picture_has_colour (const MsdagStage *image);
/* Of the parts that have colours, the first from the earliest input; or NULL. */
const MsdagStage *msdag_picture_find_colours (MsdagStage *const *parts, guint count);
/* Whether the picture's even rows are the input's odd ones, which reverses the field order. */
gboolean msdag_picture_swaps_fields (const MsdagPicture *picture);
/* The Bayer pattern at the top left corner, such as "rggb"; NULL unless it is a mosaic. */
const char *msdag_picture_get_bayer (const MsdagPicture *picture);
