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
  g_assert_false (table->is_complex);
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
    { "1e999", "too large" },
    { "PK\3\4", "zip" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], -1, MSDAG_ERROR_FILE, cases[i][1]);
}

static void
test_lists_from_programs (void)
{
  static const char *const texts[] = {
    ",0\n0,0.25\n1,-1.5\n2,3.0\n",
    ",gain\r\n7,0.25\r\n8,-1.5\r\n9,3.0\r\n",
    "\"\",\"x\"\n\"1\",0.25\n\"2\",-1.5\n\"3\",3\n",
    ",0\nred,0.25\ngreen,-1.5\nblue,3.0\n",
    ";0\n0;0,25\n1;-1,5\n2;3,0\n",
    "[0.25, -1.5, 3]",
    "[ 0.25 -1.5\n  3.  ]\n",
    "Low-pass [dB]\ntaps = array([ 0.25, -1.5 ,\n        3.  ], dtype=float32)",
    "(0.25, -1.5, 3)",
    "[np.float64(0.25), np.float64(-1.5), np.int64(3)]",
    "const float h[3] = { 0.25f, -1.5F, 3, };",
    "[Taps]\nsize = [3]\n0.25\n-1.5\n3",
    "restype,fir\r\r\nfs,8000.0\r\r\nwintype,0\r\r\nntaps,3\r\r\ntaps,0.25,-1.5,3.0\r\r\n",
    "restype;fir;;\nntaps;2;;\ntaps;0.25;-1.5;3\n",
    "########\n# Taps\n########\n0.25 ## first\n#\n-1.5\n3",
    "# Taps\n########################\n0.25\n-1.5\n3",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_reads (texts[i], -1, 3, 0, (const double[]){ 0.25, -1.5, 3 });
}

static void
test_rows_from_programs (void)
{
  static const char *const texts[] = {
    ",0,1,2\n0,1.0,2.5,3.0\n1,4.0,5.0,0.0\n",
    ",a,b,c\n1,1,2.5,3\n0,4,5.0,0\n",
    "\ta\tb\tc\n0\t1\t2.5\t3\n1\t4\t5.0\t0\n",
    ",r,g,b\nr,1,2.5,3\ng,4,5.0,0\n",
    "Unnamed: 0,a,b,c\n0,1,2.5,3\n1,4,5.0,0\n",
    "   0    1  2\n0  1  2.5  3\n1  4  5.0  0",
    ",Title\n1,2.5,3\n4,5,0",
    "[[1, 2.5, 3], [4, 5, 0]]",
    "[[1.  2.5 3. ]\n [4.  5.  0. ]]",
    "[1, 2.5, 3]\n[4, 5, 0]\n",
    "restype,iir\nfilttype,lpf\nb,1.0,2.5,3.0\na,4.0,5.0\n",
    "TITLE \"a 2 3\"\nLUT_1D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1.0 1.0 1.0\n1 2.5 3\n4 5 0",
    "########\n1 2.5 3\n########\n4 5 0",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_reads (texts[i], -1, 2, 3, (const double[]){ 1, 2.5, 3, 4, 5, 0 });
}

/* Each could begin with pandas' header, but for something that pandas never writes. */
static void
test_rows_that_count_up (void)
{
  static const char *const texts[] = { "0 1 2\n3 4 5", "0, 1, 2\n3, 4, 5", "Ramp\n0,1,2\n3,4,5",
    "0.0,1,2\n3,4,5" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_reads (texts[i], -1, 2, 3, (const double[]){ 0, 1, 2, 3, 4, 5 });
  assert_reads ("0,1,2", -1, 3, 0, (const double[]){ 0, 1, 2 });
  assert_reads ("0\n1\n4", -1, 3, 0, (const double[]){ 0, 1, 4 });
  assert_reads ("0\n0.5\n1", -1, 3, 0, (const double[]){ 0, 0.5, 1 });
}

static void
test_complex_text (void)
{
  static const char *const texts[] = {
    "[0.5, 0.25j, (-1-2j)]",
    "[ 0.5+0.j    0. +0.25j -1. -2.j  ]",
    " (5e-01+0e+00j)\n (0e+00+2.5e-01j)\n (-1e+00-2e+00j)\n",
    ",0\n0,(0.5+0j)\n1,0.25j\n2,(-1-2j)\n",
    "0.5,0+0.25i,-1 - 2i",
    "restype,fir\nntaps,3\ntaps,(0.5+0j),0.25j,(-1-2j)\n",
  };
  static const double expected[] = { 0.5, 0, 0, 0.25, -1, -2 };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (MsdagTable) table = parse (texts[i], -1, &error);

    g_assert_no_error (error);
    g_assert_true (table->is_complex && table->rank == 1 && table->size[0] == 3);
    for (guint k = 0; k < G_N_ELEMENTS (expected); k++)
      g_assert_cmpfloat (table->numbers[k], ==, expected[k]);
  }
}

static void
test_refused_text_from_programs (void)
{
  static const char *const cases[][2] = {
    { "0,1,2\n1,2,1\n2,4,2\n", "line 1 could be the table's first row, or the header" },
    { "0,1,2\n1.0,2.5,3.0\n", "header=False" },
    { "0\t1\n0.5\t0.25\n", "header=False" },
    { ",Unnamed: 0,0\n0,0,0.5\n1,1,0.25", "an earlier save" },
    { "0\n0.125\n-0.25\n", "header=False" },
    { ",gain\n100,0.5\n400,0.7\n", "index=False" },
    { ",a,b\n0,1.5,\n1,2.5,\n", "line 2: column 2 is empty" },
    { ",0\n0,1.5\n1,\n2,2.5\n", "line 3: column 1 is empty" },
    { "[  0   1   2 ... 997 998 999]", "left out in printing" },
    { "array([[1, 2],\n  ...,\n  [3, 4]])", "line 2: '...'" },
    { "[[1, 2],\n [3]]", "line 2: member 2" },
    { "[[1, 2], 3]", "unlike the first" },
    { "[[[[1]]]]", "three axes" },
    { "[0.5, 0.25,\n", "cut short" },
    { "[1. nan]", "found 'nan" },
    { "[0,25, 0,5]", "decimal marks" },
    { "[0,25 0,5]", "decimal marks" },
    { "[1,000]", "found '000" },
    { "b = [1, 2]\na = [1, 3]", "line 2: expected the end" },
    { "(0.5)\n(0.25)", "'(0.5)' is not a number" },
    { "1 +2j\n3 -4j", "'+2j' is not a number" },
    { "restype,fir\nntaps,5\ntaps,1,2", "ntaps is 5" },
    { "restype,fir\nfs,8000\n", "no line of 'taps'" },
    { "restype,iir\nb,1,2\n", "no line of 'a'" },
    { "restype,fir\ntaps,1,nan\n", "line 2: 'nan'" },
    { "restype,fir\ntaps,1\ntaps,2\n", "lines 2 and 3" },
    { "########\n0.5\n0.25", "line 1: a run of #" },
    { "# Taps\n########\n0.5\n0.25", "line 2: a run of #" },
    { "0.5\n###\n0.25", "line 2: a run of #" },
    { "0.5\n0.25\n\"####\"", "line 3: a run of #" },
    { "0.5,0.25,####", "line 1: a run of #" },
    { "####;2\n3;4", "line 1: a run of #" },
    { "1\t###\n2\t###", "line 1: a run of #" },
    { "1 2\n##### 4\n5 6", "line 2: a run of #" },
    { "1\n#\u00dcBERLAUF!\n2", "line 2: '#" },
    { "Err:502\n1\n2", "line 1: 'Err:502'" },
    { "# A look\nLUT_3D_SIZE 2\n0 0 0\n1 0 0\n", "line 2: this is a 3D colour table" },
    { "LUT_1D_SIZE 2\nDOMAIN_MAX 4 4 4\n0 0 0\n1 1 1", "line 2: this .cube file's input" },
    { "LUT_1D_SIZE 3\n0 0 0\n1 1 1", "has 2 rows" },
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
    { "<c32", "1,", "double precision", MSDAG_ERROR_FILE },
    { "<c16", "1,", "cut short", MSDAG_ERROR_FILE },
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
  g_test_add_func ("/tables/lists-as-programs-write-them", test_lists_from_programs);
  g_test_add_func ("/tables/rows-as-programs-write-them", test_rows_from_programs);
  g_test_add_func ("/tables/rows-that-count-up-are-kept", test_rows_that_count_up);
  g_test_add_func ("/tables/complex-text", test_complex_text);
  g_test_add_func (
      "/tables/doubtful-text-from-programs-is-refused", test_refused_text_from_programs);
  g_test_add_func ("/tables/npy-is-whole-or-refused", test_npy_is_whole_or_refused);
  g_test_add_func ("/tables/unsuitable-npy-is-refused", test_refused_npy);
  g_test_add_func ("/tables/text-limit", test_text_limit);
  return g_test_run ();
}
