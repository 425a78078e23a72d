/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads NumPy's .npy format, versions 1 to 3. */
#include "tables/npy.h"

#include "base/binary.h"
#include "tables/readers.h"

#include <math.h>

#define VERSION_OFFSET 6
#define LENGTH_OFFSET 8
#define LONGEST_HEADER 65535
/* So that the size in bytes cannot overflow. */
#define MOST_NUMBERS (G_MAXSIZE / 16)

static guint64
read_bits (const guint8 *bytes, guint width, gboolean big_endian)
{
  guint64 bits = 0;

  for (guint i = 0; i < width; i++)
    bits = bits << 8 | bytes[big_endian ? i : width - 1 - i];
  return bits;
}

static double
from_half (guint bits)
{
  int exponent = (int) (bits >> 10 & 31), fraction = (int) (bits & 1023);
  double size = exponent == 0 ? ldexp (fraction, -24) : ldexp (fraction + 1024, exponent - 25);

  if (exponent == 31)
    size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -size : size;
}

static double
read_number (const guint8 *bytes, const MsdagNpyLayout *layout)
{
  guint64 bits = read_bits (bytes, layout->width, layout->big_endian);
  guint64 sign = (guint64) 1 << (8 * layout->width - 1);
  union {
    guint32 bits;
    float value;
  } narrow = { (guint32) bits };
  union {
    guint64 bits;
    double value;
  } wide = { bits };

  if (layout->kind == 'f')
    return layout->width == 2 ? from_half (narrow.bits)
        : layout->width == 4  ? narrow.value
                              : wide.value;
  if (layout->kind == 'i')
    return (double) (gint64) ((bits ^ sign) - sign);
  return layout->kind == 'b' ? bits != 0 : (double) bits;
}

