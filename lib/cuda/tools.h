/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What other folders use of the CUDA back end. It needs no CUDA headers, driver or GPU. */
#pragma once

#include "device/backend.h"

extern const MsdagBackendTable msdag_cuda_backend;

/* Each returns a line for a person, or an error with the remedy. `id` is the number of the GPU that
 * the library must suit, if there is such a GPU. */
char *msdag_cuda_describe_driver (int *n_devices, GError **error);
char *msdag_cuda_describe_nvrtc (int id, GError **error);
char *msdag_cuda_describe_headers (int id, GError **error);
char *msdag_cuda_describe_cufft (int id, GError **error);
