/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the operators on regions share. */
#pragma once

#include "operators/operator.h"

#define MSDAG_REGIONS_FILE "operators/regions/regions.cu"

extern const MsdagOperator msdag_detect_operators[], msdag_blob_operators[],
    msdag_given_region_operators[], msdag_paint_operators[];

/* A group stage that makes the list of each item of `like`, and counts the items that overflow. Its
 * code knows MOST. */
MsdagStage *msdag_region_list_new (MsdagStage *like, const char *file, const char *role, int most);
/* The stage of regions that a complete list stands for. */
MsdagStage *msdag_region_list_unpack (MsdagStage *list, int most);

/* Adds a read that touches few of the source's elements, so that the source is not stored for it.
 */
void msdag_stage_read_sparsely (MsdagStage *stage, MsdagStage *source);
/* One real number, which may be a param or differ from item to item of `stream`. */
MsdagStage *msdag_call_setting (MsdagCall *call, const char *argument, const MsdagStage *stream);
/* The argument `r`, with its corners moved out by `grow`, in the pixels of `image` and held within
 * its frame. `grow` may be NULL. NULL with the call failed. */
MsdagStage *msdag_call_landed_regions (MsdagCall *call, MsdagStage *image, MsdagStage *grow);

/* labels.c */

/* The argument `labels`, which must have one for each class. NULL if it was left out, or if the
 * call has failed. */
const char *const *msdag_call_labels (MsdagCall *call, int classes);
