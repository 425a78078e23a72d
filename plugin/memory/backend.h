/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A back end that has been opened: its device and its pinned memory. Counted by reference. */
#pragma once

#include "common/settings.h"
#include "device/blocks.h"
#include "memory/gpu.h"

typedef struct {
  MsdagDevice *device;
  MsdagBlockPool *blocks;
  guint64 memory_limit;    /* with 0 replaced by the default */
  _Atomic guint64 planned; /* of that limit, by all the graphs that are compiled for it */
  GstObject *cuda_context; /* the GstCudaContext that the device works in, or NULL */
} MsdagOpenBackend;

/* Opens the back end that the settings name. `cuda` may be NULL if that is the CPU. */
MsdagOpenBackend *msdag_open_backend_new (
    GstElement *element, MsdagSettingsStore *settings, MsdagPipelineContext *cuda, GError **error);
/* Opens a GPU in the pipeline's CUDA context, which is made if there is none. If `current` works in
 * that context already, this returns a new reference to it. */
MsdagOpenBackend *msdag_open_backend_new_shared (
    MsdagOpenBackend *current, MsdagPipelineContext *cuda, GError **error);
MsdagOpenBackend *msdag_open_backend_ref (MsdagOpenBackend *backend);
void msdag_open_backend_unref (MsdagOpenBackend *backend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagOpenBackend, msdag_open_backend_unref)

gboolean msdag_open_backend_is_cuda (const MsdagOpenBackend *backend);
/* A failure is a warning from `element`. */
void msdag_open_backend_write_trace (MsdagOpenBackend *backend, GstElement *element);
