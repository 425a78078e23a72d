/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the body of a portable kernel, whose C is followed to find its reach. */
#include "plans.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *body = copy_text (data, size);
  g_autofree char *text =
      g_strdup_printf ("param p = 1, -2 .. 2; kernel k(a, g=2, h=0) {\n%s\n}\nk(in, h=p)", body);
  g_autoptr (MsdagGraph) graph = parse_graph (text);

  if (graph != NULL) {
    plan_graph (graph, "GRAY8:64x32", choose_backend (size));
    plan_graph (graph, "F32LE:2:48000", choose_backend (size));
  }
  return 0;
}
