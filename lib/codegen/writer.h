/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the generator's files share. */
#pragma once

#include "codegen/generate.h"

typedef struct {
  const MsdagPlan *plan;
  GString *text;
  GError *error; /* the first fault in a stage's code */
} MsdagWriter;

/* Index 0 is t, and 1 + axis each of the others. */
#define MSDAG_N_INDICES (1 + MSDAG_N_AXES)
#define MSDAG_INDEX_NAMES "t" MSDAG_AXIS_NAMES

/* Functions take only the indices along which their stage varies. */
static inline gboolean
msdag_stage_has_index (const MsdagStage *stage, int index)
{
  return index == 0 ? msdag_stage_has_time (stage) : stage->shape.size[index - 1] > 1;
}

/* access.c */

/* A C name with the user's node name in it, which no other stage has. */
void msdag_append_stage_name (GString *text, const MsdagStage *stage);
/* " (const Batch *batch_, i64 t, int y ...)" */
void msdag_append_parameters (GString *text, const MsdagStage *stage);
/* The call that computes a map's or a scan's element. A NULL index is the variable of its name. */
void msdag_append_compute (GString *text, const MsdagStage *stage, const char *const *indices);
/* The element wherever it comes from: an array (then an lvalue), the header or inlined code. */
void msdag_append_element (
    GString *text, const MsdagPlan *plan, const MsdagStage *stage, const char *const *indices);
/* The function that finds an element in the stage's array. */
void msdag_write_accessor (MsdagWriter *writer, const MsdagArray *array);

/* rewrite.c */

/* The stage's code with its reads and names replaced, as ir.h describes. `mentions` gets, by index,
 * whether the result has a variable of that name. */
char *msdag_rewrite_code (MsdagWriter *writer, const MsdagStage *stage, gboolean *mentions);

/* margins.c */

/* The x for which a stage, and all that is inlined into it, needs no clamping. */
typedef struct {
  int begin, end;
  int step; /* 2 where neighbours read the same chroma */
} MsdagInterior;

/* By stage id. */
MsdagInterior *msdag_find_interiors (const MsdagPlan *plan);
/* Whether some index below `size` can read outside a source of `source_size`. */
gboolean msdag_footprint_can_leave (MsdagFootprint footprint, int size, int source_size);
