/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the generator's files share. */
#pragma once

#include "codegen/generate.h"
#include "ir/code.h"
#include "passes/tile.h"

typedef struct {
  const MsdagPlan *plan;
  GString *text;
  const MsdagPatch *patch; /* of the kernel that is being written, if it has one */
} MsdagWriter;

/* access.c */

/* In a list of indices, NULL stands for the variable of that index's name. */
#define MSDAG_OWN_INDICES ((const char *[MSDAG_N_INDICES]){ NULL })

/* A C name with the user's node name in it, which no other stage has. */
void msdag_append_stage_name (GString *text, const MsdagStage *stage);
/* " (const Batch *batch_, i64 t, int y ...)", with the text `more` at the end of the list. */
void msdag_append_parameters (GString *text, const MsdagStage *stage, const char *more);
/* The call of one of a stage's steps, for the variables `step` and `so_far`. */
void msdag_append_step (GString *text, const MsdagStage *stage);
/* The call that computes a map's or a scan's element. */
void msdag_append_compute (GString *text, const MsdagStage *stage, const char *const *indices);
/* The element wherever it comes from: an array or a window (then an lvalue), the header or inlined
 * code. */
void msdag_append_element (
    GString *text, const MsdagPlan *plan, const MsdagStage *stage, const char *const *indices);
/* The head of the function that gives the address of a stage's element. */
void msdag_append_accessor_head (GString *text, const MsdagStage *stage, gboolean is_const);
/* That function, for a stage with an array. */
void msdag_write_accessor (MsdagWriter *writer, const MsdagArray *array);
/* The same for a stage in a window. */
void msdag_write_window_accessor (MsdagWriter *writer, const MsdagStage *stage, int strips);

/* body.c */

/* The stage's code, with each access replaced by what it reads. */
void msdag_write_body (MsdagWriter *writer, const MsdagStage *stage);

/* function.c */

/* The texts in which a stage's own function and the one in a patch differ. */
typedef struct {
  const char *type, *suffix;
  const char *parameters, *arguments; /* after the indices, each with its comma */
  const char *opening, *before_loop;
} MsdagFunctionForm;

void msdag_write_function (
    MsdagWriter *writer, const MsdagStage *stage, const MsdagFunctionForm *form);

/* margins.c */

/* The x for which a stage, and all that is inlined into it, needs no clamping. */
typedef struct {
  int begin, end;
  int step; /* 2 where neighbours read the same chroma */
} MsdagInterior;

/* By stage id. */
MsdagInterior *msdag_find_interiors (const MsdagPlan *plan);

/* lines.c */

/* The kernel that computes a stage a row at a time, or NULL if none does. */
const MsdagKernel *msdag_find_line_kernel (const MsdagPlan *plan, const MsdagStage *stage);
/* Whether the function that writes a row of this stage needs one that puts a pixel. */
gboolean msdag_row_needs_put (const MsdagPlan *plan, const MsdagStage *stage);
/* The function that writes part of a row of such a stage. */
void msdag_write_row (MsdagWriter *writer, const MsdagStage *stage, MsdagInterior interior);
/* The body of a kernel with line buffers. */
void msdag_write_strips (MsdagWriter *writer, const MsdagKernel *kernel);

/* loops.c */

/* Whether the stage is in a loop whose threads hold what read k needs in a local array. */
gboolean msdag_loop_holds_read (const MsdagPlan *plan, const MsdagStage *stage, guint k);
/* An element of such an array. */
void msdag_append_held (
    GString *text, const MsdagCycle *loop, const MsdagStage *stage, const char *const *indices);
/* The struct of those arrays, and the functions that compute an item. */
void msdag_write_loop_functions (MsdagWriter *writer, const MsdagCycle *loop);
/* The body of its kernel. */
void msdag_write_loop_kernel (MsdagWriter *writer, const MsdagCycle *loop);

/* patches.c, for the writer's patch */

/* The struct of its windows, and a function for each computed part. */
void msdag_write_parts (MsdagWriter *writer);
/* The body of its kernel, unless that has a tile. */
void msdag_write_runs (MsdagWriter *writer);
/* The pieces of a body: the constants that a run needs; the last row that is read of each part; and
 * all that a thread does for the variable `run`, with the brace that ends its loop. */
void msdag_write_extents (MsdagWriter *writer);
void msdag_write_last_rows (MsdagWriter *writer);
void msdag_write_run (MsdagWriter *writer);
/* An element of one of its parts, as the code of another reads it. */
void msdag_append_part (
    const MsdagWriter *writer, const MsdagStage *stage, const char *const *indices, GString *text);

/* tiles.c */

void msdag_write_tile_accessor (MsdagWriter *writer, const MsdagTile *tile);
/* The body of a kernel with a tile. */
void msdag_write_tiles (MsdagWriter *writer, const MsdagTile *tile);

/* patch-memory.c, likewise */

/* For each run, how arrays are cut into chunks, and whether their rows allow that. */
void msdag_write_layouts (MsdagWriter *writer);
void msdag_write_loads (MsdagWriter *writer);
/* What those loads hold for row j, channel k and column i of a part's window. */
void msdag_write_loaded_element (MsdagWriter *writer, const MsdagPart *part);
void msdag_write_stores (MsdagWriter *writer, const MsdagPart *part);
