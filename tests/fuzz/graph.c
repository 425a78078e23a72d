/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the graph language: parses, and lowers for each kind of input. */
#include "language/graph.h"
#include "target.h"

#include <string.h>

static void
lower (const MsdagGraph *graph, const char *input)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagIr) ir = NULL;
  MsdagSpec spec;

  g_assert_true (msdag_spec_parse (&spec, input, NULL));
  ir = msdag_graph_lower (graph, &spec, &error);
  check_outcome (ir != NULL, error);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  /* A graph may read the files of the working folder, and no others. */
  gboolean allow_code = !strchr (text, '/') ||
      !(strstr (text, "load") || strstr (text, "cuda") || strstr (text, "unpack") ||
          strstr (text, "detect") || strstr (text, "classify"));
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagGraph) graph = msdag_graph_parse (text, allow_code, &error);

  check_outcome (graph != NULL, error);
  if (graph != NULL) {
    lower (graph, "NV12:33x18");
    lower (graph, "float32:9x5x2");
    lower (graph, "S16LE:2:48000");
    lower (graph, "bytes");
  }
  return 0;
}
