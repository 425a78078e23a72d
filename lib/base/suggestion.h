/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds what a mistyped word meant. */
#pragma once

#include <glib.h>

/* Set `word`, offer each candidate, and read `best`, which stays NULL unless one is close. */
typedef struct {
  const char *word;
  const char *best;
  guint distance;
} MsdagSuggestion;

void msdag_suggestion_offer (MsdagSuggestion *suggestion, const char *candidate);
