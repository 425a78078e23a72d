/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the reader of the headers of pictures. */
#include "cli/run/still.h"
#include "target.h"

#include <string.h>

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const char *orientation = msdag_still_examine (data, size).orientation;

  g_assert_true (!orientation || strstr (orientation, "rotate-"));
  return 0;
}
