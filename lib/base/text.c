/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text as people save and type it. */
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Without a BOM, UTF-16 shows by the zero half of its ASCII characters. */
static const char *
guess_utf16 (const guint8 *bytes, gsize size)
{
  gsize zeros[2] = { 0, 0 };

  for (gsize i = 0; i < size; i++)
    zeros[i % 2] += bytes[i] == 0;
  if (size % 2 != 0 || MAX (zeros[0], zeros[1]) <= size / 4)
    return NULL;
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

static const char *
wide_encoding (const guint8 *bytes, gsize size)
{
  static const struct {
    const char *mark, *encoding;
    gsize size;
  } marks[] = {
    { "\xff\xfe\0\0", "UTF-32LE", 4 },
    { "\0\0\xfe\xff", "UTF-32BE", 4 },
    { "\xff\xfe", "UTF-16LE", 2 },
    { "\xfe\xff", "UTF-16BE", 2 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    if (size >= marks[i].size && memcmp (bytes, marks[i].mark, marks[i].size) == 0)
      return marks[i].encoding;
  return guess_utf16 (bytes, size);
}

static char *
to_utf8 (const char *bytes, gsize size, gsize *length, GError **error)
{
  const char *wide = wide_encoding ((const guint8 *) bytes, size);
  char *text;

  *length = size;
  if (wide == NULL && g_utf8_validate_len (bytes, size, NULL))
    return g_strndup (bytes, size);

  text = g_convert (bytes, (gssize) size, "UTF-8", wide ? wide : "CP1252", NULL, length, NULL);
  if (text == NULL && wide == NULL)
    text = g_convert (bytes, (gssize) size, "UTF-8", "ISO-8859-1", NULL, length, NULL);
  if (text == NULL)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "this is not text, or it is damaged %s; save it as UTF-8", wide ? wide : "text");
  return text;
}

static void
normalise (char *text)
{
  const char *from = text;
  char *to = text;

  while (g_str_has_prefix (from, "\xef\xbb\xbf"))
    from += 3;
  for (; *from != '\0'; from++) {
    if (*from == '\r') {
      /* "\r\r\n" is what a CRLF becomes when it is converted twice. */
      from += from[1] == '\r' && from[2] == '\n' ? 2 : from[1] == '\n';
      *to++ = '\n';
    } else if (*from != '\x1a' || from[1] != '\0') { /* DOS ends a file with Ctrl-Z */
      *to++ = *from;
    }
  }
  *to = '\0';
}

char *
msdag_text_decode (const guint8 *bytes, gsize size, GError **error)
{
  gsize length;
  g_autofree char *text = to_utf8 (size > 0 ? (const char *) bytes : "", size, &length, error);

  if (text == NULL)
    return NULL;
  if (strlen (text) != length || !g_utf8_validate (text, -1, NULL)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "this is not text, since it holds a zero byte; save it as plain UTF-8 text");
    return NULL;
  }
  normalise (text);
  return g_steal_pointer (&text);
}

/* Stops soon after `limit`, so that an endless file is refused too. Returns an errno. */
static int
read_up_to (const char *path, gsize limit, GByteArray *bytes)
{
  FILE *file = fopen (path, "rbe");
  guint8 piece[4096];
  gsize size = sizeof piece;
  int problem;

  if (file == NULL)
    return errno;
  while (size == sizeof piece && bytes->len <= limit) {
    size = fread (piece, 1, sizeof piece, file);
    g_byte_array_append (bytes, piece, size);
  }
  problem = ferror (file) ? errno : 0;
  fclose (file);
  return problem;
}

char *
msdag_text_load (const char *path, gsize limit, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autofree char *name = g_filename_display_name (path);
  int problem = read_up_to (path, limit, bytes);
  char *text;

  if (problem != 0) {
    g_set_error (
        error, MSDAG_ERROR, MSDAG_ERROR_FILE, "cannot read '%s': %s", name, g_strerror (problem));
    return NULL;
  }
  if (bytes->len > limit) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT, "'%s' is over the limit of %zu MiB of text",
        name, limit >> 20);
    return NULL;
  }
  text = msdag_text_decode (bytes->data, bytes->len, error);
  if (text == NULL)
    g_prefix_error (error, "%s: ", name);
  return text;
}
