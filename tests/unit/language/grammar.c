/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What graphs mean: expressions, statements, defs, params, and the media that they take. */
#include "common.h"
#include "language/program.h"
#include "language/reference.h"

static void
test_expressions (void)
{
  static const struct {
    const char *text;
    double value;
  } cases[] = { { "1 + 2 * 3", 7 }, { "(1 + 2) * 3", 9 }, { "10 - 4 - 3", 3 }, { "24 / 4 / 2", 3 },
    { "2 * 7 % 4", 2 }, { "2 ^ 3 ^ 2", 512 }, { "-2 ^ 2", -4 }, { "(-2) ^ 2", 4 },
    { "2 ^ -1", 0.5 }, { "- -3 + +1", 4 }, { "-(1 + 2)", -3 }, { "!0 + 1", 2 },
    { "1 + 1 < 3 == 1", 1 }, { "1 || 0 && 0", 1 }, { "2 == 2 && 3 != 3", 0 },
    { "0 || 1 ? 5 : 6", 5 }, { "0 ? 1 : 0 ? 2 : 3", 3 }, { "1 ? 0 ? 4 : 5 : 6", 5 },
    { "7 + 9 | sqrt", 4 }, { "16 | sqrt > 3", 1 }, { "16 | sqrt - 1 | max(2) * 2", 6 },
    { "9 | sqrt ^ 2", 9 }, { "0 ? 4 : 9 | sqrt", 3 }, { "[4, 5, 6][1] + [4, 5, 6].b", 11 },
    { "-[4, 5,][0]", -4 }, { ".5 + 1. + 2.5e1 + 1E-1", 0.5 + 1 + 25 + 0.1 }, { "pi", G_PI },
    { "clamp(hi=3, x=9)", 3 }, { "9 | clamp(hi=4)", 4 }, { "width(in) * height(in)", 768 },
    { "1 +\n\n 2", 3 }, { "max(1\n, 2 # note\n)", 2 }, { "4\n\n # note\n | sqrt", 2 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_test_message ("%s", cases[i].text);
    g_assert_cmpfloat (value_of ("", cases[i].text), ==, cases[i].value);
  }
}

static void
test_chains (void)
{
  static const struct {
    const char *text;
    double value;
  } cases[] = { { "2 < 5 < 8", 1 }, { "2 < 9 < 8", 0 }, { "2 < 1 < 8", 0 }, { "(2 < 9) < 8", 1 },
    { "8 > 5 >= 5 > 2", 1 }, { "1 < 2 < 3 < 3", 0 }, { "1 < 5 > 3", 1 }, { "3 == 3 == 3", 1 },
    { "2 == 2 == 1", 0 }, { "1 != 2 != 1", 1 }, { "2 < 1 + 4 < 2 * 4 ? 6 : 7", 6 },
    { "3 < 2 < 1 || 4 < 5 < 6 && 9 > 8 > 7", 1 }, { "16 | sqrt < 5 < 4.5", 0 },
    { "(1 < 2) == (3 < 4)", 1 } };
  g_autoptr (MsdagGraph) mixed = msdag_graph_parse ("in.r > 0.5 != in.g > 0.5", FALSE, NULL);
  g_autoptr (MsdagGraph) piped = msdag_graph_parse ("0.2 < in | luma < 0.8", FALSE, NULL);
  g_autoptr (GString) nested = g_string_new ("1");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_test_message ("%s", cases[i].text);
    g_assert_cmpfloat (value_of ("", cases[i].text), ==, cases[i].value);
  }
  assert_mentions (msdag_graph_get_warnings (mixed)[0], "1:12: this '!=' takes the 0 or 1");
  assert_mentions (msdag_graph_get_warnings (piped)[0], "put the pipe in parentheses");

  /* A middle operand that was worked out twice would be past the limits. */
  for (int depth = 0; depth < 60; depth++)
    g_string_append (g_string_prepend (nested, "(0 < "), " < 2)");
  g_assert_cmpfloat (value_of ("", nested->str), ==, 1);
}

static void
test_names (void)
{
  g_assert_cmpfloat (value_of ("a = 1; a = a + 1;; a = a * 5", "a"), ==, 10);
  g_assert_cmpfloat (value_of ("sqrt = sqrt(16)", "sqrt(sqrt)"), ==, 2);
  g_assert_cmpfloat (value_of ("param = 1; def = 2; kernel = 4; cuda = 8; report = 16; when = 32",
                         "param + def + kernel + cuda + report + when"),
      ==, 63);
  g_assert_cmpfloat (value_of ("m = 2; report m = mean(in) * m", "m"), ==, 2);
  g_assert_cmpfloat (value_of ("output small = resize(in, 8, 4)", "width(small)"), ==, 8);
}

