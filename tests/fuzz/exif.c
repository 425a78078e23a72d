/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the reader of a JPEG's orientation. */
#include "cli/run/exif.h"
#include "target.h"

#include <string.h>

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const char *orientation = msdag_exif_find_orientation (data, size);

  g_assert_true (!orientation || strstr (orientation, "rotate-"));
  return 0;
}
