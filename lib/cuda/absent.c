/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stands for the CUDA back end in a build without the toolkit's headers. */
#include "device/backend.h"

static gpointer
refuse (const MsdagDeviceOptions *options, MsdagDeviceInfo *info, GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "This build has no CUDA back end. Install the CUDA toolkit (12 or 13), and build again with "
      "-Dcuda=enabled.");
  return NULL;
}

const MsdagBackendTable msdag_cuda_backend = { .open = refuse };
