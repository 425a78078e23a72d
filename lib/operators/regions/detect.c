/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions from a detector's boxes and scores. A candidate is a box with one of its classes, and its
 * place is box * classes + class. */
#include "operators/regions/regions.h"

#include "ir/rewrite.h"
#include "operators/anywhere/anywhere.h"
#include "operators/models/infer.h"

#define CODE_FILE "operators/regions/detect.cu"
#define WORD_BITS 32
#define MOST_CANDIDATES (1 << 26)

/* With a channel for each of the four numbers. Constant boxes may be a list of rows. */
static MsdagStage *
get_boxes (MsdagCall *call)
{
  MsdagStage *boxes = msdag_call_stage (call, "boxes");

  if (boxes == NULL)
    return NULL;
  if (!msdag_stage_has_time (boxes) && boxes->shape.x == 4 && boxes->shape.c <= 1 &&
      boxes->shape.n <= 1)
    boxes = msdag_stage_rename (boxes, &(MsdagAxisList){ 2, { MSDAG_AXIS_Y, MSDAG_AXIS_X } },
        &(MsdagAxisList){ 2, { MSDAG_AXIS_N, MSDAG_AXIS_C } });

  const MsdagShape shape = boxes->shape;
  if (shape.c != 4 || shape.y > 1 || shape.x > 1 || shape.z != 0)
    msdag_call_fail (call, "boxes",
        "boxes must have c=4, with one box at each place along n, but this is %s; %s",
        msdag_stage_shape_text (boxes),
        shape.c > shape.n && shape.n >= 4 ? "if its boxes lie along c, swap the axes with "
                                            "rename(x, 'cn', 'nc')"
            : shape.c < 4                 ? "is this the detector's other output?"
                          : "slice(x, 0, 4, over='c') takes the first four channels");
  return call->error == NULL ? boxes : NULL;
}

/* With a channel for each class. Constant scores may be a flat list. */
static MsdagStage *
get_scores (MsdagCall *call, const MsdagStage *boxes)
{
  MsdagStage *scores = msdag_call_stage (call, "scores");

  if (call->error != NULL)
    return NULL;
  if (msdag_list_lies_along_frame (scores, (MsdagShape){ .n = boxes->shape.n }))
    scores = msdag_stage_rename (
        scores, &(MsdagAxisList){ 1, { MSDAG_AXIS_C } }, &(MsdagAxisList){ 1, { MSDAG_AXIS_N } });

  const MsdagShape shape = scores->shape;
  if ((shape.n > 1 && shape.n != boxes->shape.n) || shape.y > 1 || shape.x > 1 || shape.z != 0)
    msdag_call_fail (call, "scores",
        "scores must have a place along n for each box, and a channel for each class, but they are "
        "%s and the boxes are %s",
        msdag_stage_shape_text (scores), msdag_stage_shape_text (boxes));
  else if ((gint64) MAX (shape.c, 1) * boxes->shape.n > MOST_CANDIDATES)
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "scores",
        "%d boxes with %d classes are over the limit of 2^26 scores", boxes->shape.n, shape.c);
  return call->error == NULL ? scores : NULL;
}

static MsdagStage *
to_corners (MsdagCall *call, MsdagStage *boxes)
{
  static const char *const formats[] = { "xyxy", "cxcywh", "xywh", NULL };
  static const char *const codes[] = { "return in0 ();",
    "return in0 (c = c % 2) + (c < 2 ? -0.5f : 0.5f) * in0 (c = 2 + c % 2);",
    "return c < 2 ? in0 () : in0 (c = c % 2) + in0 ();" };

  return msdag_stage_map (boxes, "corners", codes[msdag_call_choice (call, "format", formats)]);
}

/* Where a model has made them, a NaN means that its run has failed, and not that nothing is there.
 */
static gboolean
come_from_model (const MsdagStage *boxes, const MsdagStage *scores)
{
  const GPtrArray *stages = boxes->ir->stages;
  g_autofree gboolean *reached = g_new0 (gboolean, stages->len);

  msdag_stage_mark_sources (boxes, NULL, reached);
  msdag_stage_mark_sources (scores, NULL, reached);
  for (guint i = 0; i < stages->len; i++)
    if (reached[i] && msdag_stage_runs_model (g_ptr_array_index (stages, i)))
      return TRUE;
  return FALSE;
}

