/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph as stages: its inputs, its outputs, and the memory of all that lies between. */
#pragma once

#include "base/error.h"
#include "ir/regions.h"

/* With `in`. Each has a bit in a guint64. */
#define MSDAG_MAX_INPUTS 64
/* The port of a further signal that is not 0 where it has no sample. It exists only for types whose
 * zero bytes do not mean 0. */
#define MSDAG_MISSING_PORT 1

/* `in`, or a further input, which has one item for each of those of `in`. */
struct MsdagGraphInput {
  MsdagIr *ir;
  guint index; /* its place in ir->inputs */
  const char *name;
  MsdagSpec spec; /* for bytes, `unpack` completes it */
  MsdagStage *ports[MSDAG_MAX_PLANES];
  MsdagStage *value; /* its pictures or samples; NULL for bytes */
};

/* `out`, an `output`, a `report` or a `meta`. */
typedef struct {
  const char *name;            /* "out" for the src pad */
  gboolean is_report;          /* or a meta: it has no pad, and its items are doubles */
  gboolean is_meta;            /* it has an item for each that leaves on src */
  const MsdagRegions *regions; /* if that is what `value` holds */
  MsdagStage *value;
  MsdagStage *condition; /* a report's `when`, or NULL */
  /* The default, from msdag_output_describe(). Before planning, the host may change it within its
   * media, and lay it out again. For video, that is the format, colour, range, chroma site and
   * interlacing, and the size together with the pixel aspect ratio. */
  MsdagSpec spec;
  MsdagStage *planes[MSDAG_MAX_PLANES]; /* from msdag_output_pack() */
  MsdagStage *packed;                   /* likewise: `value` once it has been made to suit `spec` */
} MsdagOutput;

struct MsdagIr {
  GPtrArray *stages;  /* each after all that it reads, in the program's order */
  GPtrArray *inputs;  /* MsdagGraphInput. The first is `in`, which leads: it sets the pace. */
  GPtrArray *outputs; /* MsdagOutput. Without one named "out", `in` passes through. */
  guint n_params;
  GArray *queries;       /* MsdagRegionQuery */
  guint query_words;     /* in all their lists */
  const char *node_name; /* given to new stages */
  GHashTable *tables;    /* the elements of every table, as GBytes */
  GPtrArray *owned;
};

MsdagIr *msdag_ir_new (void);
void msdag_ir_free (MsdagIr *ir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagIr, msdag_ir_free)

/* Memory that lasts as long as the IR. */
gpointer msdag_ir_alloc0 (MsdagIr *ir, gsize size);
gpointer msdag_ir_own (MsdagIr *ir, gpointer data, GDestroyNotify destroy);
const char *msdag_ir_printf (MsdagIr *ir, const char *format, ...) G_GNUC_PRINTF (2, 3);

MsdagGraphInput *msdag_ir_add_input (MsdagIr *ir, const char *name, const MsdagSpec *spec);
MsdagOutput *msdag_ir_add_output (MsdagIr *ir, const char *name, MsdagStage *value);

/* A C literal of type F32 or F64, exact and the same in every locale. */
const char *msdag_ir_literal (MsdagIr *ir, MsdagType type, double value);
void msdag_append_literal (GString *text, MsdagType type, double value);

static inline MsdagGraphInput *
msdag_ir_input (const MsdagIr *ir, guint index)
{
  return g_ptr_array_index (ir->inputs, index);
}

/* The spec of the leading input. */
static inline const MsdagSpec *
msdag_ir_lead (const MsdagIr *ir)
{
  return &msdag_ir_input (ir, 0)->spec;
}
