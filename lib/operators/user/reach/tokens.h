/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A kernel's body as C tokens, with its own macros expanded. */
#pragma once

#include <glib.h>

typedef struct {
  const char *text;
  guint offset; /* in the body; for a macro's text, that of its use */
} MsdagCToken;

typedef struct {
  GArray *all; /* MsdagCToken, and one with empty text at the end */
  /* The body has #if or #include, or macros past the limits, so a compiler may see other tokens. */
  gboolean is_doubtful;
  GStringChunk *texts;
} MsdagCTokens;

MsdagCTokens msdag_c_tokens_new (const char *body);
/* Where in `body` each loop begins, as guint, in order. NULL if one cannot be marked for unrolling:
 * it comes from a macro, or may have a mark of the user's. */
GArray *msdag_c_tokens_find_loops (const MsdagCTokens *tokens, const char *body);
void msdag_c_tokens_clear (MsdagCTokens *tokens);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagCTokens, msdag_c_tokens_clear)
