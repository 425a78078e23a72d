/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records the work that another library queues on a stream, as a CUDA graph. */
#include "cuda/driver.h"
#include "cuda/tools.h"

#define ACTION "Recording a CUDA graph"

struct MsdagRecording {
  MsdagStream *stream;
  CUgraphExec graph;
  GPtrArray *constants; /* device memory */
};

gpointer
msdag_cuda_get_stream (MsdagStream *stream)
{
  return ((MsdagCudaStream *) stream->handle)->stream;
}

/* NULL for an address on the device. The driver does not know memory that is not pinned. */
static const guint8 *
find_on_host (CUmemorytype type, const void *host, CUdeviceptr address)
{
  unsigned int actual = 0;

  if (type != CU_MEMORYTYPE_UNIFIED)
    return type == CU_MEMORYTYPE_HOST ? host : NULL;
  msdag_cu.cuPointerGetAttribute (&actual, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  return actual == CU_MEMORYTYPE_DEVICE ? NULL : GSIZE_TO_POINTER (address);
}

static gboolean
refuse (GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_DEVICE, ACTION " failed: the work needs the host.");
  return FALSE;
}

/* Libraries upload small tables of sizes and addresses before a kernel. Each of those copies would
 * queue for the bus behind whole frames, so the table is moved to the device. */
static gboolean
keep_off_the_bus (MsdagRecording *self, CUgraphNode node, GError **error)
{
  CUDA_MEMCPY3D copy = { 0 };

  if (!msdag_driver_check (msdag_cu.cuGraphMemcpyNodeGetParams (node, &copy), ACTION, error))
    return FALSE;
  if (find_on_host (copy.dstMemoryType, copy.dstHost, copy.dstDevice) != NULL)
    return refuse (error);

  const guint8 *from = find_on_host (copy.srcMemoryType, copy.srcHost, copy.srcDevice);
  if (from == NULL)
    return TRUE;
  if (copy.Height > 1 || copy.Depth > 1 || copy.srcY > 0 || copy.srcZ > 0)
    return refuse (error);

  guint8 *constant = msdag_device_alloc (self->stream->device, copy.WidthInBytes, error);
  if (constant == NULL)
    return FALSE;
  g_ptr_array_add (self->constants, constant);

  const MsdagCopy upload = { constant, from + copy.srcXInBytes, copy.WidthInBytes, 1 };
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = (CUdeviceptr) constant;
  copy.srcHost = NULL;
  copy.srcXInBytes = 0;
  if (!msdag_stream_copy (self->stream, MSDAG_COPY_UP, &upload, error) ||
      !msdag_stream_finish (self->stream, error))
    return FALSE;
  /* If the driver refuses the change, the node still works as it was recorded. */
  msdag_cu.cuGraphMemcpyNodeSetParams (node, &copy);
  return TRUE;
}

static gboolean
review_nodes (MsdagRecording *self, CUgraph graph, GError **error)
{
  size_t count = 0;

  if (!msdag_driver_check (msdag_cu.cuGraphGetNodes (graph, NULL, &count), ACTION, error))
    return FALSE;

  g_autofree CUgraphNode *nodes = g_new0 (CUgraphNode, count);
  gboolean ok = count == 0 ||
      msdag_driver_check (msdag_cu.cuGraphGetNodes (graph, nodes, &count), ACTION, error);
  for (size_t i = 0; ok && i < count; i++) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;

    ok = msdag_driver_check (msdag_cu.cuGraphNodeGetType (nodes[i], &type), ACTION, error) &&
        (type != CU_GRAPH_NODE_TYPE_HOST || refuse (error)) &&
        (type != CU_GRAPH_NODE_TYPE_MEMCPY || keep_off_the_bus (self, nodes[i], error));
  }
  return ok;
}

/* The relaxed mode leaves other threads free to allocate and to wait. */
static CUgraph
capture (CUstream stream, MsdagQueueFunction queue, gpointer data, GError **error)
{
  CUgraph graph = NULL;

  if (!msdag_driver_check (
          msdag_cu.cuStreamBeginCapture (stream, CU_STREAM_CAPTURE_MODE_RELAXED), ACTION, error))
    return NULL;

  const gboolean queued = queue (data, error);
  const CUresult result = msdag_cu.cuStreamEndCapture (stream, &graph);
  if (queued && msdag_driver_check (result, ACTION, error))
    return graph;
  if (graph != NULL)
    msdag_cu.cuGraphDestroy (graph);
  return NULL;
}

MsdagRecording *
msdag_recording_new (MsdagStream *stream, MsdagQueueFunction queue, gpointer data, GError **error)
{
  MsdagRecording *self = g_new (MsdagRecording, 1);
  CUgraph graph = capture (msdag_cuda_get_stream (stream), queue, data, error);

  *self = (MsdagRecording){ stream, NULL, g_ptr_array_new () };
  /* The first launch is slow, so it happens here. */
  const gboolean ok = graph != NULL && review_nodes (self, graph, error) &&
      msdag_driver_check (
          msdag_cu.cuGraphInstantiateWithFlags (&self->graph, graph, 0), ACTION, error) &&
      msdag_recording_play (self, error) && msdag_stream_finish (stream, error);
  if (graph != NULL)
    msdag_cu.cuGraphDestroy (graph);
  if (!ok)
    g_clear_pointer (&self, msdag_recording_free);
  return self;
}

void
msdag_recording_free (MsdagRecording *recording)
{
  g_clear_pointer (&recording->graph, msdag_cuda_graph_free);
  for (guint i = 0; i < recording->constants->len; i++)
    msdag_device_free (recording->stream->device, g_ptr_array_index (recording->constants, i));
  g_ptr_array_unref (recording->constants);
  g_free (recording);
}

gboolean
msdag_recording_play (MsdagRecording *recording, GError **error)
{
  return msdag_cuda_launch_graph (recording->stream->handle, recording->graph, error);
}
