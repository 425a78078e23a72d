/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Graph files as people save them, in any locale. */
#include "common.h"

#include "base/text.h"

#include <locale.h>
#include <string.h>

#define GRAPH "# Größe\nparam p = 1.5\nsoft = in\n  | resize(8, 4, 'area')\nsoft * p\n"

static void
assert_reads_right (const char *bytes, gssize size)
{
  g_autofree char *path = write_file ("graph.msdag", bytes, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagGraph) graph = msdag_graph_load (path, FALSE, &error);
  g_autoptr (MsdagIr) ir = NULL;
  MsdagSpec spec;
  guint n_params;

  g_assert_no_error (error);
  g_assert_cmpfloat (msdag_graph_get_params (graph, &n_params)->value, ==, 1.5);
  g_assert_null (msdag_graph_get_warnings (graph)[0]);
  g_assert_true (msdag_spec_parse (&spec, VIDEO, NULL));
  ir = msdag_graph_lower (graph, &spec, &error);
  g_assert_no_error (error);
  g_assert_cmpint (((MsdagOutput *) ir->outputs->pdata[0])->spec.width, ==, 8);
}

static void
test_spellings (void)
{
  static const char *const changes[][2] = { { "\n", "\r\n" }, { "\n", "\r" }, { "\n", " \n\n" },
    { " ", "\t" }, { " ", "\u00a0" }, { " ", "\u200b " }, { "'area'", "‘area’" },
    { "'area'", "“area”" }, { "'", "\"" }, { "* p\n", "* p" }, { "* p\n", "* p\n\x1a" } };

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_autoptr (GString) text = g_string_new (GRAPH);
    g_string_replace (text, changes[i][0], changes[i][1], 0);
    assert_reads_right (text->str, -1);
  }
}

static void
assert_refused (const char *path, int code, const char *says)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (msdag_graph_load (path, TRUE, &error));
  g_assert_error (error, MSDAG_ERROR, code);
  assert_mentions (error->message, path);
  assert_mentions (error->message, says);
}

static void
test_encodings (void)
{
  static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE",
    "CP1252" };

  for (guint i = 0; i < G_N_ELEMENTS (encodings); i++) {
    const gboolean is_wide = i > 0 && g_str_has_prefix (encodings[i], "UTF");

    for (int marked = 0; marked <= !g_str_equal (encodings[i], "CP1252"); marked++) {
      gsize size;
      g_autofree char *bytes =
          g_convert (marked ? "\ufeff" GRAPH : GRAPH, -1, encodings[i], "UTF-8", NULL, &size, NULL);
      g_autofree char *path = write_file ("wide.msdag", bytes, (gssize) size);

      if (is_wide && !marked)
        assert_refused (path, MSDAG_ERROR_FILE, "UTF-16 without a byte order mark");
      else
        assert_reads_right (bytes, (gssize) size);
    }
  }
}

/* Nothing is lost from the end, and what would be cut short is refused. */
static void
test_whole_text (gconstpointer encoding)
{
  static const char *const texts[] = { "", " \t\n", "1", "a = 12", "a \n\n", "a\u0100",
    "\U0001f600 \x10", "a\u1000\x10" };
  const gboolean is_wide = !g_str_equal (encoding, "UTF-8");

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autofree char *marked = g_strconcat (*texts[i] ? "\ufeff" : "", texts[i], NULL);
    gsize size;
    g_autofree char *bytes = g_convert (marked, -1, encoding, "UTF-8", NULL, &size, NULL);
    g_autofree char *text = msdag_text_decode ((guint8 *) bytes, size, NULL);

    g_assert_cmpstr (text, ==, texts[i]);
    if (is_wide && size > 0)
      g_assert_null (msdag_text_decode ((guint8 *) bytes, size - 1, NULL));
  }

  static const char with_zero[] = "\ufeff1\0002";
  for (gssize length = sizeof with_zero - 2; length < (gssize) sizeof with_zero; length++) {
    gsize size;
    g_autofree char *bytes = g_convert (with_zero, length, encoding, "UTF-8", NULL, &size, NULL);

    g_assert_null (msdag_text_decode ((guint8 *) bytes, size, NULL));
  }
}

