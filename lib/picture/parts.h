/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where each input shows in a picture that `concat` or `overlay` has joined. */
#pragma once

#include "ir/ir.h"

#define MSDAG_MOST_PARTS 64

typedef struct {
  MsdagPicture picture; /* it describes the whole frame, as if this part filled it */
  MsdagRectangle area;  /* what it does fill */
} MsdagPart;

/* An empty array of MsdagPart. */
GArray *msdag_parts_new (void);
/* Notes that `piece` lies in the joined frame with its corner at that place, above the pieces
 * in `parts` so far. */
void msdag_parts_add (GArray *parts, const MsdagStage *piece, int left, int top);
/* Gives `whole`, whose description is otherwise complete, the parts that have been added. */
void msdag_describe_join (MsdagStage *whole, const GArray *parts);

/* MsdagPart, from the bottom up. A picture that was not joined is its own one part. NULL if there
 * are more than MSDAG_MOST_PARTS. */
GArray *msdag_picture_list_parts (const MsdagStage *image);
/* The part that stands for all of `image`. */
MsdagPart msdag_picture_as_part (const MsdagStage *image);
