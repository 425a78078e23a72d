/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The group of operators on regions, their common steps, and `count`. */
#include "operators/regions/regions.h"

#include "picture/describe.h"

MsdagStage *
msdag_region_list_new (MsdagStage *like, const char *file, const char *role, int most)
{
  MsdagStage *list = msdag_stage_new (like->ir, MSDAG_STAGE_GROUP, role, like);

  list->type = MSDAG_TYPE_U32;
  list->shape = (MsdagShape){ .n = msdag_region_list_length (most) };
  list->as.group.runs_once = list->code.counts = TRUE;
  msdag_describe_nothing (list);
  msdag_stage_use (list, file, role);
  msdag_stage_define_int (list, "MOST", most);
  msdag_stage_define_int (list, "FIELDS", MSDAG_REGION_COUNT);
  return list;
}

void
msdag_regions_forget_sources (MsdagStage *stage)
{
  msdag_describe_other_numbers (stage);
  msdag_describe_nothing (stage);
}

MsdagStage *
msdag_region_list_unpack (MsdagStage *list, int most)
{
  MsdagStage *stage = msdag_stage_map_from (list, MSDAG_REGIONS_FILE, "unpack_regions");

  stage->shape = (MsdagShape){ .c = MSDAG_N_REGION_CHANNELS, .n = most };
  stage->cost = 0;
  msdag_regions_forget_sources (stage);
  return stage;
}

void
msdag_stage_read_sparsely (MsdagStage *stage, MsdagStage *source)
{
  msdag_stage_read (stage, source)->runs = 1e-3 / (double) msdag_shape_elements (stage->shape);
}

static const MsdagValue *
lower_count (MsdagCall *call)
{
  const MsdagRegions *regions = msdag_call_regions (call, "r");

  if (regions == NULL)
    return NULL;

  MsdagStage *stage = msdag_stage_map_from (regions->stage, MSDAG_REGIONS_FILE, "count_regions");
  stage->shape = (MsdagShape){ 0 };
  return msdag_value_stage (stage);
}

static const MsdagOperator count_operators[] = {
  { "count", "r", "How many regions each frame has.", "report parts = count(blobs(luma(in) > 0.5))",
      lower_count },
  { NULL },
};

const MsdagOperatorGroup msdag_region_operators = {
  "Regions",
  (const MsdagOperator *const[]){ msdag_detect_operators, msdag_blob_operators,
      msdag_given_region_operators, msdag_paint_operators, count_operators, msdag_crop_operators,
      NULL },
};
