/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the library may ask about CUDA, with or without its headers, a driver or a GPU. */
#pragma once

#include "device/cache.h"

/* Each returns a line for a person, or an error with the remedy. */
char *msdag_cuda_describe_driver (int *n_devices, GError **error);
char *msdag_cuda_describe_nvrtc (GError **error);
char *msdag_cuda_describe_cufft (GError **error);

/* Compiles for a GPU that need not be there, and keeps only the verdict. */
gboolean msdag_cuda_check_source (const MsdagSource *source, GError **error);

/* NVTX ranges, which nest within a thread. */
gboolean msdag_nvtx_is_watched (void);
void msdag_nvtx_push (const char *name);
void msdag_nvtx_pop (void);
