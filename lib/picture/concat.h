/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Values that are laid end to end along one axis. */
#pragma once

#include "ir/ir.h"

/* The `pieces` have the same length along every other axis, or length 1. Each element reads just
 * the piece that it lies in. The description is still that of the first piece with a t. */
MsdagStage *msdag_stage_concat (MsdagStage *const *pieces, guint count, MsdagAxis axis);

/* The same for real pictures of 1, 3 or 4 channels, along y or x. They get the same colours,
 * the most channels of any, and one order of fields. Their alphas are joined too. */
MsdagStage *msdag_picture_concat (MsdagStage *const *pictures, guint count, MsdagAxis axis);

/* A rectangle of a picture, with the place of its top left pixel. */
typedef struct {
  MsdagStage *stage;
  int left, top;
  MsdagStage *planes[MSDAG_MAX_PLANES]; /* for whoever packs it */
} MsdagPane;

#define MSDAG_MOST_PANES 64

/* The MsdagPane that any nest of concatenations has made `picture` from; or itself alone. With more
 * than MSDAG_MOST_PANES, some may not have been taken apart. */
GArray *msdag_picture_list_panes (MsdagStage *picture);
