/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The back end that MSDAG_TEST_BACKEND names. */
#pragma once

#include "backends/backends.h"

static inline MsdagBackend
tested_backend (void)
{
  return g_strcmp0 (g_getenv ("MSDAG_TEST_BACKEND"), "cuda") == 0 ? MSDAG_BACKEND_CUDA
                                                                  : MSDAG_BACKEND_CPU;
}
