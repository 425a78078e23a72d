/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes the wide loads and stores of a patch, from the parts in patches.cu. */
#include "codegen/writer.h"

#define WIDEST_CHUNK 16

/* As Layout in patches.cu. A line is what lies together of a row: one channel, or all. */
typedef struct {
  int element, parts, chunk;
  gboolean in_tile;
  int lines, chunks, words;
} Layout;

static gsize
lowest_bit (gsize bits)
{
  return bits & -bits;
}

/* The chunk suits the rows that the plan expects. The kernel tests those that it gets. */
static Layout
lay_out (const MsdagWriter *writer, const MsdagPart *part)
{
  const MsdagArray *array = writer->plan->info[part->array_stage->id].array;
  const gboolean in_tile = array == NULL;
  const gboolean in_slot =
      !in_tile && (array->kind == MSDAG_ARRAY_INPUT || array->kind == MSDAG_ARRAY_OUTPUT);
  const MsdagSpec *spec = in_slot ? msdag_plan_get_port_spec (writer->plan, array) : NULL;
  const gboolean planar = in_tile || array->planar_rows || (in_slot && spec->channels_first);
  const int channels = msdag_patch_channels (writer->patch, part);
  Layout layout = { (int) msdag_type_size (part->stage->type), planar ? 1 : channels,
    .in_tile = in_tile };
  const int pixel = layout.element * layout.parts;
  const gsize starts = in_slot && spec->media == MSDAG_MEDIA_VIDEO
      ? spec->planes[array->plane].stride | spec->planes[array->plane].offset |
          (array->items > 1 ? spec->item_size : 0)
      : in_tile ? 0
                : (gsize) pixel * part->stage->shape.x;

  layout.chunk =
      MAX ((int) lowest_bit (starts | pixel * part->x.step | WIDEST_CHUNK), layout.element);
  layout.lines = channels / layout.parts;
  layout.chunks = (int) (msdag_scale_ceil ((part->x.hi + 1) * pixel, 1, layout.chunk) -
      msdag_scale_floor (part->x.lo * pixel, 1, layout.chunk));
  layout.words = layout.chunks * msdag_divide_up (layout.chunk, 4);
  return layout;
}

static gboolean
touches_memory (const MsdagPart *part)
{
  return part->kind == MSDAG_PART_LOADED || part->is_stored;
}

static void
append_row (MsdagWriter *writer, const MsdagPart *part, const char *y, const char *line)
{
  msdag_append_element (g_string_append_c (writer->text, '&'), writer->plan, part->array_stage,
      (const char *[]){
          part->item, y, "0", writer->patch->size.by_channel ? "run.channel" : line, "0", "0" });
}

void
msdag_write_layouts (MsdagWriter *writer)
{
  const MsdagPatch *patch = writer->patch;
  GString *text = writer->text;

  g_string_append (text, "    int loads_aligned = 1, stores_aligned = 1;\n");
  for (const MsdagPart *part = patch->parts; part < patch->parts + patch->n_parts; part++) {
    if (!touches_memory (part))
      continue;

    const Layout layout = lay_out (writer, part);
    const guint id = part->stage->id;
    g_string_append_printf (text, "    const Layout layout_%u = { %d, %d, %d, %d };\n", id,
        layout.element, layout.parts, layout.chunk, layout.in_tile);
    if (layout.in_tile)
      continue;
    g_string_append_printf (
        text, "    %s_aligned &= is_aligned (", part->is_stored ? "stores" : "loads");
    append_row (writer, part, "0", "0");
    g_string_append (text, ", ");
    append_row (writer, part, "1", "0");
    g_string_append_printf (text, ", layout_%u);\n", id);
  }
}

