/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code as data. It is parsed once: fusion counts its accesses, merging compares it, and the
 * generator prints it. stage.h describes the syntax. */
#pragma once

#include "ir/ir.h"

/* Index 0 is t, and 1 + axis each of the others. */
#define MSDAG_N_INDICES (1 + MSDAG_N_AXES)
#define MSDAG_INDEX_NAMES "t" MSDAG_AXIS_NAMES
/* In place of a read's number, for `out`. */
#define MSDAG_OWN_ARRAY (-1)

typedef enum {
  MSDAG_PIECE_TEXT,   /* plain C, with sizes and defined names replaced */
  MSDAG_PIECE_ACCESS, /* in0 (...) or out (...) */
  MSDAG_PIECE_END,    /* in0_end */
} MsdagPieceKind;

/* Code, and each index of an access, is a list of pieces. */
typedef struct MsdagPiece {
  MsdagPieceKind kind;
  char *text;
  int read;
  struct MsdagPiece *indices[MSDAG_N_INDICES]; /* NULL for those that the access does not replace */
  struct MsdagPiece *next;
} MsdagPiece;

/* How the code uses one read. */
typedef struct {
  guint accesses;
  /* How many different places those reach. Other channels or parts of one place count as one, and a
   * place that an earlier read of the same source reaches does not count again. */
  guint places;
  /* Along y or x, some access is at the reader's own index plus an offset; some access is not. */
  gboolean follows, jumps;
  gboolean picks_channel; /* some access replaces c */
} MsdagReadUse;

typedef struct MsdagParsedCode {
  MsdagPiece *pieces;
  char *text;                         /* all of it, written out again; equal for equal code */
  gboolean mentions[MSDAG_N_INDICES]; /* whether it needs a variable of that index's name */
  gboolean uses_place;                /* it has y or x elsewhere than in an access that follows */
  gboolean has_loop;                  /* one without UNROLL before it */
  MsdagReadUse *uses;                 /* for each read */
} MsdagParsedCode;

/* Sets stage->code.parsed, for a stage that has code and is complete. */
gboolean msdag_code_parse (MsdagStage *stage, GError **error);

/* How many places of read k's source are evaluated for each element of the parsed `stage`. */
static inline double
msdag_stage_taps (const MsdagStage *stage, guint k)
{
  return stage->reads[k]->runs *
      (stage->code.parsed != NULL ? stage->code.parsed->uses[k].places : 1);
}

/* Whether the stage varies along that index. Generated functions take only those that do. */
static inline gboolean
msdag_stage_has_index (const MsdagStage *stage, int index)
{
  return index == 0 ? msdag_stage_has_time (stage) : stage->shape.size[index - 1] > 1;
}
