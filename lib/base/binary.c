/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells binary files from text, by their first bytes. */
#include "base/binary.h"

#include <gio/gio.h>
#include <string.h>

#define SAMPLE_SIZE 4096
#define WIDE_SAMPLE_UNITS 64
#define END_OF_DOS_FILE 0x1a

gboolean
msdag_starts_with (const guint8 *bytes, gsize size, const char *magic)
{
  return size >= strlen (magic) && memcmp (bytes, magic, strlen (magic)) == 0;
}

gboolean
msdag_has_wide_mark (const guint8 *bytes, gsize size)
{
  const gsize skip = size >= 4 && bytes[0] == 0 && bytes[1] == 0 ? 2 : 0;

  return msdag_starts_with (bytes, size, "\xff\xfe") ||
      (size > 0 && msdag_starts_with (bytes + skip, size - skip, "\xfe\xff"));
}

static gboolean
is_control (guint8 byte)
{
  return byte < ' ' && (byte < '\t' || byte > '\r') && byte != END_OF_DOS_FILE;
}

/* Whether most units of `width` bytes are ASCII text, in their byte at `low`, and some are letters
 * or digits. Raw samples such as 0.5 and 2 in float32 pass for signs. */
static gboolean
has_ascii_units (const guint8 *bytes, gsize size, gsize width, gsize low)
{
  const gsize units = MIN (size / width, WIDE_SAMPLE_UNITS);
  gsize ascii = 0, alphanumeric = 0;

  for (gsize i = 0; i < units; i++) {
    const guint8 *unit = bytes + i * width;
    guint8 others = 0;

    for (gsize k = 0; k < width; k++)
      others |= k == low ? 0 : unit[k];
    if (others == 0 && is_control (unit[low]))
      return FALSE;
    ascii += others == 0 && unit[low] < 0x80;
    alphanumeric += others == 0 && g_ascii_isalnum (unit[low]);
  }
  return alphanumeric > 0 && 2 * ascii > units;
}

gboolean
msdag_is_wide_text (const guint8 *bytes, gsize size)
{
  return has_ascii_units (bytes, size, 2, 0) || has_ascii_units (bytes, size, 2, 1) ||
      has_ascii_units (bytes, size, 4, 0) || has_ascii_units (bytes, size, 4, 3);
}

/* Text may begin with any format's magic letters, so those alone decide nothing. */
static gboolean
may_be_text (const guint8 *bytes, gsize size)
{
  gsize controls = 0;

  if (size == 0 || msdag_has_wide_mark (bytes, size) || msdag_is_wide_text (bytes, size))
    return TRUE;
  if (memchr (bytes, 0, size) != NULL)
    return FALSE;
  for (gsize i = 0; i < size; i++)
    controls += is_control (bytes[i]);
  /* One byte in ten of packed data is a control character. */
  return controls <= size / 50 || g_utf8_validate_len ((const char *) bytes, size, NULL);
}

gboolean
msdag_refuse_binary (const guint8 *bytes, gsize size, GError **error)
{
  size = MIN (size, SAMPLE_SIZE);
  if (msdag_starts_with (bytes, size, MSDAG_NPY_MAGIC)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "this is not text, but a NumPy array, which a graph reads with load()");
    return FALSE;
  }
  if (may_be_text (bytes, size))
    return TRUE;

  g_autofree char *type = g_content_type_guess (NULL, bytes, size, NULL);
  g_autofree char *kind = g_content_type_get_description (type);
  if (g_content_type_is_unknown (type) || g_content_type_is_a (type, "text/plain"))
    g_set_error (
        error, MSDAG_ERROR, MSDAG_ERROR_FILE, "this is not text, but binary data of no known kind");
  else
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "this is not text, but a binary file: %s (%s)", kind, type);
  return FALSE;
}
