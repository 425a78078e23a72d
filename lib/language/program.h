/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A parsed text, and the passes over it: parse, check, evaluate.
 *
 * An expression is a run of steps in postfix order, so that no pass recurses along a chain of
 * operators, however long. */
#pragma once

#include "language/graph.h"
#include "base/place.h"
#include "operators/operator.h"

#define MSDAG_MAX_TEXT (1 << 20)
#define MSDAG_MAX_NESTING 200
#define MSDAG_MAX_NODES 10000
#define MSDAG_TOO_MANY_NODES "the graph is over the limit of 10,000 nodes after expansion"

typedef struct MsdagProgram MsdagProgram;
typedef struct MsdagRoutine MsdagRoutine;

typedef enum {
  MSDAG_STEP_NUMBER,
  MSDAG_STEP_STRING,
  MSDAG_STEP_NAME,
  MSDAG_STEP_LIST, /* of the last `count` values */
  MSDAG_STEP_CALL, /* with the last `count` values; signs are calls too */
} MsdagStepKind;

/* How one argument of a call is given. */
typedef struct {
  const char *name; /* NULL by position */
  guint offset;
  guint formal; /* set by the check */
} MsdagLabel;

typedef struct {
  MsdagStepKind kind : 8;
  guint follows : 1;   /* CALL: a sign that is written after its first operand */
  guint chains : 1;    /* CALL: its last operand stays, above its result, for the next comparison */
  guint is_global : 1; /* NAME: `slot` is the top level's; set by the check */
  /* A call of `previous`, and its NAME, if the node is not defined yet; set by the check. `slot` is
   * then the index of the node's statement. */
  guint is_ahead : 1;
  guint offset;
  guint count;
  guint slot;
  union {
    double number;
    const char *text;
  };
  MsdagLabel *labels;          /* CALL: one for each argument, or NULL if none has a name */
  const MsdagRoutine *routine; /* CALL: set by the check */
} MsdagStep;

/* A range of the program's steps. Empty for an expression that is not there. */
typedef struct {
  guint begin, end;
  guint offset, end_offset; /* in the text */
} MsdagCode;

typedef enum {
  MSDAG_STATEMENT_NODE,
  MSDAG_STATEMENT_BARE, /* an expression alone */
  MSDAG_STATEMENT_OUT,  /* the last node named `out`; set by the check */
  MSDAG_STATEMENT_OUTPUT,
  MSDAG_STATEMENT_REPORT,
  MSDAG_STATEMENT_META,
  MSDAG_STATEMENT_PARAM,
  MSDAG_STATEMENT_INPUT,
  MSDAG_STATEMENT_ROUTINE,
} MsdagStatementKind;

typedef struct {
  MsdagStatementKind kind;
  guint offset; /* of its name, if it has one */
  guint slot;   /* where its value is kept; set by the check */
  guint needs;  /* 1 + the index of the last statement that it looks ahead to, or 0; likewise */
  const char *name;
  MsdagCode value, condition, low, high;
  MsdagRoutine *routine;
} MsdagStatement;

typedef struct {
  const char *name;
  guint offset;
  MsdagCode fallback;
  gboolean optional; /* may be left out, with no default */
} MsdagFormal;

/* What calling something involves, with all that it calls in turn. */
typedef struct {
  guint64 steps;
  guint depth;
  gboolean updates; /* a CUDA kernel works in place */
  gboolean unpacks;
} MsdagEffects;

/* Whatever can be called: a built-in operator or a user's kernel, which have `op`, or a def. */
struct MsdagRoutine {
  const MsdagProgram *program;
  const char *name;
  guint offset;
  GArray *formals; /* MsdagFormal. Formal i has slot i. */
  guint n_given;   /* a call gives these; the rest are always worked out from them */
  gboolean variadic;
  guint n_by_name; /* the last formals, which follow `...` and so are given only by name */
  const MsdagOperator *op;
  GArray *body; /* MsdagStatement; the last one's value is the result */
  guint n_slots;
  MsdagEffects effects;
  GError *fault; /* why a routine of the library cannot be used */
};

/* The slot of the argument at that position of a call. Those of `...` follow all the formals. */
static inline guint
msdag_routine_find_slot (const MsdagRoutine *routine, guint position)
{
  return position + routine->n_by_name < routine->n_given ? position
                                                          : position + routine->n_by_name;
}

