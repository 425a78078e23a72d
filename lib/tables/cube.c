/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a whole .cube file. */
#include "tables/cube.h"

#include "base/text.h"
#include "tables/readers.h"

#include <math.h>
#include <string.h>

#define MAX_TEXT ((gsize) 128 << 20)
#define MAX_CURVE_SIZE 65536
#define MAX_CUBE_SIZE 256
#define BETWEEN_NUMBERS MSDAG_BLANKS ",;\""

typedef struct {
  MsdagCube *cube;
  MsdagCubeTable domain; /* DOMAIN_MIN and DOMAIN_MAX belong to whichever table comes first */
  gboolean has_domain;
  guint line;
  GError **error;
} Reader;

/* Whether `text` is just `count` numbers, with this decimal mark. */
static gboolean
scan_numbers (const char *text, char decimal, double *numbers, int count)
{
  for (int i = 0; i < count; i++) {
    char digits[64] = "";

    text += strspn (text, BETWEEN_NUMBERS);
    gsize length = strcspn (text, decimal == ',' ? MSDAG_BLANKS ";\"" : BETWEEN_NUMBERS);
    if (length >= sizeof digits)
      return FALSE;
    memcpy (digits, text, length);
    text += length;

    const char *mark, *end = msdag_number_scan (digits, &mark);
    if (end == NULL || *end != '\0')
      return FALSE;
    if (mark != NULL)
      digits[mark - digits] = '.';
    numbers[i] = g_ascii_strtod (digits, NULL);
    if (fabs (numbers[i]) > G_MAXFLOAT)
      return FALSE;
  }
  return text[strspn (text, BETWEEN_NUMBERS)] == '\0';
}

/* Since the count is known, a comma can mean only one thing. */
static gboolean
read_numbers (Reader *self, const char *row, const char *text, double *numbers, int count)
{
  static const char *const wanted[] = { "one number", "two numbers", "three numbers" };

  return scan_numbers (text, '.', numbers, count) || scan_numbers (text, ',', numbers, count) ||
      MSDAG_TABLE_REFUSE (self->error, "line %u needs %s, but is '%s'", self->line,
          wanted[count - 1], msdag_sight (self->line, row).text);
}

static gboolean
read_size (Reader *self, const char *row, const char *text, MsdagCubeTable *table, int most)
{
  double size;

  if (!read_numbers (self, row, text, &size, 1))
    return FALSE;
  if (size < 2 || size > most || size != floor (size))
    return MSDAG_TABLE_REFUSE (self->error,
        "line %u: the size must be a whole number from 2 to %d, but is %g", self->line, most, size);
  if (table->size != 0 && table->size != size)
    return MSDAG_TABLE_REFUSE (
        self->error, "line %u: an earlier line gives the size %d", self->line, table->size);
  table->size = (int) size;
  return TRUE;
}

static gboolean
read_range (Reader *self, const char *row, const char *text, MsdagCubeTable *table)
{
  double ends[2];

  if (!read_numbers (self, row, text, ends, 2))
    return FALSE;
  for (int c = 0; c < 3; c++) {
    table->low[c] = ends[0];
    table->high[c] = ends[1];
  }
  return TRUE;
}

