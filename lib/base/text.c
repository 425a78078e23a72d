/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text as people save and type it. */
#include "base/text.h"

#include "base/binary.h"

#include <errno.h>
#include <gst/tag/tag.h>
#include <stdio.h>
#include <string.h>

/* GStreamer's decoder is made for tags. It drops blanks and zero bytes from the end of its input,
 * even the zero half of a last UTF-16 character, and stops at a zero character, all in silence. So
 * the input gets an end mark, and text that comes back without the mark is refused. */
typedef struct {
  const char *bytes;
  guint size;
  const char *decoded[4];
} EndMark;

static const EndMark narrow_mark = { "\x10", 1, { "\x10" } };
/* For input with zero bytes: it decodes as UTF-16LE, as UTF-16BE, and as either UTF-32. */
static const EndMark wide_mark = { "\0\x10\x10\0\x10", 5,
  { "\u1000\x10", "\x10\u1000", "\U00101000" } };

static gboolean
remove_mark (char *text, const EndMark *mark)
{
  for (const char *const *decoded = mark->decoded; *decoded != NULL; decoded++) {
    if (g_str_has_suffix (text, *decoded)) {
      text[strlen (text) - strlen (*decoded)] = '\0';
      return TRUE;
    }
  }
  return FALSE;
}

/* Removes byte order marks from the start, and makes each line end in "\n". */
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
  const gboolean has_zeros = size > 0 && memchr (bytes, 0, size) != NULL;
  const EndMark *mark = has_zeros ? &wide_mark : &narrow_mark;

  if (!msdag_refuse_binary (bytes, size, error))
    return NULL;

  g_autoptr (GString) marked = g_string_new_len ((const char *) bytes, (gssize) size);
  g_string_append_len (marked, mark->bytes, mark->size);
  g_autofree char *text = gst_tag_freeform_string_to_utf8 (marked->str, (int) marked->len, NULL);
  if (text == NULL || !remove_mark (text, mark)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, "this is %s",
        msdag_has_wide_mark (bytes, size) ? "damaged UTF-16 or UTF-32; save it as UTF-8"
            : msdag_is_wide_text (bytes, size)
            ? "UTF-16 without a byte order mark; save it as UTF-8"
            : has_zeros ? "not text: it holds zero bytes"
                        : "neither Unicode nor Windows-1252; save it as UTF-8");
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
  if (!msdag_refuse_binary (bytes->data, bytes->len, error)) {
    g_prefix_error (error, "%s: ", name);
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
