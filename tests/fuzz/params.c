/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the `params` property's text. */
#include "language/graph.h"
#include "target.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static MsdagGraph *graph;
  g_autofree char *text = copy_text (data, size);
  g_autoptr (GError) error = NULL;
  double values[] = { 0.5, 2 };

  if (graph == NULL)
    graph = msdag_graph_parse ("param level = 0.5, 0 .. 1; param gain = 2; in", FALSE, NULL);
  const gboolean is_read = msdag_graph_read_params (graph, text, values, &error);
  check_outcome (is_read, error);
  g_assert_true (values[0] >= 0 && values[0] <= 1 && values[1] - values[1] == 0);
  g_assert_true (error == NULL || (values[0] == 0.5 && values[1] == 2));
  return 0;
}
