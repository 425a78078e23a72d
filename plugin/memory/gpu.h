/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA memory on the pads, and the pipeline's CUDA context. gpu-absent.c stands in for gpu.c in a
 * build without gstreamer-cuda. A context is a GstCudaContext. */
#pragma once

#include "common/settings.h"
#include "media/format.h"
#include "runtime/engine.h"

/* The CUDA context that an element shares with the rest of its pipeline. */
typedef struct {
  GstElement *element;
  MsdagSettingsStore *settings;
  GstObject *context; /* NULL until one is known; under the element's object lock */
} MsdagPipelineContext;

gboolean msdag_gpu_is_built (void);
/* Whether it is built and a driver is installed. */
gboolean msdag_gpu_is_usable (void);

/* The pipeline's context for the element's device, or NULL. With `create`, one is made and shared
 * if there is none. */
GstObject *msdag_gpu_find_context (MsdagPipelineContext *self, gboolean create);
void msdag_gpu_set_context (MsdagPipelineContext *self, GstContext *context);
/* FALSE for any other query, and when the element knows no context. */
gboolean msdag_gpu_answer_context (MsdagPipelineContext *self, GstQuery *query);
void msdag_gpu_use_context (GstObject *context, MsdagDeviceOptions *options);

/* If `memory` is CUDA memory of `context`, which may be NULL, this gives the flags that map its
 * device pointer and the stream that may still be writing it. */
gboolean msdag_gpu_can_read (
    GstObject *context, GstMemory *memory, GstMapFlags *flags, gpointer *stream);

/* For upstream to configure and activate; NULL unless GStreamer's frames fit their memory. */
GstBufferPool *msdag_gpu_input_pool_new (GstObject *context, const MsdagFormat *format);
/* An active pool whose buffers can hold a frame of `format`. */
GstBufferPool *msdag_gpu_output_pool_new (
    GstObject *context, const MsdagFormat *format, GError **error);
/* A frame from an output pool, checked against its memory, for the engine to write. It never waits
 * for downstream. */
GstBuffer *msdag_gpu_acquire (
    GstBufferPool *pool, const MsdagFormat *format, MsdagDeviceFrame *frame, GError **error);
