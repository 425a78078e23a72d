/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes a file with the labels of two classes. */
#include "language/graph.h"
#include "target.h"

#include <sys/mman.h>
#include <unistd.h>

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const int file = memfd_create ("labels", MFD_CLOEXEC);
  g_autofree char *text = g_strdup_printf (
      "report r = detect([[1, 2, 9, 8]], [0.6, 0.7], in, labels='/proc/self/fd/%d')", file);
  g_autoptr (MsdagGraph) graph = msdag_graph_parse (text, TRUE, NULL);
  g_autoptr (GError) error = NULL;
  MsdagSpec spec;

  g_assert_cmpint (write (file, data, size), ==, size);
  g_assert_true (msdag_spec_parse (&spec, "GRAY8:16x16", NULL));
  g_autoptr (MsdagIr) ir = msdag_graph_lower (graph, &spec, &error);
  close (file);
  check_outcome (ir != NULL, error);
  if (ir == NULL)
    return 0;

  const MsdagOutput *report = g_ptr_array_index (ir->outputs, 0);
  for (int i = 0; i < 2; i++) {
    const char *label = report->regions->labels[i];
    g_assert_true (*label != '\0' && g_utf8_validate (label, -1, NULL));
  }
  return 0;
}
