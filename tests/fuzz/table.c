/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the formats that `load` reads: .npy, WAV, text and CSV. */
#include "tables/table.h"
#include "target.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagTable) table = msdag_table_parse (data, size, &error);
  gsize count = 1;

  check_outcome (table != NULL, error);
  if (table == NULL)
    return 0;
  for (int i = 0; i < table->rank; i++)
    count *= table->size[i];
  /* Only sound may be compressed. */
  g_assert_true (count > 0 && (count <= size || table->rate > 0));
  /* The sanitizer sees whether the numbers are all there. */
  g_free (g_memdup2 (table->numbers, count * (table->is_complex ? 2 : 1) * sizeof *table->numbers));
  return 0;
}
