/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between chroma samples and pixels. */
#include "formats/video/chroma.h"

#include "picture/fields.h"

#include <math.h>

#define CODE "formats/video/chroma.cu"

static int
logarithm (int block)
{
  return g_bit_nth_lsf (block, -1);
}

/* The samples of one `row` around the pixel, with weights that add up to 2 BLOCK_X if it `blends`.
 */
static const char *
write_samples (MsdagIr *ir, const char *row, gboolean blends)
{
  if (!blends)
    return msdag_ir_printf (ir, "in0 (y = %s, x = left)", row);
  return msdag_ir_printf (ir,
      "((2 * BLOCK_X - across) * in0 (y = %s, x = left) + across * in0 (y = %s, x = left + 1))",
      row, row);
}

MsdagStage *
msdag_chroma_enlarge (MsdagStage *samples, const MsdagSpec *spec, MsdagBlocks blocks, int zero)
{
  MsdagIr *ir = samples->ir;
  const MsdagVideoFormat *format = msdag_video_format_of (spec);
  const int block_x = format->block_x, block_y = format->block_y;
  const gboolean blends_x = block_x > 1 && !blocks.x,
                 blends_y = block_y > 1 && (!blocks.y || blocks.but_fields);
  const gboolean middle_x = blends_x && !spec->cosited_x;
  const MsdagInterlacing interlacing = block_y > 1 ? spec->interlacing : MSDAG_PROGRESSIVE;
  const int reach_y = interlacing != MSDAG_PROGRESSIVE ? 3 : blends_y;
  const char *upper = write_samples (ir, "upper", blends_x);
  MsdagStage *stage = msdag_stage_map_from (samples, CODE, "chroma_in");

  stage->shape = (MsdagShape){ .y = spec->height, .x = spec->width };
  /* With a `hi` of 1, a short row's last V repeats the one before it. */
  stage->reads[0]->x = MSDAG_SCALED (1, block_x, -middle_x, blends_x || format->short_rows);
  stage->reads[0]->y = MSDAG_SCALED (1, block_y, -reach_y, reach_y);
  stage->cost = (1 + blends_x) * (1 + blends_y);
  stage->as.map.period = interlacing == MSDAG_PROGRESSIVE;
  msdag_stage_define_by_field (stage, samples->about.picture.input, interlacing);
  msdag_stage_define (stage, "SUM",
      blends_y ? msdag_ir_printf (ir, "(4 * BLOCK_Y - down) * %s + down * %s", upper,
                     write_samples (ir, "lower", blends_x))
               : upper);
  msdag_stage_define_int (
      stage, "TOTAL", (blends_x ? 2 * block_x : 1) * (blends_y ? 4 * block_y : 1));
  msdag_stage_define_int (stage, "ZERO", zero);
  msdag_stage_define_int (stage, "BLOCK_X", block_x);
  msdag_stage_define_int (stage, "BLOCK_Y", block_y);
  msdag_stage_define_int (stage, "SHIFT_X", logarithm (block_x));
  msdag_stage_define_int (stage, "SHIFT_Y", logarithm (block_y));
  msdag_stage_define_int (stage, "REPEATS_IN_FRAMES", blocks.y && blocks.but_fields);
  msdag_stage_define_int (stage, "MIDDLE_X", middle_x);
  msdag_stage_define_int (stage, "MIDDLE_Y", blends_y && !spec->cosited_y);
  return stage;
}

/* The pixels, counted from the first of a block, that its window can reach. */
static MsdagFootprint
find_window (int block, gboolean cosited, gboolean off_centre)
{
  if (cosited)
    return MSDAG_SCALED (block, 1, -block / 2, block / 2);
  return MSDAG_SCALED (block, 1, -off_centre, block - 1 + off_centre);
}

static const char *
write_window (MsdagIr *ir, MsdagFootprint rows, MsdagFootprint columns, int site_x)
{
  g_autoptr (GString) code = g_string_new (NULL);

  for (int j = (int) rows.lo; j <= rows.hi; j++) {
    for (int i = (int) columns.lo; i <= columns.hi; i++)
      g_string_append_printf (code,
          "sum = fmaf (chroma_share (%d, site, BLOCK_Y) * chroma_share (%d, %d, BLOCK_X),\n"
          "      in0 (y = chroma_row (first + %d, field, by_field, in0_SIZE_Y), x = BLOCK_X * x + "
          "%d, c = c + 1), sum);\n  ",
          j, i, site_x, j, i);
  }
  return msdag_ir_printf (ir, "%s", code->str);
}

