/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph's text, and messages that point into it. */
#pragma once

#include "base/error.h"

typedef struct {
  char *name;    /* for messages */
  char *folder;  /* absolute; where the paths that it names start */
  char *text;    /* valid UTF-8 with "\n" line ends */
  GArray *lines; /* the offset at which each starts */
} MsdagGraphText;

/* Takes `text`. `path` is its file, or NULL. */
void msdag_graph_text_init (MsdagGraphText *source, char *text, const char *path);
void msdag_graph_text_clear (MsdagGraphText *source);

typedef struct {
  const MsdagGraphText *source;
  guint offset;
} MsdagPlace;

/* Both count from 1, and columns count characters. */
guint msdag_place_line (MsdagPlace place);
guint msdag_place_column (MsdagPlace place);

/* "file:line:column: message", then the source line, trimmed if long, and a caret under it. */
char *msdag_place_describe (MsdagPlace place, const char *message);

/* Sets `error` to such a message, unless it is set already. Returns FALSE. */
gboolean msdag_place_fail (MsdagPlace place, GError **error, MsdagError code, const char *format,
    ...) G_GNUC_PRINTF (4, 5);
gboolean msdag_place_fail_valist (MsdagPlace place, GError **error, MsdagError code,
    const char *format, va_list arguments) G_GNUC_PRINTF (4, 0);
