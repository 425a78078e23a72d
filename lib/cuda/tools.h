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

/* The CUstream behind a stream of this back end. */
gpointer msdag_cuda_get_stream (MsdagStream *stream);

/* The work that a function queued on a stream, as a CUDA graph. Call these with the device entered.
 * Recording fails if the work needs the host, or if a thread waits for the whole GPU meanwhile.
 * What the work uploads is taken to be constant. */
typedef struct MsdagRecording MsdagRecording;
typedef gboolean (*MsdagQueueFunction) (gpointer data, GError **error);

MsdagRecording *msdag_recording_new (
    MsdagStream *stream, MsdagQueueFunction queue, gpointer data, GError **error);
void msdag_recording_free (MsdagRecording *recording);
/* Queues it again on the same stream. */
gboolean msdag_recording_play (MsdagRecording *recording, GError **error);
