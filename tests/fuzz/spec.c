/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes an input as `msdag plan --input` takes it, such as NV12:1920x1080. */
#include "plans.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *bytes = copy_text (data, size);
  /* A message repeats the command line as it was typed. */
  g_autofree char *text = g_utf8_make_valid (bytes, -1);
  g_autoptr (GError) error = NULL;
  MsdagSpec spec;
  const gboolean parsed = msdag_spec_parse (&spec, text, &error);

  check_outcome (parsed, error);
  if (parsed) {
    g_autoptr (MsdagGraph) graph = parse_graph ("1 - delay(in)");
    g_autofree char *printed = msdag_spec_to_string (&spec);

    plan_graph (graph, printed, choose_backend (size));
  }
  return 0;
}
