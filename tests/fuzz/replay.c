/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a fuzz target over kept inputs, without libFuzzer. Usage: replay-TARGET FOLDER */
#include "target.h"

static void
replay (gconstpointer path)
{
  g_autofree char *data = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  LLVMFuzzerTestOneInput ((const uint8_t *) data, size);
}

int
main (int argc, char **argv)
{
  g_autoptr (GDir) folder = NULL;
  const char *name;

  g_test_init (&argc, &argv, NULL);
  g_assert_cmpint (argc, ==, 2);
  folder = g_dir_open (argv[1], 0, NULL);
  g_assert_nonnull (folder);
  while ((name = g_dir_read_name (folder)) != NULL) {
    g_autofree char *test = g_strconcat ("/replay/", name, NULL);
    g_test_add_data_func_full (test, g_build_filename (argv[1], name, NULL), replay, g_free);
  }
  return g_test_run ();
}
