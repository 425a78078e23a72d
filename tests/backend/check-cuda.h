/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks CUDA source on a machine with no GPU or driver. */
#pragma once

#include "device/cache.h"

/* Compiles for sm_75 and discards the code. Fails too if there is no NVRTC. */
gboolean test_compile_with_nvrtc (const MsdagSource *source, GError **error);