static void
test_defs (void)
{
  g_assert_cmpfloat (value_of ("def f(a, b=a * 2) = a + b", "f(1) + 10 * f(1, b=5)"), ==, 63);
  g_assert_cmpfloat (
      value_of ("a = 7; def f(x) = {\n a = x; a = a + 1\n a\n}", "f(1) * a"), ==, 14);
  g_assert_cmpfloat (value_of ("a = 1; def f() = a; a = 2", "f()"), ==, 1);
  g_assert_cmpfloat (value_of ("def f(sqrt) = sqrt(sqrt)", "f(9)"), ==, 3);
  /* The standard clamp still sees the built-in min. */
  g_assert_cmpfloat (value_of ("def min(a, b) = 100", "min(1, 2) + clamp(5)"), ==, 101);
}

static void
test_outputs (void)
{
  g_autoptr (MsdagGraph) watcher =
      msdag_graph_parse ("output a = in; report b = mean(in); output c = in", FALSE, NULL);
  g_autoptr (MsdagIr) ir =
      lower_text ("out = luma(in); output same = in; soft = 2 * out; tensor(soft)", VIDEO, NULL);
  const MsdagOutput *same = ir->outputs->pdata[0], *out = ir->outputs->pdata[1];

  g_assert_false (msdag_graph_has_out (watcher));
  g_assert_cmpstrv (msdag_graph_get_outputs (watcher), ((const char *[]){ "a", "c", NULL }));
  g_assert_cmpuint (ir->outputs->len, ==, 2);
  g_assert_true (same->value->about.input && !out->value->about.input);
  g_assert_cmpstr (out->name, ==, "out");
  g_assert_cmpint (out->spec.media, ==, MSDAG_MEDIA_TENSOR);
  g_assert_cmpstr (out->value->reads[0]->source->reads[0]->source->name, ==, "soft");
}

