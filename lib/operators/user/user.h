/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user's own code as operators. The parser makes one descriptor for each `kernel` and `cuda`
 * statement, whose `data` is one of the declarations here. They last as long as the graph, which
 * the IR keeps alive. */
#pragma once

#include "base/place.h"
#include "operators/operator.h"

/* An option is an argument that no call can give, so that it may be worked out from the others. Its
 * name ends in `=`, which no name of the user's does. */
#define MSDAG_OPTION_REACH "reach="
#define MSDAG_OPTION_GRID "grid="
#define MSDAG_OPTION_BLOCK "block="
#define MSDAG_OPTION_SHARED "shared="

typedef struct {
  const char *body;
  MsdagPlace place; /* of the body's first character */
  guint n_arguments;
} MsdagPortableKernel;

const MsdagValue *msdag_portable_lower (MsdagCall *call);

/* The type of an array's elements. */
typedef struct {
  const char *name;
  MsdagType type;
  const char *store, *load; /* stage code that converts to it and back */
} MsdagElementType;

/* The C type of a number. */
typedef struct {
  const char *name;
  guint size;
  enum {
    MSDAG_SCALAR_SIGNED,
    MSDAG_SCALAR_UNSIGNED,
    MSDAG_SCALAR_REAL,
    MSDAG_SCALAR_BOOL,
  } kind;
} MsdagScalarType;

/* Each ends with an empty row. */
extern const MsdagElementType msdag_element_types[];
extern const MsdagScalarType msdag_scalar_types[];

typedef enum {
  MSDAG_PARAMETER_READ,
  MSDAG_PARAMETER_UPDATE,
  MSDAG_PARAMETER_WRITE,
  MSDAG_PARAMETER_STATE,
  MSDAG_PARAMETER_NUMBER,
  /* Measures of an array: */
  MSDAG_PARAMETER_PITCH,
  MSDAG_PARAMETER_COUNT,
  MSDAG_PARAMETER_LENGTH,
} MsdagParameterKind;

/* One parameter of a __global__ function. */
typedef struct {
  MsdagParameterKind kind;
  const char *name; /* for a measure, its array's; NULL for an expression */
  guint offset;
  const MsdagElementType *element; /* of an array */
  const MsdagScalarType *scalar;   /* of anything else */
  guint operand; /* the call's operand with its value or shape; for a measure, its array's place */
} MsdagCudaParameter;

typedef struct {
  const char *name;
  MsdagPlace place;
  const char *path, *code; /* of the file */
  MsdagCudaParameter *parameters;
  guint n_parameters;
} MsdagCudaKernel;

const MsdagValue *msdag_cuda_kernel_lower (MsdagCall *call);
/* With the arguments like, y, x, c and n: a stage that only has the shape of a new array. */
extern const MsdagOperator msdag_shape_operator;

/* What one call passes for a parameter. */
typedef struct {
  int read;          /* of the opaque stage; -1 for its own array, and for a measure */
  MsdagShape shape;  /* of an array */
  gboolean per_item; /* an array with an item for each of the batch's, not one for all */
} MsdagCudaArgument;

/* The `data` of a call's opaque stage. */
typedef struct {
  const MsdagCudaKernel *kernel;
  MsdagCudaArgument *arguments;
  gboolean in_runs; /* one launch takes all the batch's samples */
  guint grid[3];    /* zeros to cover the arrays */
  guint block[3];
  guint shared_bytes;
} MsdagCudaCall;

extern const MsdagOpaque msdag_cuda_call_opaque;
/* The grid of a launch that takes `items`: the declared one, or else the default. */
void msdag_cuda_call_get_grid (const MsdagCudaCall *call, gint64 items, guint *grid);

/* Makes a compiler count from this line of this file. */
void msdag_append_line_mark (GString *text, guint line, const char *file);
