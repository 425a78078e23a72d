/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The largest elements of an item, and their places.
 *
 * An element's rank has its key above its inverted place, as for argmax, so no two are equal.
 * Each tile leaves a sorted list of its highest ranks. Short lists go through tiles again, until
 * one is left. Lists that would fill most of a tile are merged in pairs instead. */
#include "operators/anywhere/anywhere.h"

#include "operators/anywhere/tiles.h"
#include "picture/fields.h"

#define CODE_FILE "operators/anywhere/topk.cu"
/* In ranks of 8 bytes. With one more for each lane, that is within a group's shared memory. */
#define TILE 4096
#define THREADS 512
/* A tile is at least this many times as long as its list, if it can be. */
#define LEAST_SHRINKING 4

/* Reads keys or ranks. Sets `length` to that of each list. */
static MsdagStage *
sort_tiles (MsdagStage *ranks, guint axes, int k, int *length)
{
  const gint64 places = msdag_shape_count_along (ranks->shape, axes);
  const gint64 wanted = msdag_power_of_two (k);
  const gint64 longest =
      MAX (TILE / msdag_tiles_count_lanes (ranks, axes), wanted * LEAST_SHRINKING);
  const int span = (int) MIN (MIN (longest, TILE), MAX (msdag_power_of_two (places), 2));
  const int sorted = (int) MIN (wanted, span), bits = g_bit_nth_msf (sorted, -1);
  MsdagStage *stage = msdag_tiles_new (ranks, axes, "topk", MIN (TILE / span, THREADS), span);

  *length = MIN (k, span);
  stage->type = MSDAG_TYPE_U64;
  stage->as.group.threads = THREADS;
  stage->cost = 8 + 2 * bits * (bits + 3);
  msdag_tiles_make_lists (stage, axes, (int) msdag_scale_ceil (places, 1, span) * *length);
  msdag_stage_use (stage, CODE_FILE, "topk_tiles");
  msdag_stage_define (stage, "RANK",
      ranks->type == MSDAG_TYPE_U64 ? "in0 ()" : "((u64) in0 () << 32 | ~(u32) place)");
  msdag_stage_define_int (stage, "SORTED", sorted);
  msdag_stage_define_int (stage, "SORTED_BITS", bits);
  msdag_stage_define_int (stage, "SPAN_BITS", g_bit_nth_msf (span, -1));
  msdag_stage_define_int (stage, "KEPT", *length);
  return stage;
}

static MsdagStage *
merge_pairs (MsdagStage *lists, int k, int *length)
{
  MsdagStage *stage = msdag_stage_map_from (lists, CODE_FILE, "topk_merge");
  const int pairs = msdag_divide_up (lists->shape.n / *length, 2);

  msdag_stage_define_int (stage, "GIVEN", *length);
  stage->reads[0]->runs = g_bit_storage (*length);
  *length = MIN (2 * *length, k);
  msdag_stage_define_int (stage, "KEPT", *length);
  stage->type = MSDAG_TYPE_U64;
  stage->shape.n = pairs * *length;
  stage->cost = 8 * stage->reads[0]->runs;
  stage->as.map.keep = TRUE;
  return stage;
}

/* The k highest ranks of each line, or NULL if the lists on the way would pass the limit. */
static MsdagStage *
select_ranks (MsdagStage *x, guint axes, int k)
{
  MsdagStage *keys = msdag_stage_map_from (x, MSDAG_REDUCE_FILE, "key");
  int length;

  keys->type = MSDAG_TYPE_U32;
  keys->cost = 3;

  MsdagStage *lists = sort_tiles (keys, axes, k, &length);
  while (msdag_shape_elements (lists->shape) <= MSDAG_MAX_ITEM_ELEMENTS) {
    if (lists->shape.n == k && length == k)
      return lists;
    lists = k * LEAST_SHRINKING <= TILE ? sort_tiles (lists, 1U << MSDAG_AXIS_N, k, &length)
                                        : merge_pairs (lists, k, &length);
  }
  return NULL;
}

static MsdagStage *
unpack_ranks (MsdagStage *x, MsdagStage *lists, guint axes, gboolean gives_places)
{
  const MsdagAxis along = msdag_axes_get_result (axes);
  MsdagStage *stage =
      msdag_stage_new (x->ir, MSDAG_STAGE_MAP, gives_places ? "argtopk" : "topk", x);

  msdag_stage_read (stage, lists);
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (axes & 1U << axis)
      stage->shape.size[axis] = axis == MSDAG_AXIS_C;
  stage->shape.size[along] = lists->shape.n;
  msdag_stage_use (stage, MSDAG_REDUCE_FILE, gives_places ? "place_of_rank" : "value_of_rank");
  msdag_stage_define (stage, "RANK",
      msdag_ir_printf (x->ir, "in0 (c = %s, n = %c)", msdag_tiles_write_line (x, axes),
          MSDAG_AXIS_NAMES[along]));
  msdag_describe_reordering (stage, axes | 1U << along);
  if (gives_places) {
    stage->type = msdag_type_for_places (msdag_shape_count_along (x->shape, axes));
    stage->about.logarithmic = FALSE;
    stage->about.transform_size = 0;
    stage->about.picture.bayer = NULL;
  }
  return stage;
}

static const MsdagValue *
lower_topk (MsdagCall *call)
{
  MsdagStage *x = msdag_call_real (call, msdag_call_stage (call, "x"));
  const int k = msdag_call_int (call, "k", 1, MSDAG_MAX_ITEM_ELEMENTS / 4);
  const guint axes = msdag_call_axes_or_n (call, x);

  if (call->error != NULL)
    return NULL;

  const MsdagAxis along = msdag_axes_get_result (axes);
  const gint64 places = msdag_shape_count_along (x->shape, axes);
  if ((axes & 1U << along) == 0 && x->shape.n > 1)
    return msdag_call_fail (call, "over",
        "with several axes the results lie along n, but this value is %s; name n too, or one axis "
        "alone",
        msdag_stage_shape_text (x));
  if (k > places)
    return msdag_call_fail (call, "k",
        "cannot keep the largest %d of %" G_GINT64_FORMAT
        " elements, in a value that is %s; k may be from 1 to %" G_GINT64_FORMAT,
        k, places, msdag_stage_shape_text (x), places);
  if (axes & 1U << MSDAG_AXIS_Y)
    x = msdag_picture_deinterlace (x);

  MsdagStage *lists = select_ranks (x, axes, k);
  if (lists == NULL)
    return msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "k",
        "sorting this value would pass the limit of %" G_GINT64_FORMAT
        " elements in an item; use a smaller k",
        MSDAG_MAX_ITEM_ELEMENTS);
  return msdag_value_stage (unpack_ranks (x, lists, axes, call->op->data != NULL));
}

const MsdagOperator msdag_topk_operators[] = {
  { "topk", "x, k, over=...",
      "The k largest elements along n or the axis named, largest first. NaN counts as largest. "
      "Several axes count as one, and their results lie along n.",
      "report peaks = in | frames(1024) | rfft | abs | topk(3)", lower_topk },
  { "argtopk", "x, k, over=...",
      "The places of the elements that topk gives, counted as by argmax. Of equal elements, the "
      "earlier comes first.",
      "report bins = in | frames(1024) | rfft | abs | argtopk(3)", lower_topk, "places" },
  { NULL },
};
