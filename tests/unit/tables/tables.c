/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables as people save them: each reads right, or is refused with its cause. */
#include "tables/table.h"

static MsdagTable *
parse (const char *bytes, gssize size, GError **error)
{
  gsize length = size < 0 ? strlen (bytes) : (gsize) size;
  /* An exact copy lets a sanitizer see a read past the end. */
  g_autofree guint8 *copy = g_memdup2 (bytes, length);

  return msdag_table_parse (copy, length, error);
}

/* `columns` is 0 for a list. */
static void
assert_reads (const char *bytes, gssize size, int rows, int columns, const double *numbers)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagTable) table = parse (bytes, size, &error);

  if (table == NULL)
    g_error ("'%s' is refused: %s", bytes, error->message);
  g_assert_cmpint (table->rank, ==, columns == 0 ? 1 : 2);
  g_assert_cmpint (table->size[0], ==, rows);
  g_assert_cmpint (table->size[1], ==, columns);
  for (int i = 0; i < rows * MAX (columns, 1); i++)
    g_assert_cmpfloat (table->numbers[i], ==, numbers[i]);
}

static void
assert_refused (const char *bytes, gssize size, MsdagError code, const char *cause)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagTable) table = parse (bytes, size, &error);

  if (table != NULL)
    g_error ("'%s' is accepted", bytes);
  g_assert_error (error, MSDAG_ERROR, (int) code);
  if (strstr (error->message, cause) == NULL)
    g_error ("'%s' does not say '%s'", error->message, cause);
}

static void
test_lists (void)
{
  static const char *const texts[] = {
    "0.25\n-1.5\n3\n",
    "0.25,-1.5,3",
    "Channel 1\n\uff10\uff0e\uff12\uff15\n-1.5\n3",
    "0.25, -1.5, 3,\n",
    "  .25   -15e-1 \t +3.  ",
    "\ufeff0.25\r\n-1.5\r\n3\r\n",
    "0.25\r-1.5\r3",
    "Taps for 48 kHz, Hamming\n\ntap\n0.25\n\n-1.5\n3\n\n",
    "# taps\n% from Octave\n0.25 # first\n-1.5 // second\n3",
    "0,25\n-1,5\n3\n",
    "sep=;\n0,25;-1,5;3;;\n;;;;\n",
    "0,25\t-1,5\t3",
    "0,25 -1,5 3",
    "\"0,25\",\"-1,5\",\"3\"",
    "\"0,25\"\n\"-1,5\"\n\"3,0\"",
    "Taps,,\n,0.25,\n,-1.5,\n,3,\n,,\n",
    "2,5E-01\n-1,5E+00\n3,00E+00\n",
    "\u201c0.25\u201d,\u00a0\u22121.5, '3'",
    "Verst\xe4rkung\n0.25\n-1.5\n3",
  };
  static const char utf16[] = "\xff\xfe.\0002\0005\0\n\0-\0001\0.\0005\0\n\0003\0";
  static const double expected[] = { 0.25, -1.5, 3 };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_reads (texts[i], -1, 3, 0, expected);
  assert_reads (utf16, sizeof utf16 - 1, 3, 0, expected);
}

