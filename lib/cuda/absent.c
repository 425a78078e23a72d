/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stands for the CUDA back end in a build without the toolkit's headers. */
#include "cuda/tools.h"

static gpointer
refuse (GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "This build has no CUDA back end. Install the CUDA toolkit (12 or 13), "
      "and build again with -Dcuda=enabled.");
  return NULL;
}

static gpointer
open_nothing (const MsdagDeviceOptions *options, MsdagDeviceInfo *info, GError **error)
{
  return refuse (error);
}

const MsdagBackendTable msdag_cuda_backend = { .open = open_nothing };

char *
msdag_cuda_describe_driver (int *n_devices, GError **error)
{
  *n_devices = 0;
  return refuse (error);
}

char *
msdag_cuda_describe_nvrtc (int id, GError **error)
{
  return refuse (error);
}

char *
msdag_cuda_describe_headers (int id, GError **error)
{
  return refuse (error);
}

char *
msdag_cuda_describe_cufft (int id, GError **error)
{
  return refuse (error);
}

gpointer
msdag_cuda_get_stream (MsdagStream *stream)
{
  return NULL;
}

MsdagRecording *
msdag_recording_new (MsdagStream *stream, MsdagQueueFunction queue, gpointer data, GError **error)
{
  return refuse (error);
}

void
msdag_recording_free (MsdagRecording *recording)
{
}

gboolean
msdag_recording_play (MsdagRecording *recording, GError **error)
{
  return refuse (error) != NULL;
}
