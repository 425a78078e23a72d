/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An operator is one descriptor. Its `lower` checks the arguments and builds stages. */
#pragma once

#include "ir/ir.h"

#define MSDAG_MAX_FORMALS 250

typedef enum {
  MSDAG_VALUE_NUMBER,
  MSDAG_VALUE_STRING,
  MSDAG_VALUE_LIST,
  MSDAG_VALUE_STAGE,
  MSDAG_VALUE_BYTES,   /* an input of raw bytes */
  MSDAG_VALUE_STRINGS, /* a list of them */
  MSDAG_VALUE_REGIONS,
} MsdagValueKind;

/* A rectangular block of constants, last index fastest. In arithmetic a list of rank 1 lies along
 * `axis`, one of rank 2 along y and x, and one of rank 3 along y, x and c. */
typedef struct {
  int rank;
  int size[3];
  MsdagAxis axis;
  const double *numbers;
} MsdagList;

/* Immutable, and owned by the IR. */
typedef struct {
  MsdagValueKind kind;
  double number;
  const char *string;
  const char *const *strings; /* with NULL at the end */
  MsdagList list;
  MsdagStage *stage;
  const MsdagRegions *regions;
  MsdagGraphInput *input; /* of bytes */
  /* For an array without t that is made from a recording: its samples a second, or
   * MSDAG_MIXED_RATES. Otherwise 0. */
  double recorded_at;
} MsdagValue;

#define MSDAG_MIXED_RATES (-1.0)

const MsdagValue *msdag_value_number (MsdagIr *ir, double number);
const MsdagValue *msdag_value_string (MsdagIr *ir, const char *string);
/* `list.numbers` must last as long as the IR. */
const MsdagValue *msdag_value_list (MsdagIr *ir, MsdagList list);
const MsdagValue *msdag_value_stage (MsdagStage *stage);
/* `strings` must last as long as the IR. */
const MsdagValue *msdag_value_strings (MsdagIr *ir, const char *const *strings);
const MsdagValue *msdag_value_regions (MsdagRegions regions);
/* `value`, noting that it is made from a recording at `rate`, which may be 0 or mixed. */
const MsdagValue *msdag_value_add_recording (MsdagIr *ir, const MsdagValue *value, double rate);
/* A number as a constant, a list as a table, and a stage as itself. NULL for anything else. */
MsdagStage *msdag_value_to_stage (MsdagIr *ir, const MsdagValue *value);
/* For messages: "the number 3", "a list", "an image (y=2 x=2 c=3)". It lasts as long as the IR. */
const char *msdag_value_describe (MsdagIr *ir, const MsdagValue *value);
gsize msdag_list_length (const MsdagList *list);
/* The axes that a list lies along. */
MsdagShape msdag_list_shape (const MsdagList *list);

typedef struct MsdagCall MsdagCall;

/* The language's own signs are operators too, under names that users cannot call: "+" "-" "*" "/"
 * "%" "^" "<" "<=" ">" ">=" "==" "!=" "&&" "||" with (a, b); "unary -" and "!" with (x); "?:" with
 * (condition, a, b); "[]" with (x, k); ".r" ".g" ".b" ".a" with (x); and "[,]" with (...) for a
 * list whose members are not all constants. Only the standard library sees a name that starts with
 * `_`. */
typedef struct {
  const char *name;
  /* As in a `def`: "x, sigma, radius=ceil(3*sigma)". `taps=...` may be left out and has no default.
   * `...` takes any more arguments by position, and those that follow it are given by name. */
  const char *arguments;
  const char *summary; /* for the reference page: one to three sentences */
  const char *example; /* a whole graph */
  /* NULL after msdag_call_fail(). */
  const MsdagValue *(*lower) (MsdagCall *call);
  gconstpointer data;
  gboolean reads_files;      /* refused with allow-code=false */
  const char *file_argument; /* this argument alone is refused likewise */
} MsdagOperator;

/* A section of the reference. Each table ends with an empty row, and `tables` with NULL. */
typedef struct {
  const char *title;
  const MsdagOperator *const *tables;
} MsdagOperatorGroup;

extern const MsdagOperatorGroup msdag_anywhere_operators, msdag_image_operators,
    msdag_signal_operators, msdag_frames_operators, msdag_feedback_operators;
