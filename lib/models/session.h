/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model as ONNX Runtime has loaded it for one provider. Errors have the runtime's own words. */
#pragma once

#include "models/tensor.h"

typedef struct MsdagSession MsdagSession;

typedef struct {
  unsigned optimization;
  guint threads;
  /* If set, each free length of `declared` that has a name is fixed at that of `actual`. */
  const MsdagTensor *declared, *actual;

  gpointer cuda_stream; /* of the primary context, which is current; NULL for the CPU */
  int cuda_device;
  /* Its work will be recorded as a CUDA graph, so loading fails if some of it needs the host. */
  gboolean for_recording;
} MsdagSessionOptions;

MsdagSession *msdag_session_new (
    const char *path, const MsdagSessionOptions *options, GError **error);
void msdag_session_free (MsdagSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagSession, msdag_session_free)

/* A reference to a CUDA session's pool of pinned memory, for ReleaseAllocator; or NULL. */
OrtAllocator *msdag_session_hold_pinned_pool (MsdagSession *session, int cuda_device);

/* MsdagTensor: the inputs that have no default, or the outputs. */
GArray *msdag_session_list (MsdagSession *session, gboolean outputs, GError **error);

/* A tensor in the provider's memory. */
typedef struct {
  MsdagTensor tensor;
  gpointer data; /* for an output, NULL asks only for its shape, which the run fills in */
} MsdagArgument;

/* Unless it `waits`, the work is only queued on the session's CUDA stream. */
gboolean msdag_session_run (MsdagSession *session, const MsdagArgument *input,
    MsdagArgument *outputs, guint n_outputs, gboolean waits, GError **error);

/* Whether the CUDA provider and the libraries that it needs can be loaded. */
gboolean msdag_session_check_cuda (GError **error);
