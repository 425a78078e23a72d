/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For `load`: the keywords of a .cube file, whose rows pass for CSV. Only curves are a table. */
#include "tables/readers.h"

#include <string.h>

gboolean
msdag_cube_is_keyword (const char *row, const char *keyword)
{
  const gsize length = strlen (keyword);

  return g_ascii_strncasecmp (row, keyword, length) == 0 && !g_ascii_isalnum (row[length]);
}

/* Whether the numbers after the keyword begin with `first`, and go on with `rest`. */
static gboolean
has_values (char *row, double first, double rest)
{
  char *at = row + strcspn (row, MSDAG_BLANKS), *end;

  for (gboolean is_first = TRUE; !msdag_line_is_empty (at); at = end, is_first = FALSE)
    if (g_ascii_strtod (at, &end) != (is_first ? first : rest) || end == at)
      return FALSE;
  return TRUE;
}

gboolean
msdag_table_take_cube_keywords (const MsdagLines *lines, guint64 *rows, GError **error)
{
  guint line = 1, odd_domain = 0;

  *rows = 0;
  for (char *row = lines->first; row <= lines->end && !msdag_line_starts_like_number (row);
       row += strlen (row) + 1, line++) {
    row += strspn (row, MSDAG_BLANKS);
    const gboolean is_min = msdag_cube_is_keyword (row, "DOMAIN_MIN"),
                   is_max = msdag_cube_is_keyword (row, "DOMAIN_MAX");

    if (msdag_cube_is_keyword (row, "LUT_3D_SIZE"))
      return MSDAG_TABLE_REFUSE (error,
          "line %u: this is a 3D colour table (.cube), which maps each colour as a whole; load "
          "reads only a curve for each channel, so give it to lut3d",
          line);
    if (msdag_cube_is_keyword (row, "LUT_1D_SIZE"))
      *rows = g_ascii_strtoull (row + strlen ("LUT_1D_SIZE"), NULL, 10);
    else if (is_min || is_max || msdag_cube_is_keyword (row, "LUT_1D_INPUT_RANGE"))
      odd_domain = has_values (row, is_max, !is_min) ? odd_domain : line;
    else if (!msdag_cube_is_keyword (row, "TITLE") || strchr (row, '"') == NULL)
      continue;
    memset (row, ' ', strlen (row));
  }
  if (odd_domain != 0)
    return MSDAG_TABLE_REFUSE (error,
        "line %u: this .cube file's input does not run from 0 to 1, as that of lut does; remove "
        "the line, and scale the input in the graph",
        odd_domain);
  return TRUE;
}
