/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gpu.h in a build without gstreamer-cuda: there is never a context, and so no CUDA memory. */
#include "memory/gpu.h"

gboolean
msdag_gpu_is_built (void)
{
  return FALSE;
}

gboolean
msdag_gpu_is_usable (void)
{
  return FALSE;
}

GstObject *
msdag_gpu_find_context (MsdagPipelineContext *self, gboolean create)
{
  return NULL;
}

void
msdag_gpu_set_context (MsdagPipelineContext *self, GstContext *context)
{
}

gboolean
msdag_gpu_answer_context (MsdagPipelineContext *self, GstQuery *query)
{
  return FALSE;
}

void
msdag_gpu_use_context (GstObject *context, MsdagDeviceOptions *options)
{
  g_return_if_reached ();
}

gboolean
msdag_gpu_can_read (GstObject *context, GstMemory *memory, GstMapFlags *flags, gpointer *stream)
{
  return FALSE;
}

GstBufferPool *
msdag_gpu_input_pool_new (GstObject *context, const MsdagFormat *format)
{
  g_return_val_if_reached (NULL);
}

GstBufferPool *
msdag_gpu_output_pool_new (GstObject *context, const MsdagFormat *format, GError **error)
{
  g_return_val_if_reached (NULL);
}

GstBuffer *
msdag_gpu_acquire (
    GstBufferPool *pool, const MsdagFormat *format, MsdagDeviceFrame *frame, GError **error)
{
  g_return_val_if_reached (NULL);
}
