/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions from the connected parts of a mask. blobs.cu explains the steps. */
#include "operators/regions/regions.h"

#include "picture/describe.h"
#include "picture/fields.h"

#define CODE_FILE "operators/regions/blobs.cu"
#define WORD_BITS 32
/* As in blobs.cu. */
#define RUNS_IN_A_CELL 16
#define NODE_FIELDS 6

static MsdagStage *
pack_bits (MsdagStage *mask)
{
  MsdagStage *bits = msdag_stage_map_from (mask, CODE_FILE, "mask_bits");

  bits->type = MSDAG_TYPE_U32;
  bits->shape = (MsdagShape){ .y = mask->shape.y, .x = msdag_divide_up (mask->shape.x, WORD_BITS) };
  bits->reads[0]->x = MSDAG_SCALED (WORD_BITS, 1, 0, WORD_BITS - 1);
  bits->reads[0]->runs = WORD_BITS;
  bits->cost = 2 * WORD_BITS;
  bits->as.map.period = 1;
  bits->as.map.keep = TRUE;
  msdag_describe_nothing (bits);
  return bits;
}

static int
count_cells (const MsdagStage *bits)
{
  return msdag_divide_up (bits->shape.y, 2) * bits->shape.x;
}

/* A step over all cells, with `length` elements of its own. It changes `forest` in place, so it
 * also reads the step `before` it, which must not be left out. The first step has neither. */
static MsdagStage *
add_step (const char *role, MsdagStage *bits, MsdagStage *forest, MsdagStage *before, int length)
{
  MsdagStage *stage = msdag_stage_new (bits->ir, MSDAG_STAGE_GROUP, role, bits);
  MsdagRead *read = msdag_stage_read (stage, bits);
  const int parts = msdag_divide_up (count_cells (bits), MSDAG_DEFAULT_THREADS);

  read->y = read->x = MSDAG_ALL;
  stage->type = MSDAG_TYPE_U32;
  stage->shape = (MsdagShape){ .n = length };
  stage->as.group.groups = parts;
  read->runs = (double) count_cells (bits) / length;
  stage->cost = 40 * read->runs;
  if (forest != NULL) {
    msdag_stage_read (stage, forest)->writes = TRUE;
    msdag_stage_read (stage, before);
  }
  msdag_stage_use (stage, CODE_FILE, "blob_step");
  msdag_stage_define (stage, "STEP", role);
  msdag_stage_define (stage, "FOREST", forest != NULL ? "&in1 (n = 0)" : "&out (n = 0)");
  msdag_stage_define (stage, "MIN_AREA", "0");
  msdag_stage_define_int (stage, "CELLS", count_cells (bits));
  msdag_stage_define_int (stage, "PART", MSDAG_DEFAULT_THREADS);
  msdag_stage_define_int (stage, "PARTS", parts);
  return stage;
}

static const MsdagValue *
lower_blobs (MsdagCall *call)
{
  MsdagStage *mask = msdag_call_image (call, "mask");

  msdag_call_stream (call, "mask");

  MsdagStage *min_area = msdag_image_get_number (call, "min_area", mask);
  const int most = msdag_call_int (call, "max", 1, MSDAG_MAX_REGIONS);

  if (call->error != NULL)
    return NULL;
  if (mask->shape.c > 1 || mask->shape.n > 1 || mask->shape.z != 0)
    return msdag_call_fail (call, "mask",
        "a mask has one number for each pixel, but this is %s; compare luma(x), or join the "
        "channels with amax(x, over='c')",
        msdag_value_describe (call->ir, msdag_call_value (call, "mask")));

  MsdagStage *bits = pack_bits (msdag_picture_deinterlace (mask));
  const int nodes = count_cells (bits) * RUNS_IN_A_CELL;
  MsdagStage *forest = add_step ("blob_plant", bits, NULL, NULL, 1 + nodes * NODE_FIELDS);
  MsdagStage *joined = add_step ("blob_join", bits, forest, forest, 1);
  MsdagStage *measured = add_step ("blob_measure", bits, forest, joined, 1);
  MsdagStage *roots = add_step ("blob_roots", bits, forest, measured, nodes);

  roots->type = MSDAG_TYPE_U64;
  msdag_stage_read_sparsely (roots, min_area);
  msdag_stage_define (roots, "MIN_AREA", "in3 ()");

  const gint64 pixels = (gint64) mask->shape.x * mask->shape.y;
  MsdagStage *list = msdag_region_list_new (roots, CODE_FILE, "blob_select", most);
  msdag_stage_read_sparsely (list, roots);
  msdag_stage_read_sparsely (list, forest);
  list->as.group.threads = 512;
  msdag_stage_define_double (list, "PIXELS", (double) pixels);
  msdag_stage_define_int (list, "AREA_BITS", g_bit_storage (pixels));
  return msdag_value_regions (
      (MsdagRegions){ msdag_region_list_unpack (list, most), mask, NULL, 1 });
}

const MsdagOperator msdag_blob_operators[] = {
  { "blobs", "mask, min_area=1, max=100",
      "A region around each 8-connected part of the pixels that are not 0, as OpenCV's "
      "connectedComponents, largest first. Parts of fewer than `min_area` pixels are left out. The "
      "score is the share of the mask's pixels that the part has.",
      "draw(in, blobs(abs(luma(in) - delay(luma(in))) > 0.1, min_area=20))", lower_blobs },
  { NULL },
};
