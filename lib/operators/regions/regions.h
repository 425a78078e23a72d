/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the operators on regions share. */
#pragma once

#include "operators/image/image.h"

#define MSDAG_REGIONS_FILE "operators/regions/regions.cu"

extern const MsdagOperator msdag_detect_operators[], msdag_blob_operators[],
    msdag_given_region_operators[], msdag_paint_operators[], msdag_crop_operators[];

/* A group stage that makes the list of each item of `like`, and counts the items that overflow. Its
 * code knows MOST. */
MsdagStage *msdag_region_list_new (MsdagStage *like, const char *file, const char *role, int most);
/* The stage of regions that a complete list stands for. */
MsdagStage *msdag_region_list_unpack (MsdagStage *list, int most);

/* Adds a read that touches few of the source's elements, so that the source is not stored for it.
 */
void msdag_stage_read_sparsely (MsdagStage *stage, MsdagStage *source);
/* Of what regions are found in, such as a tensor or a spectrum, only the timing still holds. */
void msdag_regions_forget_sources (MsdagStage *stage);

/* land.c */

/* The argument `r`, with its corners moved out by `grow`, in the pixels of `image`. There is a
 * stage for each part that they land on, or for the first alone, and then NULL. Each holds them
 * within its part. `grow` may be NULL. NULL with the call failed. */
MsdagStage **msdag_call_landed_regions (
    MsdagCall *call, MsdagStage *image, MsdagStage *grow, gboolean first_only);
/* Regions that msdag_regions_map_to() takes to the first part of `image` that they land on. NULL if
 * there is none, and `why` says so. */
const MsdagRegions *msdag_regions_suit (
    const MsdagRegions *regions, MsdagStage *image, const char **why);

/* labels.c */

/* The argument `labels`, which must have one for each class. NULL if it was left out, or if the
 * call has failed. */
const char *const *msdag_call_labels (MsdagCall *call, int classes);
