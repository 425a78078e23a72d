/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What other libraries call our operators. Errors and a page of the manual come from this table. */
#pragma once

#include <glib.h>

typedef enum {
  MSDAG_NAMES_OPENCV,
  MSDAG_NAMES_NUMPY,
  MSDAG_NAMES_SCIPY,
  MSDAG_NAMES_FFMPEG,
  MSDAG_NAMES_OTHER,
  MSDAG_N_NAMES,
} MsdagNames;

typedef struct {
  const char *ours;                  /* an expression of x */
  const char *theirs[MSDAG_N_NAMES]; /* words, with spaces between them */
} MsdagSynonyms;

/* The last has no `ours`. */
extern const MsdagSynonyms msdag_synonyms[];

/* The message for a call of `name`, which is no operator. `nearest` is a name that is spelt much
 * like it, or NULL. */
char *msdag_describe_unknown_operator (const char *name, const char *nearest);