MsdagStage *
msdag_chroma_shrink (
    MsdagStage *levels, const MsdagSpec *spec, MsdagBlocks blocks, MsdagInterlacing interlacing)
{
  const MsdagVideoFormat *format = msdag_video_format_of (spec);
  const int block_x = format->block_x, block_y = format->block_y;
  const gboolean cosited_x = spec->cosited_x && !blocks.x, cosited_y = spec->cosited_y && !blocks.y;
  const gboolean has_fields = block_y > 1 && interlacing != MSDAG_PROGRESSIVE;
  const MsdagFootprint columns = find_window (block_x, cosited_x, FALSE);
  const MsdagFootprint rows = find_window (block_y, cosited_y, has_fields && !blocks.y);
  MsdagStage *stage = msdag_stage_map_from (levels, CODE, "chroma_out");

  stage->shape = (MsdagShape){ .y = msdag_divide_up (spec->height, block_y),
    .x = msdag_divide_up (spec->width, block_x),
    .c = 2 };
  stage->reads[0]->x = columns;
  stage->reads[0]->y =
      has_fields ? MSDAG_SCALED (block_y, 1, 2 * rows.lo - block_y, 2 * rows.hi) : rows;
  stage->cost = (double) ((rows.hi - rows.lo + 1) * (columns.hi - columns.lo + 1));
  stage->as.map.period = !has_fields;
  msdag_stage_define_by_field (stage, 0, has_fields ? interlacing : MSDAG_PROGRESSIVE);
  msdag_stage_define (
      stage, "SUM", write_window (levels->ir, rows, columns, cosited_x ? 0 : 2 * (block_x - 1)));
  msdag_stage_define_int (stage, "BLOCK_X", block_x);
  msdag_stage_define_int (stage, "BLOCK_Y", block_y);
  msdag_stage_define_int (stage, "COSITED_Y", cosited_y);
  msdag_stage_define_int (stage, "IN_BLOCKS", blocks.y);
  return stage;
}

/* The chroma samples along one axis. */
typedef struct {
  int block;
  gboolean cosited, by_field;
} Grid;

static Grid
grid_of (const MsdagSpec *spec, gboolean along_y, gboolean has_fields)
{
  const MsdagVideoFormat *format = msdag_video_format_of (spec);

  return along_y ? (Grid){ format->block_y, spec->cosited_y, has_fields }
                 : (Grid){ format->block_x, spec->cosited_x, FALSE };
}

/* Place u of the output is place `start` + `step` u of the input. */
static gboolean
grids_match (Grid output, Grid input, double start, double step)
{
  const double blocks = start / (input.block << input.by_field);

  return input.block > 1 && output.block == input.block && output.cosited == input.cosited &&
      output.by_field == input.by_field && fabs (blocks - round (blocks)) < 1e-6 &&
      fabs ((input.cosited ? step : fabs (step)) - 1) < 1e-9;
}

MsdagBlocks
msdag_chroma_match (const MsdagPicture *picture, const MsdagSpec *spec, const MsdagSpec *input,
    MsdagBlocks *of_input)
{
  const MsdagAffine *map = &picture->to_input;
  const gboolean transposed = map->xx == 0;
  const gboolean has_fields =
      spec->interlacing == MSDAG_INTERLEAVED || picture->interlacing != MSDAG_PROGRESSIVE;
  /* Of a mixed stream that has been deinterlaced, the progressive frames are as they came. */
  const gboolean but_fields = input->interlacing == MSDAG_MIXED && !has_fields;
  const gboolean had_fields = input->interlacing != MSDAG_PROGRESSIVE && !but_fields;
  /* Frames that were not two fields would become so, or the reverse. */
  const gboolean fields_differ = had_fields &&
      (picture->interlacing == MSDAG_PROGRESSIVE ||
          (input->interlacing == MSDAG_MIXED && spec->interlacing == MSDAG_INTERLEAVED));

  *of_input = (MsdagBlocks){ .but_fields = but_fields };
  if (!picture->has_map)
    return *of_input;
  of_input->x = grids_match (grid_of (spec, transposed, has_fields),
      grid_of (input, FALSE, had_fields), map->x0, map->xx + map->xy);
  of_input->y = !fields_differ &&
      grids_match (grid_of (spec, !transposed, has_fields), grid_of (input, TRUE, had_fields),
          map->y0, map->yx + map->yy);
  return transposed ? (MsdagBlocks){ of_input->y, of_input->x } : *of_input;
}
