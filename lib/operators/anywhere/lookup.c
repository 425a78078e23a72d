/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables of constants: loading them, and looking values up in them. */
#include "operators/anywhere/anywhere.h"
#include "operators/weights.h"
#include "tables/table.h"

#define MOST_COLOURS 9

/* Evenly spaced colours, joined by straight lines. */
typedef struct {
  const char *name;
  int count;
  double colours[MOST_COLOURS * 3];
} ColourMap;

/* clang-format off */
static const ColourMap colour_maps[] = {
  { "heat", 4, { 0, 0, 0,  1, 0, 0,  1, 1, 0,  1, 1, 1 } },
  { "iron", 6, { 0, 0, 0,  0.3, 0, 0.6,  0.75, 0.1, 0.5,  0.95, 0.4, 0.05,  1, 0.75, 0,  1, 1, 1 } },
  { "jet", 9, { 0, 0, 0.5,  0, 0, 1,  0, 0.5, 1,  0, 1, 1,  0.5, 1, 0.5,  1, 1, 0,  1, 0.5, 0,
      1, 0, 0,  0.5, 0, 0 } },
  { "diverging", 3, { 0, 0, 1,  1, 1, 1,  1, 0, 0 } },
  { "gray", 2, { 0, 0, 0,  1, 1, 1 } },
};
/* clang-format on */

static MsdagStage *
look_up (MsdagStage *x, MsdagStage *table)
{
  MsdagStage *stage = msdag_stage_map (x, "lut", NULL);
  const int columns = table->shape.c;

  msdag_stage_read (stage, table);
  msdag_stage_use (stage, "operators/anywhere/pointwise.cu", "look_up");
  stage->cost = 10;
  if (columns > 1) {
    stage->shape.c = columns;
    stage->about.picture.bayer = NULL;
    stage->about.picture.is_mask = FALSE;
  }
  return stage;
}

static const MsdagValue *
lower_lut (MsdagCall *call)
{
  MsdagStage *x = msdag_call_real (call, msdag_call_stage (call, "x"));
  const MsdagWeights weights = msdag_call_weights (call, "table");

  if (call->error != NULL)
    return NULL;

  /* A flat list is one column here. */
  MsdagStage *table = weights.rank == 2
      ? msdag_weights_to_stage (call->ir, &weights, MSDAG_AXIS_N, MSDAG_AXIS_C)
      : msdag_weights_to_stage (call->ir, &weights, MSDAG_AXIS_C, MSDAG_AXIS_N);
  const int rows = table->shape.n, columns = table->shape.c;
  if (rows < 2)
    return msdag_call_fail (call, "table", "a table needs at least two entries, for 0 and for 1");
  if (columns > 1 && x->shape.c > 1 && columns != x->shape.c)
    return msdag_call_fail (call, "table",
        "the table is %d rows of %d, but the value is %s; "
        "give it one column, or one for each channel",
        rows, columns, msdag_stage_shape_text (x));
  return msdag_call_result (call, look_up (x, table));
}

static const MsdagValue *
lower_colormap (MsdagCall *call)
{
  const char *names[G_N_ELEMENTS (colour_maps) + 1] = { NULL };
  MsdagStage *x = msdag_call_real (call, msdag_call_stage (call, "x"));
  int choice;

  for (guint i = 0; i < G_N_ELEMENTS (colour_maps); i++)
    names[i] = colour_maps[i].name;
  choice = msdag_call_choice (call, "name", names);
  if (call->error != NULL)
    return NULL;
  if (x->shape.c > 1)
    return msdag_call_fail (call, "x",
        "a colour map takes one channel, and this value is %s; use luma(x) or x[0]",
        msdag_stage_shape_text (x));

  const MsdagWeights map = { 2, colour_maps[choice].count, 3, colour_maps[choice].colours };
  MsdagStage *colours =
      look_up (x, msdag_weights_to_stage (call->ir, &map, MSDAG_AXIS_N, MSDAG_AXIS_C));
  /* The maps' colours are SDR BT.709, whatever the numbers that choose them meant. */
  if (!msdag_colour_means_the_same (&colours->about.picture.colour, &(MsdagColour){ 0 }))
    colours->about.picture.colour = (MsdagColour){ 0 };
  return msdag_call_result (call, colours);
}

static const MsdagValue *
lower_load (MsdagCall *call)
{
  static const char *const axes[] = { "y", "x", "c", "n", NULL };
  const char *path = msdag_call_path (call, "file");
  MsdagList list = { .axis = (MsdagAxis) msdag_call_choice (call, "axis", axes) };
  double rate = msdag_call_value (call, "rate") ? msdag_call_number (call, "rate", 1e-6, 1e12) : 0;
  g_autoptr (GError) error = NULL;
  const MsdagValue *value;
  MsdagTable *table;

  if (call->error != NULL)
    return NULL;
  if ((table = msdag_table_load (path, &error)) == NULL)
    return msdag_call_fail_as (call, (MsdagError) error->code, "file", "%s", error->message);
  msdag_ir_own (call->ir, table, (GDestroyNotify) msdag_table_free);
  list.rank = table->rank;
  list.numbers = table->numbers;
  memcpy (list.size, table->size, sizeof list.size);
  if (table->is_complex) {
    MsdagShape shape = msdag_list_shape (&list);

    shape.z = 2;
    value = msdag_value_stage_list (
        msdag_stage_typed_table (call->ir, shape, MSDAG_TYPE_F64, table->numbers), list.rank);
  } else {
    value = list.rank == 0 ? msdag_value_number (call->ir, table->numbers[0])
                           : msdag_value_list (call->ir, list);
  }
  return msdag_value_add_recording (call->ir, value, rate > 0 ? rate : table->rate);
}

const MsdagOperator msdag_lookup_operators[] = {
  { "lut", "x, table",
      "Looks x up in a table whose entries lie evenly from 0 to 1, with straight lines between "
      "them and the end values beyond. A table of rows gives a channel for each column. An entry "
      "may be a param.",
      "lut(in, [0, 0.1, 0.5, 0.9, 1])", lower_lut },
  { "colormap", "x, name='heat'",
      "Turns one channel, from 0 to 1, into RGB. The maps are 'heat' (black, red, yellow, white), "
      "'iron' (black, purple, orange, white), 'jet' (blue, cyan, yellow, red), 'diverging' (blue, "
      "white, red) and 'gray'.",
      "in | luma | colormap('iron')", lower_colormap },
  { "load", "file, axis='c', rate=...",
      "A constant list or table, real or complex, from a .npy file, a WAV file, CSV, a printed "
      "list or a GNU Radio filter file. One row or column of CSV, or one channel of WAV, is a "
      "list, which lies along `axis`; a table lies along y and x, and then c. `rate` tells fir the "
      "rate that the numbers were sampled at, in place of a WAV file's own.",
      "fir(in, load('taps.csv'))", lower_load, NULL, TRUE },
  { NULL },
};
