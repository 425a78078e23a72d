/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One number in text, and the numbers of a table as they are gathered. */
#include "tables/number.h"

#include "tables/readers.h"

#include <math.h>

static const char *
scan (const char *text, gboolean takes_comma, const char **mark)
{
  const char *at = text + (*text == '+' || *text == '-');
  gsize digits = strspn (at, MSDAG_DIGITS);

  at += digits;
  *mark = *at == '.' || (takes_comma && *at == ',' && digits > 0) ? at : NULL;
  if (*mark != NULL) {
    digits += strspn (at + 1, MSDAG_DIGITS);
    at += 1 + strspn (at + 1, MSDAG_DIGITS);
  }
  if (*at == 'e' || *at == 'E') {
    at += at[1] == '+' || at[1] == '-' ? 2 : 1;
    if (!g_ascii_isdigit (*at))
      return NULL;
    at += strspn (at, MSDAG_DIGITS);
  }
  return digits > 0 ? at : NULL;
}

const char *
msdag_number_scan (const char *text, const char **mark)
{
  return scan (text, TRUE, mark);
}

static gboolean
is_imaginary_unit (const char *text)
{
  return (*text == 'j' || *text == 'i') && !g_ascii_isalnum (text[1]);
}

/* NumPy pads between the parts to line them up. */
static const char *
read_parts (const char *text, MsdagNumber *number)
{
  const char *mark, *end = scan (text, FALSE, &mark);

  if (end == NULL)
    return NULL;
  *number = (MsdagNumber){ g_ascii_strtod (text, NULL) };
  if (is_imaginary_unit (end)) {
    *number = (MsdagNumber){ 0, number->real, TRUE };
    return end + 1;
  }

  const char *sign = end + strspn (end, " ");
  if (*sign != '+' && *sign != '-')
    return end;

  const char *second = sign + 1 + strspn (sign + 1, " "), *unit = scan (second, FALSE, &mark);
  if (unit == NULL || !is_imaginary_unit (unit))
    return end;
  number->imaginary = (*sign == '-' ? -1 : 1) * g_ascii_strtod (second, NULL);
  number->is_complex = TRUE;
  return unit + 1;
}

const char *
msdag_number_read (const char *text, MsdagNumber *number)
{
  if (*text != '(')
    return read_parts (text, number);

  /* Around a real number, brackets are an accountant's minus sign. */
  const char *end = read_parts (text + 1, number);
  return end != NULL && *end == ')' && number->is_complex ? end + 1 : NULL;
}

MsdagNumbers
msdag_numbers_new (void)
{
  return (MsdagNumbers){ g_array_new (FALSE, FALSE, sizeof (double)) };
}

void
msdag_numbers_clear (MsdagNumbers *numbers)
{
  g_clear_pointer (&numbers->parts, g_array_unref);
}

guint
msdag_numbers_count (const MsdagNumbers *numbers)
{
  return numbers->parts->len / (numbers->is_complex ? 2 : 1);
}

static void
make_complex (MsdagNumbers *numbers)
{
  GArray *parts = numbers->parts;
  const guint count = parts->len;

  g_array_set_size (parts, 2 * count);
  for (gsize i = count; i-- > 0;) {
    g_array_index (parts, double, 2 * i) = g_array_index (parts, double, i);
    g_array_index (parts, double, 2 * i + 1) = 0;
  }
  numbers->is_complex = TRUE;
}

gboolean
msdag_numbers_add (MsdagNumbers *numbers, MsdagNumber number, guint line, GError **error)
{
  if (!isfinite (number.real) || !isfinite (number.imaginary))
    return MSDAG_TABLE_REFUSE (error, "line %u: a number is too large", line);
  if (number.is_complex && !numbers->is_complex)
    make_complex (numbers);
  g_array_append_val (numbers->parts, number.real);
  if (numbers->is_complex)
    g_array_append_val (numbers->parts, number.imaginary);
  return TRUE;
}

void
msdag_numbers_move (MsdagNumbers *numbers, MsdagTable *table)
{
  table->is_complex = numbers->is_complex;
  table->numbers = g_array_steal (numbers->parts, NULL);
}