static void
test_rows (void)
{
  static const char *const texts[] = {
    "1,2.5\n3,4\n5,6",
    "1 2.5\n3 4\n5 6",
    "a;b\n1;2,5\n3;4\n\n5;6",
    "Made in 2024\nleft\tright\n1\t2,5\n3\t4\n5\t6\n",
    "| a | b |\n| 1 | 2.5 |\n| 3 | 4 |\n| 5 | 6 |",
    "1,\"2,5\"\n3,4\n5,6",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_reads (texts[i], -1, 3, 2, (const double[]){ 1, 2.5, 3, 4, 5, 6 });
  assert_reads ("x,y\n1,2\n3,4", -1, 2, 2, (const double[]){ 1, 2, 3, 4 });
  assert_reads ("1,-2\n3,4", -1, 2, 2, (const double[]){ 1, -2, 3, 4 });
}

static void
test_refused_text (void)
{
  static const char *const cases[][2] = {
    { "", "no line holds numbers" },
    { "a,1\nb,2", "no line holds numbers" },
    { "# taps\n0,25\n0,5", "line 2: '0,25' could be two numbers" },
    { "1,250;2,500", "decimals or thousands" },
    { "1,5;2.5", "one decimal mark" },
    { "1,005.5\n2,010.5", "'005.5' is not a number" },
    { "1 2 3\n4 5", "line 2 has 2 numbers, but line 1 has 3" },
    { "1 250\t3", "'1 250' is not a number" },
    { "1\u00a0250", "thousands" },
    { "about 0.1\n0.2", "line 1: 'about'" },
    { "~0.1\n0.2", "line 1: '~0.1'" },
    { "1\n\"\"\n3", "line 2 is an empty value" },
    { "1,,3", "line 1: column 2 is empty" },
    { ",1,2\n3,4,", "line 2 starts in column 1" },
    { "0.1\n0.2 V\n", "line 2: 'V' is not a number" },
    { "0.1x\n0.2", "line 1: '0.1x'" },
    { "O.1, 2\n3, 4", "line 1: 'O.1'" },
    { "O.1\n0.2", "line 1: 'O.1'" },
    { "NaN\n1\n2", "line 1: 'NaN'" },
    { "1\n#DIV/0!\n2", "line 2: '#DIV/0!'" },
    { "1\n2\ntotal\n3", "line 3: 'total'" },
    { "50%\n25%", "'50%'" },
    { "[[1, 2], [3, 4]]", "'[[1'" },
    { "1e999", "too large" },
    { "PK\3\4", "zip" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], -1, MSDAG_ERROR_FILE, cases[i][1]);
}

static GString *
make_npy (const char *type, const char *order, const char *shape, const char *data)
{
  GString *file = g_string_new ("\x93NUMPY\x01___");

  g_string_append_printf (
      file, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", type, order, shape);
  file->str[7] = file->str[9] = 0;
  file->str[8] = (char) (file->len - 10);
  return g_string_append (file, data);
}

static void
test_npy_is_whole_or_refused (void)
{
  g_autoptr (GString) file = make_npy ("|i1", "True", "2, 3", "\x01\x04\x02\x05\x03\xfa");

  assert_reads (file->str, (gssize) file->len, 2, 3, (const double[]){ 1, 2, 3, 4, 5, -6 });
  for (gssize size = 6; size < (gssize) file->len; size++)
    assert_refused (file->str, size, MSDAG_ERROR_FILE, "cut short");
}

static void
test_refused_npy (void)
{
  static const struct {
    const char *type, *shape, *cause;
    MsdagError code;
  } cases[] = {
    { "<c8", "1,", "complex", MSDAG_ERROR_FILE },
    { "|O", "1,", "objects", MSDAG_ERROR_FILE },
    { "|u1", "0, 3", "empty", MSDAG_ERROR_FILE },
    { "|u1", "1, 2, 2, 2", "three axes", MSDAG_ERROR_FILE },
    { "|u1", "-8,", "damaged", MSDAG_ERROR_FILE },
    { "|u1", "7,", "one array", MSDAG_ERROR_FILE },
    { "|u1", "4294967296, 4294967296", "limited to 67108864", MSDAG_ERROR_LIMIT },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) file = make_npy (cases[i].type, "False", cases[i].shape, "12345678");

    assert_refused (file->str, (gssize) file->len, cases[i].code, cases[i].cause);
  }
}

static void
test_text_limit (void)
{
  g_autofree char *text = g_strnfill (MSDAG_TABLE_MAX_TEXT + 1, '1');

  assert_refused (text, -1, MSDAG_ERROR_LIMIT, "32 MiB");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tables/lists-as-people-save-them", test_lists);
  g_test_add_func ("/tables/rows-as-people-save-them", test_rows);
  g_test_add_func ("/tables/doubtful-text-is-refused", test_refused_text);
  g_test_add_func ("/tables/npy-is-whole-or-refused", test_npy_is_whole_or_refused);
  g_test_add_func ("/tables/unsuitable-npy-is-refused", test_refused_npy);
  g_test_add_func ("/tables/text-limit", test_text_limit);
  return g_test_run ();
}
