/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the .cube files that `lut3d` reads. */
#include "tables/cube.h"
#include "target.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagCube) cube = msdag_cube_parse (data, size, &error);

  check_outcome (cube != NULL, error);
  if (cube == NULL)
    return 0;

  const gsize side = cube->colours.size, row_bytes = 3 * sizeof (double);
  g_assert_true (side > 1 || cube->curves.size > 1);
  /* The sanitizer sees whether the numbers are all there. */
  g_free (g_memdup2 (cube->curves.rows, cube->curves.size * row_bytes));
  g_free (g_memdup2 (cube->colours.rows, side * side * side * row_bytes));
  return 0;
}