static void
test_unreadable (void)
{
  g_autofree char *blanks = g_strnfill ((1 << 20) + 1, ' ');
  g_autofree char *large = write_file ("large", blanks, -1);
  g_autofree char *binary = write_file ("binary", "in\0 * 2", 7);
  g_autofree char *cut = write_file ("cut", "\xff\xfei\0n", 5);
  g_autofree char *unpaired = write_file ("unpaired", "\xff\xfei\0\0\xd8n\0", 8);
  g_autofree char *undefined = write_file ("undefined", "in # \x81", -1);
  g_autofree char *windows = write_file ("windows", "a = in\r\n\r\nb = $\r\n", -1);

  assert_refused (large, MSDAG_ERROR_LIMIT, "1 MiB");
  assert_refused (binary, MSDAG_ERROR_FILE, "not text");
  assert_refused (cut, MSDAG_ERROR_FILE, "damaged UTF-16");
  assert_refused (unpaired, MSDAG_ERROR_FILE, "damaged UTF-16");
  assert_refused (undefined, MSDAG_ERROR_FILE, "neither Unicode nor Windows-1252");
  assert_refused (windows, MSDAG_ERROR_GRAPH, ":3:5: ");
  assert_refused (g_get_user_data_dir (), MSDAG_ERROR_FILE, "cannot read");
}

static void
test_paths_start_at_the_file (void)
{
  g_autofree char *path =
      write_file ("a b/graph.msdag", "param p = load('t/p.txt')[1]; in * p", -1);
  g_autoptr (MsdagGraph) graph = NULL;
  guint n_params;

  g_free (write_file ("a b/t/p.txt", "3\n4\n", -1));
  graph = msdag_graph_load (path, TRUE, NULL);
  g_assert_cmpfloat (msdag_graph_get_params (graph, &n_params)->value, ==, 4);
}

/* Few machines have a German locale, so the test builds the part of one that matters. */
static gboolean
use_decimal_commas (void)
{
  g_autofree char *source = write_file ("numbers.def",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n", -1);
  g_autofree char *built = g_build_filename (g_get_user_data_dir (), "de_DE", NULL);
  const char *command[] = { "localedef", "-c", "-i", source, built, NULL };

  if (setlocale (LC_ALL, "de_DE.UTF-8") != NULL)
    return TRUE;
  g_spawn_sync (NULL, (char **) command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
      NULL, NULL, NULL, NULL, NULL, NULL);
  g_setenv ("LOCPATH", g_get_user_data_dir (), TRUE);
  return setlocale (LC_NUMERIC, "de_DE") != NULL;
}

static void
test_german_locale (void)
{
  g_autoptr (GError) error = NULL;

  if (!use_decimal_commas ()) {
    g_test_skip ("needs the locale de_DE.UTF-8, or localedef with its character maps");
    return;
  }
  g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");
  assert_reads_right (GRAPH, -1);
  g_assert_cmpfloat (value_of ("", "1.25e1"), ==, 12.5);
  g_assert_null (lower_text ("box(in, 1.5)", VIDEO, &error));
  assert_mentions (error->message, "the number 1.5");
  setlocale (LC_ALL, "C");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/files/encodings", test_encodings);
  g_test_add_data_func ("/files/whole-text/UTF-8", "UTF-8", test_whole_text);
  g_test_add_data_func ("/files/whole-text/UTF-16LE", "UTF-16LE", test_whole_text);
  g_test_add_data_func ("/files/whole-text/UTF-16BE", "UTF-16BE", test_whole_text);
  g_test_add_data_func ("/files/whole-text/UTF-32LE", "UTF-32LE", test_whole_text);
  g_test_add_data_func ("/files/whole-text/UTF-32BE", "UTF-32BE", test_whole_text);
  g_test_add_func ("/files/spellings", test_spellings);
  g_test_add_func ("/files/unreadable", test_unreadable);
  g_test_add_func ("/files/paths-start-at-the-file", test_paths_start_at_the_file);
  g_test_add_func ("/files/german-locale", test_german_locale);
  return g_test_run ();
}
