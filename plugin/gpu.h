/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA memory on the pads, and the pipeline's CUDA context. gpu-absent.c stands in for gpu.c in a
 * build without gstreamer-cuda. A context is a GstCudaContext. */
#pragma once

#include "setup.h"

gboolean msdag_gpu_is_built (void);
/* Whether there is a driver too. */
gboolean msdag_gpu_is_usable (void);

/* The pipeline's context for the element's device, or NULL. With `create`, one is made and shared
 * if there is none. */
GstObject *msdag_gpu_find_context (MsdagBin *self, gboolean create);
void msdag_gpu_set_context (MsdagBin *self, GstContext *context);
/* FALSE for any other query, and when the element knows no context. */
gboolean msdag_gpu_answer_context (MsdagBin *self, GstQuery *query);
void msdag_gpu_use_context (GstObject *context, MsdagDeviceOptions *options);

/* If `memory` is CUDA memory of `context`, which may be NULL, this gives the flags that map its
 * device pointer and the stream that may still be writing it. */
gboolean msdag_gpu_can_read (
    GstObject *context, GstMemory *memory, GstMapFlags *flags, gpointer *stream);

/* For upstream to configure and activate; NULL if there can be none. */
GstBufferPool *msdag_gpu_input_pool_new (GstObject *context, const MsdagFormat *format);
/* Active. */
GstBufferPool *msdag_gpu_output_pool_new (
    GstObject *context, const MsdagFormat *format, GError **error);
/* A frame for the engine to write. It never waits for downstream. */
GstBuffer *msdag_gpu_acquire (const MsdagProduct *product, MsdagDeviceFrame *frame, GError **error);
