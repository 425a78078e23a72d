/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the task-graph readers: JSON and the Standard Task Graph Set's format. */
#include "schedule/read.h"
#include "target.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagTaskGraph) graph = msdag_task_graph_parse ("tasks", data, size, &error);

  check_outcome (graph != NULL, error);
  return 0;
}
