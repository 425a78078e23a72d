/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures how far a word is from each candidate. */
#include "base/suggestion.h"

#include <string.h>

#define LONGEST_WORD 48

/* Insertions, deletions, changes and swaps of neighbours. Case is free. */
static guint
edit_distance (const char *a, guint n, const char *b, guint m)
{
  guint8 cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

  for (guint i = 0; i <= n; i++) {
    for (guint j = 0; j <= m; j++) {
      guint best = MAX (i, j);
      if (i > 0 && j > 0) {
        best = cost[i - 1][j - 1] + (g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1]));
        best = MIN (best, MIN (cost[i - 1][j], cost[i][j - 1]) + 1u);
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = MIN (best, cost[i - 2][j - 2] + 1u);
      cost[i][j] = best;
    }
  }
  return cost[n][m];
}

void
msdag_suggestion_offer (MsdagSuggestion *suggestion, const char *candidate)
{
  gsize n = strnlen (suggestion->word, LONGEST_WORD + 1), m = strnlen (candidate, LONGEST_WORD + 1);
  guint distance, allowed = MAX (n, m) / 3;

  if (MAX (n, m) > LONGEST_WORD)
    return;
  distance = edit_distance (suggestion->word, n, candidate, m);
  if (MIN (n, m) >= 4 && g_ascii_strncasecmp (suggestion->word, candidate, MIN (n, m)) == 0)
    distance = MIN (distance, allowed);
  if (distance > allowed)
    return;
  /* The alphabet breaks ties, so that the order of the offers does not matter. */
  if (suggestion->best == NULL || distance < suggestion->distance ||
      (distance == suggestion->distance && strcmp (candidate, suggestion->best) < 0)) {
    suggestion->best = candidate;
    suggestion->distance = distance;
  }
}
