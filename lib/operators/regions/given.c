/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that came with an input. The host lists them for each frame. */
#include "operators/regions/regions.h"

#include "picture/describe.h"
#include "picture/landing.h"

/* Asks the host for a list with each frame, and returns it. */
static MsdagStage *
add_query (MsdagIr *ir, guint input, const char *const *labels, int most)
{
  const MsdagRegionQuery query = { input, labels, most, ir->query_words };
  MsdagStage *words = msdag_stage_new (ir, MSDAG_STAGE_FRAME_FACT, "metas", NULL);

  words->type = MSDAG_TYPE_U32;
  words->shape.n = msdag_region_list_length (most);
  words->as.fact.kind = MSDAG_FACT_REGIONS;
  words->as.fact.first_word = query.first_word;
  g_array_append_val (ir->queries, query);
  ir->query_words += words->shape.n;
  return words;
}

/* Stands for the input's frame as it is stored, which is what metas refer to. */
static MsdagStage *
describe_frame (const MsdagGraphInput *input)
{
  MsdagStage *frame = msdag_stage_ticks (input->ports[0]);

  frame->shape = (MsdagShape){ .y = input->spec.height, .x = input->spec.width };
  frame->about.picture = msdag_picture_of_spec (&input->spec);
  frame->about.picture.input = input->index;
  return frame;
}

static const MsdagValue *
lower_regions (MsdagCall *call)
{
  MsdagStage *x = msdag_call_image (call, "x");

  msdag_call_stream (call, "x");

  const char *const *labels =
      msdag_call_value (call, "label") != NULL ? msdag_call_strings (call, "label") : NULL;
  const int most = msdag_call_int (call, "max", 1, MSDAG_MAX_REGIONS);

  if (call->error != NULL)
    return NULL;

  const MsdagGraphInput *input = msdag_ir_input (call->ir, x->about.picture.input);
  if (input->spec.media != MSDAG_MEDIA_VIDEO)
    return msdag_call_fail_as (
        call, MSDAG_ERROR_MEDIA, "x", "only video comes with regions, and this input is a signal");

  MsdagStage *words = add_query (call->ir, input->index, labels, most),
             *frame = describe_frame (input);
  MsdagStage *list = msdag_region_list_new (words, MSDAG_REGIONS_FILE, "given_regions", most);
  msdag_stage_read (list, words);

  MsdagRegions regions = { msdag_region_list_unpack (list, most), frame, labels,
    labels != NULL ? (int) g_strv_length ((char **) labels) : 1 };
  regions.stage = msdag_regions_keep_pace (&regions, x);
  frame->about.picture.delay = x->about.picture.delay;
  return msdag_value_regions (regions);
}

const MsdagOperator msdag_given_region_operators[] = {
  { "regions", "x, label=..., max=100",
      "The regions that came with the frames that x is made from, as region metas or as detections "
      "in analytics metas, best first. `label` is a name or a list of names, and picks those that "
      "have one of them.",
      "inside(regions(in, 'face'), in) ? pixelate(in, 16) : in", lower_regions },
  { NULL },
};
