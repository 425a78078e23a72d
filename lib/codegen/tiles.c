/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a kernel with a tile, from the parts in patches.cu. passes/tile.h explains it. */
#include "codegen/writer.h"

void
msdag_write_tile_accessor (MsdagWriter *writer, const MsdagTile *tile)
{
  const MsdagStage *stage = msdag_tile_get_stage (tile);
  const char *type = msdag_type_name (stage->type);
  GString *text = writer->text;

  msdag_append_accessor_head (text, stage, FALSE);
  g_string_append_printf (text,
      "\n{\n  return (%s *) batch_->tile + (((y - batch_->tile_y) * %d%s) * %d + x - "
      "batch_->tile_x);\n}\n\n",
      type, MAX (stage->shape.c, 1), stage->shape.c > 1 ? " + c" : "", tile->x.count);
}

/* The rows of the tile's stage that the slice needs stand in for the kernel's own. */
static void
write_filling (const MsdagWriter *outer, const MsdagTile *tile)
{
  const MsdagPatchSize size = tile->filling->size;
  const MsdagStage *stage = msdag_tile_get_stage (tile);
  const MsdagFootprint down = tile->y.footprint;
  MsdagWriter writer = { outer->plan, outer->text, tile->filling };

  g_string_append_printf (writer.text,
      "    Batch filling = *batch_;\n    filling.span.row_begin = 0;\n"
      "    filling.span.row_end = min_int (msdag_patch->last_%u * %d / %d + %d, %d);\n"
      "    {\n    const Batch *const batch_ = &filling;\n",
      (tile->caller != NULL ? tile->caller : stage)->id, (int) down.p, (int) down.q,
      (int) down.hi + 1, stage->shape.y);
  msdag_write_extents (&writer);
  g_string_append_printf (writer.text,
      "    EACH_PATCH (run, tile.t, batch_->tile_x / %d, %d, batch_->tile_y / %d, %d, %d) {\n",
      size.columns, tile->x.count / size.columns, size.rows, tile->y.count / size.rows, size.rows);
  msdag_write_run (&writer);
  g_string_append (writer.text, "    }\n    BARRIER ();\n");
}

static void
write_origin (GString *text, const char *axis, const char *index, MsdagTileExtent extent)
{
  g_string_append_printf (text,
      "    batch_->tile_%s = divide_down (divide_down ((tile.%s * %d + %d) * %d, %d) + %d, %d) * "
      "%d;\n",
      axis, index, extent.reads * extent.step, extent.lo, (int) extent.footprint.p,
      (int) extent.footprint.q, (int) extent.footprint.lo, extent.grain, extent.grain);
}

void
msdag_write_tiles (MsdagWriter *writer, const MsdagTile *tile)
{
  const MsdagStage *stage = msdag_tile_get_stage (tile);
  const int rows = tile->reading->parts[0].y.step;
  GString *text = writer->text;

  msdag_write_extents (writer);
  g_string_append_printf (text,
      "  SHARED __attribute__ ((aligned (16))) %s tile_[%d];\n"
      "  Patch%u rows_read = { 0 }, *const msdag_patch = &rows_read;\n",
      msdag_type_name (stage->type), msdag_tile_elements (tile), tile->reading->parts[0].stage->id);
  msdag_write_last_rows (writer);
  g_string_append_printf (text,
      "\n  EACH_TILE (index, %d, %d) {\n    const Tile tile = find_tile (batch_, index, %d, %d);\n"
      "    batch_->tile = tile_;\n",
      msdag_tile_count (tile, MSDAG_AXIS_X), tile->y.reads * rows,
      msdag_tile_count (tile, MSDAG_AXIS_X), tile->y.reads * rows);
  write_origin (text, "y", "down", tile->y);
  write_origin (text, "x", "across", tile->x);
  write_filling (writer, tile);
  g_string_append_printf (text,
      "    EACH_PATCH (run, tile.t, tile.across * %d, %d, tile.down * %d, %d, %d) {\n",
      tile->x.reads, tile->x.reads, tile->y.reads, tile->y.reads, rows);
  msdag_write_run (writer);
  g_string_append (text, "    BARRIER ();\n  }\n");
}