extern const MsdagOperatorGroup msdag_model_operators, msdag_region_operators;
/* All of them, with NULL at the end. */
extern const MsdagOperatorGroup *const msdag_operator_groups[];

/* One use of an operator. The first error sticks, and later getters return harmless values (NULL
 * for pointers), so `lower` fetches all its arguments and then looks at `error` once. */
struct MsdagCall {
  MsdagIr *ir;
  const MsdagOperator *op;
  GError *error;
  struct MsdagCallSite *site; /* the evaluator's */
};

/* Fails with the caret on `argument`, or on the call for NULL. Returns NULL. */
const MsdagValue *msdag_call_fail (MsdagCall *call, const char *argument, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* The same with another code than MSDAG_ERROR_GRAPH. MSDAG_ERROR_MEDIA says that no input of this
 * kind could ever suit, and narrows the element's caps. */
const MsdagValue *msdag_call_fail_as (MsdagCall *call, MsdagError code, const char *argument,
    const char *format, ...) G_GNUC_PRINTF (4, 5);

/* NULL, and no error, for an argument that was left out. */
const MsdagValue *msdag_call_value (MsdagCall *call, const char *argument);
/* All arguments by position: the formal ones, and then those of `...`. */
guint msdag_call_count (MsdagCall *call);
const MsdagValue *msdag_call_nth (MsdagCall *call, guint n);

/* Constants. Numbers must be finite and within [lo, hi]. */
double msdag_call_number (MsdagCall *call, const char *argument, double lo, double hi);
int msdag_call_int (MsdagCall *call, const char *argument, int lo, int hi);
const char *msdag_call_string (MsdagCall *call, const char *argument);
/* With NULL at the end. A string counts as a list of one. */
const char *const *msdag_call_strings (MsdagCall *call, const char *argument);
/* The string's place among `choices`, which end with NULL. */
int msdag_call_choice (MsdagCall *call, const char *argument, const char *const *choices);
/* A list of at most `max_rank`. A number counts as a list of one. */
const MsdagList *msdag_call_list (MsdagCall *call, const char *argument, int max_rank);
/* A path, resolved against the file that names it. Fails with allow-code=false. */
const char *msdag_call_path (MsdagCall *call, const char *argument);

/* Any expression: a number becomes a constant stage, and a list a table. */
MsdagStage *msdag_call_stage (MsdagCall *call, const char *argument);
MsdagStage *msdag_call_nth_stage (MsdagCall *call, guint n);
/* One that has t. */
MsdagStage *msdag_call_stream (MsdagCall *call, const char *argument);
/* One that has y and x. */
MsdagStage *msdag_call_image (MsdagCall *call, const char *argument);
/* A stream without y and x, of an audio or bytes input. */
MsdagStage *msdag_call_signal (MsdagCall *call, const char *argument);
const MsdagRegions *msdag_call_regions (MsdagCall *call, const char *argument);

/* Fails, with both rates, if `other` has t at another rate. */
gboolean msdag_call_check_rates (
    MsdagCall *call, const MsdagStage *stream, const MsdagStage *other);
/* A map that reads `operands` in order, with the shape that they stretch to. Fails, with both
 * shapes or both rates, if they do not line up. Complex if any operand is. Operands whose fields
 * do not line up are replaced by deinterlaced ones, and lists as long as a frame by ones along n.
 */
MsdagStage *msdag_call_combine (
    MsdagCall *call, const char *role, MsdagStage **operands, guint n_operands);
/* Carries each stream on with zeros to the end of the longest tail, for operators to which zeros
 * are silence. Otherwise a combination ends with its shortest stream. */
void msdag_streams_extend_to_longest (MsdagStage **operands, guint n_operands);
/* A flat list lies along c, unless it is as long as the streams' frames and not their channels. */
gboolean msdag_list_lies_along_frame (const MsdagStage *list, MsdagShape streams);

/* Lowers another operator or a standard `def`, with arguments by position and NULL at the end. An
 * error lands on this call. Does nothing once the call has failed. */
const MsdagValue *msdag_call_operator (
    MsdagCall *call, const char *name, ...) G_GNUC_NULL_TERMINATED;
