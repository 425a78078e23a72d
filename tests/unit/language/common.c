/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the language's tests share. */
#include "common.h"

#include <string.h>

MsdagIr *
lower_text (const char *text, const char *input, GError **error)
{
  g_autoptr (MsdagGraph) graph = msdag_graph_parse (text, TRUE, error);
  MsdagSpec spec;

  g_assert_true (msdag_spec_parse (&spec, input, NULL));
  return graph ? msdag_graph_lower (graph, &spec, error) : NULL;
}

/* A report's condition is the one place where the IR keeps a constant as it is. */
double
value_of (const char *before, const char *expression)
{
  g_autofree char *text = g_strdup_printf ("%s\nreport r_ = mean(in) when %s", before, expression);
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagIr) ir = lower_text (text, VIDEO, &error);
  const MsdagOutput *report;

  g_assert_no_error (error);
  report = ir->outputs->pdata[ir->outputs->len - 1];
  g_assert_cmpint (report->condition->kind, ==, MSDAG_STAGE_CONSTANT);
  return report->condition->as.constant;
}

void
assert_mentions (const char *message, const char *part)
{
  if (strstr (message, part) == NULL)
    g_test_fail_printf ("no \"%s\" in: %s", part, message);
}

char *
write_file (const char *name, const char *bytes, gssize size)
{
  char *path = g_build_filename (g_get_user_data_dir (), name, NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);
  g_assert_true (g_file_set_contents (path, bytes, size, NULL));
  return path;
}
