/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the graph language: parses, and plans for each kind of input. The length of the text
 * chooses the kind of picture. */
#include "plans.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const char *const pictures[] = { "NV12:33x18", "I420:640x360", "RGBA:32x16", "rggb:32x16",
    "float32:9x5x2" };
  const char *const inputs[] = { pictures[size % G_N_ELEMENTS (pictures)], "S16LE:2:48000",
    "bytes" };
  g_autofree char *text = copy_text (data, size);
  g_autoptr (MsdagGraph) graph = parse_graph (text);

  for (guint i = 0; graph != NULL && i < G_N_ELEMENTS (inputs); i++)
    plan_graph (graph, inputs[i], choose_backend (size));
  return 0;
}
