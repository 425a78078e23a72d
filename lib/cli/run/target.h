/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that one output is written to. They have temporary names until the run has succeeded,
 * so that a failure leaves what was there before. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct MsdagTarget MsdagTarget;

/* The files that a run reads or has begun to write, which no output may replace. */
typedef struct MsdagClaims MsdagClaims;

MsdagClaims *msdag_claims_new (void);
void msdag_claims_free (MsdagClaims *claims);
void msdag_claims_add_input (MsdagClaims *claims, const char *path);
/* For a file that is written without a target. */
gboolean msdag_claims_add_output (MsdagClaims *claims, const char *path, GError **error);

/* `name` is a path, or "-" for standard output. With `numbered`, its one %d or %04d counts files.
 */
MsdagTarget *msdag_target_new (const char *name, gboolean numbered, MsdagClaims *claims);
/* Removes the files that were not committed. */
void msdag_target_free (MsdagTarget *target);
gboolean msdag_target_has_number (const char *name);

/* Closes the last file, and opens the next. The target owns it. */
FILE *msdag_target_open (MsdagTarget *target, GError **error);
/* Sets the error for a write that has just failed, and returns FALSE. */
gboolean msdag_target_fail (const MsdagTarget *target, GError **error);
gboolean msdag_target_close (MsdagTarget *target, GError **error);
/* Gives the closed files their names. */
gboolean msdag_target_commit (MsdagTarget *target, GError **error);
