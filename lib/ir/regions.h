/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions as a value: some boxes for each item, and the picture that they belong to. */
#pragma once

#include "ir/stage.h"

#define MSDAG_MAX_REGIONS 1024

/* The channels of a stage of regions. operators/regions/regions.cu has the same list. */
typedef enum {
  MSDAG_REGION_LEFT,
  MSDAG_REGION_TOP,
  MSDAG_REGION_RIGHT,
  MSDAG_REGION_BOTTOM,
  MSDAG_REGION_SCORE,
  MSDAG_REGION_CLASS,
  MSDAG_REGION_LABEL, /* the GQuark of a label that came with the input, or 0 */
  MSDAG_REGION_COUNT, /* how many regions the item has; the same at every n */
  MSDAG_N_REGION_CHANNELS,
} MsdagRegionChannel;

/* Regions are found as a LIST of u32: their count, and then for each the bits of MSDAG_REGION_COUNT
 * floats, in the order of the channels. This is its length. */
static inline int
msdag_region_list_length (int most)
{
  return 1 + most * MSDAG_REGION_COUNT;
}

/* Asks the host for the list of the regions that come with each frame of an input. It has the best
 * `most`, and its count is that of all. */
typedef struct {
  guint input;
  const char *const *labels; /* those that are wanted, with NULL at the end; or NULL for all */
  int most;
  guint first_word; /* among the lists of one frame */
} MsdagRegionQuery;

/* Immutable, and owned by the IR. */
typedef struct {
  /* Each place along n has room for one region. Those that are in use come first. */
  MsdagStage *stage;
  const MsdagStage *image;   /* the corners are in its pixels */
  const char *const *labels; /* one for each class, or NULL */
  int classes;
} MsdagRegions;