static void
test_params (void)
{
  static const char *const mistakes[][2] = {
    { "gain=3, levle=1", "<params>:1:9: unknown param 'levle'; did you mean 'level'?" },
    { "speed=1", "the graph has 'level', 'gain'" },
    { "gain=3, level=4", "'level' must lie in -1 .. 3.14159265359" },
    { "level=0,5", "decimal comma" },
    { "level", "expected '='" },
    { "level=nan", "expected a number" },
  };
  g_autoptr (MsdagGraph) graph =
      msdag_graph_parse ("param level = 1/4, -1..pi\nparam gain = -2; in * gain", FALSE, NULL);
  guint count;
  const MsdagParam *params = msdag_graph_get_params (graph, &count);
  double values[] = { 0, 0 };

  g_assert_cmpuint (count, ==, 2);
  g_assert_true (params[0].value == 0.25 && params[0].low == -1 && params[0].high == G_PI);
  g_assert_true (params[1].value == -2 && params[1].high > G_MAXDOUBLE);
  g_assert_true (msdag_graph_read_params (graph, " gain = -1e3; level=.5,", values, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++) {
    g_autoptr (GError) error = NULL;
    g_assert_false (msdag_graph_read_params (graph, mistakes[i][0], values, &error));
    assert_mentions (error->message, mistakes[i][1]);
  }
  g_assert_true (values[0] == 0.5 && values[1] == -1000);
}

static void
test_warnings (void)
{
  g_autoptr (MsdagGraph) graph =
      msdag_graph_parse ("param p = 1\na = in * p\nb = a\nused = 2\n"
                         "def f(x) = { spare = x; x * used }\n"
                         "in + 1\nf(in) * [0,25, 0,5] + gaussian(in, 1,5)"
                         "+ crop(in,0,0,2,2) + resize(in, 32,24)",
          FALSE, NULL);
  static const char *const expected[] = { "7:9: this list has 4 numbers",
    "7:37: this comma separates", "1:7: the param 'p' reaches no output", "2:1: 'a' reaches",
    "3:1: 'b' reaches", "5:14: 'spare' reaches", "6:1: this value reaches" };
  const char *const *warnings = msdag_graph_get_warnings (graph);

  g_assert_cmpuint (g_strv_length ((char **) warnings), ==, G_N_ELEMENTS (expected));
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    assert_mentions (warnings[i], expected[i]);
}

static void
test_lines_that_start_with_a_sign (void)
{
  static const char *const cases[][2] = {
    { "output a = in\n  + in", "2:3: this '+' starts a statement of its own" },
    { "def f(x) = {\n  y = x # note\n\n  - y\n}\nf(in)", "4:3: this '-' starts a statement" },
    { "a = in\n-a", NULL },
    { "a = in; - a", NULL },
    { "a = (in\n  + in) -\n  in\na", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (MsdagGraph) graph = msdag_graph_parse (cases[i][0], FALSE, NULL);
    const char *warning = msdag_graph_get_warnings (graph)[0];

    g_test_message ("%s", cases[i][0]);
    g_assert_cmpint (warning != NULL, ==, cases[i][1] != NULL);
    if (warning != NULL)
      assert_mentions (warning, cases[i][1]);
  }
}

static void
test_media (void)
{
  static const struct {
    const char *text;
    gboolean video, audio, bytes;
  } cases[] = {
    { "1 - in", TRUE, TRUE, FALSE },
    { "luma(in)", TRUE, FALSE, FALSE },
    { "crop(in, 4000, 0, 8, 8)", TRUE, FALSE, FALSE },
    { "in | lowpass(1e3)", FALSE, TRUE, FALSE },
    { "def source() = unpack(in, 'cu8', 1e6); source()", FALSE, FALSE, TRUE },
    { "in | luma | lowpass(1e3)", TRUE, TRUE, FALSE },
    { "input = in; def input(input) = input; input(input)", TRUE, TRUE, FALSE },
    { "input b; in - luma(b)", TRUE, FALSE, FALSE },
    { "input b; in - unpack(b, 'ri16', 8000)", FALSE, TRUE, FALSE },
    { "input b; def f(x, y=in) = { z = y; z }; b - unpack(type='ri16', rate=8000, x=f(b))", FALSE,
        FALSE, TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (MsdagGraph) graph = msdag_graph_parse (cases[i].text, FALSE, NULL);
    g_test_message ("%s", cases[i].text);
    g_assert_cmpint (msdag_graph_accepts (graph, MSDAG_MEDIA_VIDEO), ==, cases[i].video);
    g_assert_cmpint (msdag_graph_accepts (graph, MSDAG_MEDIA_AUDIO), ==, cases[i].audio);
    g_assert_cmpint (msdag_graph_accepts (graph, MSDAG_MEDIA_BYTES), ==, cases[i].bytes);
  }
}

static void
assert_sound (gpointer name, gpointer routine, gpointer unused)
{
  g_assert_no_error (((MsdagRoutine *) routine)->fault);
}

static void
test_reference (void)
{
  guint count, defs = 0, public_defs = 0;
  const GPtrArray *standard = msdag_library_standard ()->routines;
  const MsdagReferenceEntry *entries = msdag_reference_entries (&count);

  g_hash_table_foreach (msdag_library_routines (), assert_sound, NULL);
  for (const MsdagReferenceEntry *entry = entries; entry < entries + count; entry++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (MsdagGraph) graph = msdag_graph_parse (entry->example, TRUE, &error);
    const MsdagRoutine *routine = g_hash_table_lookup (msdag_library_routines (), entry->name);

    g_assert_no_error (error);
    assert_mentions (entry->example, entry->name);
    g_assert_true (g_str_has_suffix (entry->summary, "."));
    defs += routine->op == NULL;
    if (g_str_equal (entry->name, "clamp")) {
      g_assert_cmpstr (entry->arguments, ==, "x, lo=0, hi=1");
      g_assert_cmpstr (entry->summary, ==, "x held within lo and hi.");
    }
  }
  for (guint i = 0; i < standard->len; i++)
    public_defs += *((const MsdagRoutine *) standard->pdata[i])->name != '_';
  g_assert_cmpuint (defs, ==, public_defs);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/grammar/expressions", test_expressions);
  g_test_add_func ("/grammar/chains", test_chains);
  g_test_add_func ("/grammar/names", test_names);
  g_test_add_func ("/grammar/defs", test_defs);
  g_test_add_func ("/grammar/outputs", test_outputs);
  g_test_add_func ("/grammar/params", test_params);
  g_test_add_func ("/grammar/warnings", test_warnings);
  g_test_add_func ("/grammar/leading-signs", test_lines_that_start_with_a_sign);
  g_test_add_func ("/grammar/media", test_media);
  g_test_add_func ("/grammar/reference", test_reference);
  return g_test_run ();
}