static gboolean
read_line (Reader *self, const char *row)
{
  MsdagCube *cube = self->cube;
  const char *rest = row;
  double colour[3];

  while (msdag_is_name_character (*rest))
    rest++;
  if (msdag_cube_is_keyword (row, "LUT_1D_SIZE"))
    return read_size (self, row, rest, &cube->curves, MAX_CURVE_SIZE);
  if (msdag_cube_is_keyword (row, "LUT_3D_SIZE"))
    return read_size (self, row, rest, &cube->colours, MAX_CUBE_SIZE);
  if (msdag_cube_is_keyword (row, "LUT_1D_INPUT_RANGE"))
    return read_range (self, row, rest, &cube->curves);
  if (msdag_cube_is_keyword (row, "LUT_3D_INPUT_RANGE"))
    return read_range (self, row, rest, &cube->colours);

  const gboolean is_min = msdag_cube_is_keyword (row, "DOMAIN_MIN");
  if (is_min || msdag_cube_is_keyword (row, "DOMAIN_MAX")) {
    self->has_domain = TRUE;
    return read_numbers (self, row, rest, is_min ? self->domain.low : self->domain.high, 3);
  }
  /* Above the rows, programs put a title and keywords of their own. */
  if (*row == '\0' || *row == '#' ||
      (cube->numbers->len == 0 && !msdag_line_starts_like_number (row)))
    return TRUE;
  if (!read_numbers (self, row, row, colour, 3))
    return FALSE;
  g_array_append_vals (cube->numbers, colour, 3);
  return TRUE;
}

static gboolean
finish (Reader *self)
{
  MsdagCubeTable *curves = &self->cube->curves, *colours = &self->cube->colours;
  MsdagCubeTable *first = curves->size > 0 ? curves : colours;
  const guint stated = curves->size + colours->size * colours->size * colours->size;
  const guint rows = self->cube->numbers->len / 3;

  if (stated == 0)
    return MSDAG_TABLE_REFUSE (self->error,
        "this is no .cube file: it has no line such as LUT_3D_SIZE 33; export the look in that "
        "format");
  if (rows != stated)
    return MSDAG_TABLE_REFUSE (self->error,
        "the size that it states needs %u rows of numbers, but it has %u%s", stated, rows,
        rows < stated ? "; it may have been cut short" : "");
  if (self->has_domain) {
    memcpy (first->low, self->domain.low, sizeof first->low);
    memcpy (first->high, self->domain.high, sizeof first->high);
  }
  for (int c = 0; c < 3; c++)
    if (curves->high[c] <= curves->low[c] || colours->high[c] <= colours->low[c])
      return MSDAG_TABLE_REFUSE (self->error,
          "its domain is empty; DOMAIN_MAX, or the end of an input range, must be above the start");
  curves->rows = (const double *) self->cube->numbers->data;
  colours->rows = curves->rows + (gsize) 3 * curves->size;
  return TRUE;
}

static gboolean
read_text (Reader *self, char *text)
{
  g_auto (MsdagLines) lines = msdag_lines_new (text);

  for (const char *row = lines.first; row <= lines.end; row += strlen (row) + 1, self->line++)
    if (!read_line (self, row + strspn (row, BETWEEN_NUMBERS)))
      return FALSE;
  return finish (self);
}

MsdagCube *
msdag_cube_parse (const guint8 *bytes, gsize size, GError **error)
{
  const MsdagCubeTable unit = { .high = { 1, 1, 1 } };

  if (size > MAX_TEXT) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "a .cube file is limited to %zu MiB; export a smaller size", MAX_TEXT >> 20);
    return NULL;
  }

  g_autofree char *text = msdag_text_decode (bytes, size, error);
  g_autoptr (MsdagCube) cube = g_new (MsdagCube, 1);

  *cube = (MsdagCube){ unit, unit, g_array_new (FALSE, FALSE, sizeof (double)) };
  if (text == NULL || !read_text (&(Reader){ cube, unit, .line = 1, .error = error }, text))
    return NULL;
  return g_steal_pointer (&cube);
}

MsdagCube *
msdag_cube_load (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GMappedFile) file = msdag_table_map_file (path, error);
  MsdagCube *cube = NULL;

  if (file != NULL)
    cube = msdag_cube_parse (
        (const guint8 *) g_mapped_file_get_contents (file), g_mapped_file_get_length (file), error);
  if (cube == NULL)
    g_prefix_error (error, "%s: ", name);
  return cube;
}

void
msdag_cube_free (MsdagCube *cube)
{
  if (cube != NULL)
    g_array_unref (cube->numbers);
  g_free (cube);
}
