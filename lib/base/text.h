/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text as people save and type it. */
#pragma once

#include "base/error.h"

/* Returns UTF-8 with "\n" line ends and no byte order mark. Reads UTF-8, and UTF-16 or UTF-32 with
 * a byte order mark; other bytes are taken to be in the locale's encoding, or else Windows-1252.
 * A binary file, and what cannot be read to its end, fails with MSDAG_ERROR_FILE, and the caller
 * adds the file's name. */
char *msdag_text_decode (const guint8 *bytes, gsize size, GError **error);

/* The same of a file's contents, which may be a pipe's. More than `limit` bytes fail with
 * MSDAG_ERROR_LIMIT. Messages name the file. */
char *msdag_text_load (const char *path, gsize limit, GError **error);

/* Whether it can be part of a name, in a graph as in C. */
static inline gboolean
msdag_is_name_character (char c)
{
  return g_ascii_isalnum (c) || c == '_';
}

/* For a scanner in a long text: g_str_has_prefix() of GLib 2.76 and later measures all that is
 * left. */
static inline gboolean
msdag_text_starts_with (const char *text, const char *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}
