/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device that an element runs on, with its pinned memory. Counted by reference. */
#pragma once

#include "device/blocks.h"
#include "types.h"

struct MsdagProcessor {
  MsdagDevice *device;
  MsdagBlockPool *blocks;
  guint64 memory_limit;    /* with 0 replaced by the default */
  _Atomic guint64 planned; /* device bytes of all its setups */
  GstObject *cuda_context; /* the GstCudaContext that the device works in, or NULL */
};

/* Opens the back end that the properties name. */
MsdagProcessor *msdag_processor_open (MsdagBin *self, GError **error);
/* Opens a GPU in the pipeline's CUDA context, which is made if there is none. */
MsdagProcessor *msdag_processor_open_shared (MsdagBin *self, GError **error);
MsdagProcessor *msdag_processor_ref (MsdagProcessor *processor);
void msdag_processor_unref (MsdagProcessor *processor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagProcessor, msdag_processor_unref)

gboolean msdag_processor_is_cuda (const MsdagProcessor *processor);
/* A failure is a warning from `self`. */
void msdag_processor_write_trace (MsdagProcessor *processor, MsdagBin *self);
