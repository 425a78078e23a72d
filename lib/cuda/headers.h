/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the toolkit's headers, such as cuda_fp16.h, for users' kernels. */
#pragma once

#include "cuda/library.h"

/* The folders with the headers that go with this NVRTC, in the order to search them. The list is
 * empty if there are none. NVRTC is not loaded. */
GStrv msdag_cuda_find_headers (const MsdagLibrary *nvrtc);