static void
write_loads_of (MsdagWriter *writer, const MsdagPart *part, gboolean aligned)
{
  const Layout layout = lay_out (writer, part);
  const guint id = part->stage->id;
  const int rows = msdag_part_new_rows (part);
  g_autofree char *y = g_strdup_printf ("clamp_int (step * %d + %d + j, 0, msdag_patch->last_%u)",
      part->y.step, part->y.hi + 1 - rows, id);

  g_string_append_printf (writer->text,
      "        EACH (j, 0, %d) EACH (k, 0, %d)\n          load_row (words_%u[j][k], %d, ", rows,
      layout.lines, id, layout.chunks);
  append_row (writer, part, y, "k");
  g_string_append_printf (
      writer->text, ", run.strip, last_strip, layout_%u, x_%u, %d);\n", id, id, aligned);
}

static void
declare_words (MsdagWriter *writer, const MsdagPart *part)
{
  const Layout layout = lay_out (writer, part);

  g_string_append_printf (writer->text, "      u32 words_%u[%d][%d][%d];\n", part->stage->id,
      msdag_part_new_rows (part), layout.lines, layout.words);
}

/* All loads of a step stand together, so that they are in flight at once. */
void
msdag_write_loads (MsdagWriter *writer)
{
  const MsdagPatch *patch = writer->patch;

  for (guint i = 0; i < patch->n_parts; i++)
    if (touches_memory (&patch->parts[i]))
      declare_words (writer, &patch->parts[i]);
  for (int aligned = 1; aligned >= 0; aligned--) {
    g_string_append (writer->text, aligned ? "      if (loads_aligned) {\n" : "      } else {\n");
    for (guint i = 0; i < patch->n_parts; i++)
      if (patch->parts[i].kind == MSDAG_PART_LOADED)
        write_loads_of (writer, &patch->parts[i], aligned);
  }
  g_string_append (writer->text, "      }\n");
}

/* The words of row j and channel k, and the place of column i in them. */
static void
append_place (MsdagWriter *writer, const MsdagPart *part)
{
  const gboolean interleaved = lay_out (writer, part).parts > 1;
  const guint id = part->stage->id;

  g_string_append_printf (writer->text,
      "words_%u[j - y_%u.old][%s], find_element (layout_%u, x_%u, i, %s)", id, id,
      interleaved ? "0" : "k", id, id, interleaved ? "k" : "0");
}

void
msdag_write_loaded_element (MsdagWriter *writer, const MsdagPart *part)
{
  const MsdagType type = part->stage->type;

  if (type == MSDAG_TYPE_F32 || type == MSDAG_TYPE_F64)
    g_string_append_printf (writer->text, "bits_%s", msdag_type_name (type));
  else
    g_string_append_printf (writer->text, "(%s)", msdag_type_fast_name (type));
  g_string_append_printf (writer->text, " (take_u%d (", 8 * (int) msdag_type_size (type));
  append_place (writer, part);
  g_string_append (writer->text, "))");
}

void
msdag_write_stores (MsdagWriter *writer, const MsdagPart *part)
{
  const MsdagType type = part->stage->type;
  const Layout layout = lay_out (writer, part);
  const guint id = part->stage->id;
  GString *text = writer->text;

  g_string_append_printf (text,
      "      EACH (j, 0, %d) EACH (i, 0, %d) EACH (k, 0, %d)\n        put_u%d (", part->y.step,
      part->x.step, layout.lines * layout.parts, layout.element > 4 ? 64 : 32);
  append_place (writer, part);
  g_string_append_printf (text, ", %d, %s (msdag_patch->window_%u[j][k][i]));\n", layout.element,
      type == MSDAG_TYPE_F32       ? "float_bits"
          : type == MSDAG_TYPE_F64 ? "double_bits"
                                   : "",
      id);
  g_string_append_printf (text,
      "      EACH (j, 0, %d) {\n        const int y = step * %d + j;\n"
      "        if (IS_DUE (y, y_%u, y_%u))\n"
      "          EACH (k, 0, %d) store_row (words_%u[j][k], ",
      part->y.step, part->y.step, id, writer->patch->parts[0].stage->id, layout.lines, id);
  append_row (writer, part, "y", "k");
  g_string_append_printf (
      text, ", run.strip, last_strip, layout_%u, x_%u, stores_aligned);\n      }\n", id, id);
}