/* What `pattern` captures from the value of `key` in the header, a Python dict; or NULL. */
static char *
find_value (const char *header, const char *key, const char *pattern)
{
  g_autofree char *whole = g_strdup_printf ("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
  g_autoptr (GRegex) regex = g_regex_new (whole, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  return g_regex_match (regex, header, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static gboolean
read_type (MsdagNpyLayout *layout, const char *header, GError **error)
{
  g_autofree char *type =
      find_value (header, "descr", "['\"]([<>|](?:[biu]1)|[<>][iuf][248]|[<>]c(?:8|16))['\"]");

  if (type == NULL)
    return MSDAG_TABLE_REFUSE (error,
        "the array must hold numbers of at most double precision, and not text, objects or "
        "records; save it with astype(float) or astype(complex)");
  layout->big_endian = type[0] == '>';
  layout->parts = type[1] == 'c' ? 2 : 1;
  layout->kind = *(type[1] == 'c' ? "f" : type + 1);
  layout->width = (guint) (g_ascii_strtoull (type + 2, NULL, 10) / layout->parts);
  return TRUE;
}

static gboolean
read_shape (MsdagNpyLayout *layout, const char *shape, GError **error)
{
  g_auto (GStrv) lengths = g_strsplit_set (shape, ", L", -1);

  g_strlcpy (layout->shape_text, shape, sizeof layout->shape_text);
  layout->count = 1;
  for (guint i = 0; lengths[i] != NULL; i++) {
    guint64 length = g_ascii_strtoull (lengths[i], NULL, 10);

    if (lengths[i][0] == '\0')
      continue;
    if (length == 0)
      return MSDAG_TABLE_REFUSE (
          error, "the array is empty: its shape is (%s)", layout->shape_text);
    if (layout->rank < MSDAG_NPY_MAX_RANK)
      layout->shape[layout->rank] = length;
    layout->rank++;
    layout->count = length > MOST_NUMBERS / layout->count ? MOST_NUMBERS : layout->count * length;
  }
  return TRUE;
}

static gboolean
read_header (MsdagNpyLayout *layout, const char *header, GError **error)
{
  g_autofree char *order = find_value (header, "fortran_order", "(True|False)");
  g_autofree char *shape = find_value (header, "shape", "\\(([0-9, L]*)\\)");

  if (order == NULL || shape == NULL)
    return MSDAG_TABLE_REFUSE (error, "the .npy header is damaged: it has no order or no shape");
  layout->fortran_order = order[0] == 'T';
  return read_type (layout, header, error) && read_shape (layout, shape, error);
}

gboolean
msdag_npy_read_layout (MsdagNpyLayout *layout, const guint8 *bytes, gsize size, GError **error)
{
  guint version = size > VERSION_OFFSET ? bytes[VERSION_OFFSET] : 1, width = version == 1 ? 2 : 4;
  gsize start = LENGTH_OFFSET + width, length;
  g_autofree char *header = NULL;

  if (!msdag_starts_with (bytes, size, MSDAG_NPY_MAGIC))
    return MSDAG_TABLE_REFUSE (error, "this is not a NumPy array, as numpy.save writes one");
  if (version < 1 || version > 3)
    return MSDAG_TABLE_REFUSE (error, "this is version %u of .npy; 1 to 3 can be read", version);
  length = size >= start ? read_bits (bytes + LENGTH_OFFSET, width, FALSE) : 0;
  if (size < start || length > size - start || length > LONGEST_HEADER)
    return MSDAG_TABLE_REFUSE (error, "the .npy header is damaged, or cut short");
  header = g_strndup ((const char *) bytes + start, length);
  *layout = (MsdagNpyLayout){ .start = start + length };
  return read_header (layout, header, error);
}

gboolean
msdag_npy_check_size (const MsdagNpyLayout *layout, gsize size, GError **error)
{
  const gsize needed = layout->count * layout->parts * layout->width, held = size - layout->start;

  return held == needed ||
      MSDAG_TABLE_REFUSE (error, "the array needs %zu bytes, but the file has %zu: %s", needed,
          held, held < needed ? "it is cut short" : "save just one array in it");
}

static gboolean
read_numbers (MsdagTable *table, const MsdagNpyLayout *layout, const guint8 *data, GError **error)
{
  gsize a = (gsize) MAX (table->size[0], 1), b = (gsize) MAX (table->size[1], 1);
  gsize c = (gsize) MAX (table->size[2], 1);

  if ((table->numbers = g_try_new (double, layout->count * layout->parts)) == NULL) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY, "there is no memory for %zu numbers",
        layout->count);
    return FALSE;
  }
  for (gsize i = 0; i < layout->count; i++) {
    gsize place = layout->fortran_order ? (i % c * b + i / c % b) * a + i / (b * c) : i;

    for (gsize part = 0; part < layout->parts; part++)
      table->numbers[i * layout->parts + part] =
          read_number (data + (place * layout->parts + part) * layout->width, layout);
  }
  table->is_complex = layout->parts == 2;
  return TRUE;
}

gboolean
msdag_table_read_npy (MsdagTable *table, const guint8 *bytes, gsize size, GError **error)
{
  MsdagNpyLayout layout;

  if (!msdag_npy_read_layout (&layout, bytes, size, error))
    return FALSE;
  if (layout.rank > MSDAG_TABLE_MAX_RANK)
    return MSDAG_TABLE_REFUSE (error,
        "the array's shape is (%s), and a table has at most three axes: y, x and c",
        layout.shape_text);
  if (layout.count > MSDAG_TABLE_MAX_NUMBERS) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "the array's shape is (%s), and a table is limited to %zu numbers", layout.shape_text,
        MSDAG_TABLE_MAX_NUMBERS);
    return FALSE;
  }
  table->rank = layout.rank;
  for (int i = 0; i < layout.rank; i++)
    table->size[i] = (int) layout.shape[i];
  return msdag_npy_check_size (&layout, size, error) &&
      read_numbers (table, &layout, bytes + layout.start, error);
}