/* A bit for each candidate whose score is above the threshold. */
static MsdagStage *
find_passing (MsdagStage *scores, MsdagStage *threshold, int candidates)
{
  MsdagStage *stage = msdag_stage_map_from (scores, CODE_FILE, "passing");

  msdag_stage_read (stage, threshold);
  stage->type = MSDAG_TYPE_U32;
  stage->shape = (MsdagShape){ .n = msdag_divide_up (candidates, WORD_BITS) };
  stage->reads[0]->runs = MIN (WORD_BITS, candidates);
  stage->cost = 4 * WORD_BITS;
  /* Otherwise each thread of the one group that reads it has a single word to make. */
  stage->as.map.keep = stage->shape.n > MSDAG_DEFAULT_THREADS;
  msdag_stage_define_int (stage, "CANDIDATES", candidates);
  return stage;
}

static const MsdagValue *
lower_detect (MsdagCall *call)
{
  MsdagStage *boxes = get_boxes (call), *scores = get_scores (call, boxes);
  MsdagStage *image = msdag_call_image (call, "image");
  const int most = msdag_call_int (call, "max", 1, MSDAG_MAX_REGIONS);

  if (call->error != NULL)
    return NULL;

  MsdagStage *stream = msdag_stage_has_time (boxes) ? boxes
      : msdag_stage_has_time (scores)               ? scores
                                                    : msdag_call_stream (call, "image");
  MsdagStage *threshold = msdag_image_get_number (call, "threshold", stream);
  MsdagStage *overlap = msdag_image_get_number (call, "overlap", stream);
  MsdagStage *corners = to_corners (call, boxes);
  const int classes = MAX (scores->shape.c, 1), candidates = classes * MAX (boxes->shape.n, 1);
  const char *const *labels = msdag_call_labels (call, classes);

  if (call->error == NULL && overlap->kind == MSDAG_STAGE_CONSTANT)
    msdag_call_number (call, "overlap", 0, 1);
  if (call->error != NULL || !msdag_call_check_rates (call, stream, scores))
    return NULL;

  const gboolean from_model = come_from_model (boxes, scores);
  MsdagStage *passing = find_passing (scores, threshold, candidates);
  MsdagStage *keys = msdag_stage_map_from (scores, MSDAG_REDUCE_FILE, "key");
  MsdagStage *list = msdag_region_list_new (stream, CODE_FILE, "suppress", most);

  keys->type = MSDAG_TYPE_U32;
  list->shape.n += candidates;
  list->cost = msdag_stage_read (list, passing)->runs = (double) passing->shape.n / list->shape.n;
  msdag_stage_read_sparsely (list, corners);
  msdag_stage_read_sparsely (list, keys);
  msdag_stage_read_sparsely (list, overlap);
  msdag_stage_define_int (passing, "FROM_MODEL", from_model);
  msdag_stage_define_int (list, "FROM_MODEL", from_model);
  msdag_stage_define_int (list, "CLASSES", classes);
  msdag_stage_define_int (list, "WAITING", msdag_region_list_length (most));
  return msdag_value_regions (
      (MsdagRegions){ msdag_region_list_unpack (list, most), image, labels, classes });
}

const MsdagOperator msdag_detect_operators[] = {
  { "detect",
      "boxes, scores, image, threshold=0.5, overlap=0.45, format='xyxy', max=100, labels=...",
      "Regions from a detector, best first. For each class, it takes the boxes whose score is "
      "above `threshold`, and drops those whose intersection over union with a better one is "
      "above `overlap`, as OpenCV's NMSBoxes. Boxes are in the pixels of `image`, as 'xyxy', "
      "'cxcywh' or 'xywh', and `labels` is a list of names or a file with one on each line.",
      "draw(in, detect([[8, 8, 40, 40], [10, 8, 40, 42]], [0.9, 0.8], in))", lower_detect },
  { NULL },
};