/* The top level's first slots. */
enum {
  MSDAG_SLOT_IN,
  MSDAG_SLOT_PI,
  MSDAG_N_PREDEFINED,
};

struct MsdagProgram {
  MsdagGraphText source;
  gboolean is_library;
  gboolean allow_code;
  GArray *steps;      /* MsdagStep */
  GArray *statements; /* MsdagStatement */
  guint n_slots;
  MsdagEffects effects;
  GPtrArray *warnings; /* strings */
  GPtrArray *routines;
  GPtrArray *memory;
  GStringChunk *strings;
};

/* Takes `text`. `path` is its file, or NULL. */
MsdagProgram *msdag_program_new (char *text, const char *path);
void msdag_program_free (MsdagProgram *program);
/* These last as long as the program. */
gpointer msdag_program_keep (MsdagProgram *program, gpointer memory);
MsdagRoutine *msdag_program_add_routine (MsdagProgram *program, const char *name, guint offset);
void msdag_program_warn (MsdagProgram *program, guint offset, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

gboolean msdag_program_parse (MsdagProgram *program, GError **error);
/* Parses the whole text as the arguments of `op`. Any error is the routine's `fault`. */
MsdagRoutine *msdag_program_parse_signature (MsdagProgram *program, const MsdagOperator *op);

/* Resolves names and calls, and finds every mistake that does not depend on the input. */
gboolean msdag_program_check (MsdagProgram *program, GError **error);
/* The same for one routine of the library, which sees the library alone. */
void msdag_routine_check (MsdagProgram *program, MsdagRoutine *routine, GHashTable *library);
/* Warns of what reaches no output. */
void msdag_program_find_unused (MsdagProgram *program);

/* A bit for each input that `unpack` reads, which is therefore raw bytes. Bit 0 is for `in`. */
guint64 msdag_program_find_unpacked (const MsdagProgram *program);

/* Builds the stages and outputs. */
gboolean msdag_program_evaluate (const MsdagProgram *program, MsdagIr *ir, GError **error);
/* The value of a param's default or bound. */
gboolean msdag_program_evaluate_number (
    const MsdagProgram *program, MsdagCode code, double *number, GError **error);

/* The built-in operators and the standard defs: MsdagRoutine by name. Never changed or freed. */
GHashTable *msdag_library_routines (void);
const MsdagProgram *msdag_library_standard (void);

/* The formal's place, or -1. */
int msdag_routine_find_formal (const MsdagRoutine *routine, const char *name);
/* The formals' names, with NULL at the end. Free only the array. */
const char **msdag_routine_list_formals (const MsdagRoutine *routine);
/* "x, sigma, radius=ceil(3*sigma)" */
char *msdag_routine_describe_formals (const MsdagRoutine *routine);

/* Whether users are told of it. Signs and names that start with `_` are the library's own. */
static inline gboolean
msdag_name_is_public (const char *name)
{
  return g_ascii_isalpha (*name) && strchr (name, ' ') == NULL;
}

static inline MsdagStep *
msdag_program_step (const MsdagProgram *program, guint i)
{
  return &g_array_index (program->steps, MsdagStep, i);
}

static inline MsdagPlace
msdag_program_place (const MsdagProgram *program, guint offset)
{
  return (MsdagPlace){ &program->source, offset };
}

static inline MsdagFormal *
msdag_routine_formal (const MsdagRoutine *routine, guint i)
{
  return &g_array_index (routine->formals, MsdagFormal, i);
}

static inline MsdagStatement *
msdag_statement_at (const GArray *statements, guint i)
{
  return &g_array_index (statements, MsdagStatement, i);
}

/* Whether it sends a value out under a name of its own, as `out` does not. */
static inline gboolean
msdag_statement_is_named_output (const MsdagStatement *statement)
{
  return statement->kind == MSDAG_STATEMENT_OUTPUT || statement->kind == MSDAG_STATEMENT_REPORT ||
      statement->kind == MSDAG_STATEMENT_META;
}

static inline gboolean
msdag_code_exists (MsdagCode code)
{
  return code.end > code.begin;
}
