/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens and runs ONNX Runtime's sessions. */
#include "models/session.h"

#include "models/provider.h"

#include <pthread.h>

#define TRY(call) msdag_onnx_check (msdag_ort.call, error)
#define CUDA_SETTINGS "MSDAG_ONNX_CUDA_OPTIONS"

struct MsdagSession {
  OrtSession *handle;
  OrtMemoryInfo *memory;
  OrtRunOptions *waiting, *queueing;
};

static gboolean
configure_cuda (OrtCUDAProviderOptionsV2 *cuda, const MsdagSessionOptions *options, GError **error)
{
  const char *more = g_getenv (CUDA_SETTINGS);
  /* TF32 keeps three digits, and so would make a result depend on the size of its batch. */
  g_autofree char *text = g_strdup_printf ("use_tf32=0 %s device_id=%d enable_cuda_graph=%d",
      more != NULL ? more : "", options->cuda_device, options->for_recording);
  g_auto (GStrv) keys = g_strsplit_set (text, " ,", -1);
  g_autofree const char **values = g_new0 (const char *, g_strv_length (keys));
  g_autofree const char **names = g_new0 (const char *, g_strv_length (keys));
  size_t count = 0;

  for (char **key = keys; *key != NULL; key++) {
    char *equals = strchr (*key, '=');

    if (**key == '\0')
      continue;
    if (equals == NULL || equals == *key || equals[1] == '\0') {
      g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
          CUDA_SETTINGS " has '%s' where NAME=VALUE should be.", *key);
      return FALSE;
    }
    *equals = '\0';
    names[count] = *key;
    values[count++] = equals + 1;
  }
  return TRY (UpdateCUDAProviderOptions (cuda, names, values, count)) &&
      (options->cuda_stream == NULL ||
          TRY (UpdateCUDAProviderOptionsWithValue (
              cuda, "user_compute_stream", options->cuda_stream)));
}

static gboolean
add_cuda (OrtSessionOptions *settings, const MsdagSessionOptions *options, GError **error)
{
  OrtCUDAProviderOptionsV2 *cuda = NULL;

  if (!msdag_onnx_check (msdag_ort.CreateCUDAProviderOptions (&cuda), NULL)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "The ONNX Runtime in %s has no CUDA provider. Use the PyPI package "
        "'onnxruntime-gpu[cuda,cudnn]' in its place, or use backend=cpu.",
        msdag_ort.path);
    return FALSE;
  }
  const gboolean ok = configure_cuda (cuda, options, error) &&
      TRY (SessionOptionsAppendExecutionProvider_CUDA_V2 (settings, cuda));
  msdag_ort.ReleaseCUDAProviderOptions (cuda);
  return ok;
}

static GError *cuda_error;

static void
try_cuda (void)
{
  OrtSessionOptions *settings = NULL;

  if (msdag_provider_prepare (&cuda_error) &&
      msdag_onnx_check (msdag_ort.CreateSessionOptions (&settings), &cuda_error))
    add_cuda (settings, &(MsdagSessionOptions){ 0 }, &cuda_error);
  g_clear_pointer (&settings, msdag_ort.ReleaseSessionOptions);
}

gboolean
msdag_session_check_cuda (GError **error)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, try_cuda);
  if (cuda_error == NULL)
    return TRUE;
  if (cuda_error->code == MSDAG_ERROR_UNAVAILABLE)
    g_propagate_error (error, g_error_copy (cuda_error));
  else
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "ONNX Runtime's CUDA provider did not start: %s It needs the NVIDIA driver, and cuDNN, "
        "cuBLAS and the CUDA runtime of its own CUDA version in LD_LIBRARY_PATH. backend=cpu needs "
        "none of them.",
        cuda_error->message);
  return FALSE;
}

/* Some models give one name, such as "?", to lengths that differ. */
static gboolean
names_one_length (const MsdagSessionOptions *options, int axis)
{
  for (int i = 0; i < options->declared->rank; i++)
    if (options->declared->symbols[i] == options->declared->symbols[axis] &&
        options->actual->lengths[i] != options->actual->lengths[axis])
      return FALSE;
  return options->declared->symbols[axis] != NULL;
}

static gboolean
configure (OrtSessionOptions *settings, const MsdagSessionOptions *options, GError **error)
{
  for (int i = 0; options->declared != NULL && i < options->declared->rank; i++)
    if (names_one_length (options, i) &&
        !TRY (AddFreeDimensionOverrideByName (
            settings, options->declared->symbols[i], options->actual->lengths[i])))
      return FALSE;
  /* Threads that spin between runs would take the cores from the rest of the graph. */
  return TRY (SetSessionGraphOptimizationLevel (settings, options->optimization)) &&
      TRY (SetIntraOpNumThreads (settings, (int) MAX (options->threads, 1))) &&
      TRY (AddSessionConfigEntry (settings, "session.intra_op.allow_spinning", "0")) &&
      (options->cuda_stream == NULL || add_cuda (settings, options, error));
}

/* The graph id -1 keeps the runtime from recording a graph itself. It would do so in a mode that
 * makes other threads' CUDA calls fail, and only the same thread could launch the result. */
static gboolean
make_run_options (OrtRunOptions **made, gboolean waits, GError **error)
{
  return TRY (CreateRunOptions (made)) && TRY (AddRunConfigEntry (*made, "gpu_graph_id", "-1")) &&
      TRY (AddRunConfigEntry (*made, "disable_synchronize_execution_providers", waits ? "0" : "1"));
}

MsdagSession *
msdag_session_new (const char *path, const MsdagSessionOptions *options, GError **error)
{
  g_autoptr (MsdagSession) session = g_new0 (MsdagSession, 1);
  OrtSessionOptions *settings = NULL;

  const gboolean ok = TRY (CreateSessionOptions (&settings)) &&
      configure (settings, options, error) &&
      TRY (CreateSession (msdag_ort.env, path, settings, &session->handle)) &&
      TRY (CreateMemoryInfo (options->cuda_stream != NULL ? "Cuda" : "Cpu",
          MSDAG_ORT_DEVICE_ALLOCATOR, options->cuda_device, MSDAG_ORT_DEFAULT_MEMORY,
          &session->memory)) &&
      make_run_options (&session->waiting, TRUE, error) &&
      make_run_options (&session->queueing, FALSE, error);
  g_clear_pointer (&settings, msdag_ort.ReleaseSessionOptions);
  return ok ? g_steal_pointer (&session) : NULL;
}

void
msdag_session_free (MsdagSession *session)
{
  g_clear_pointer (&session->waiting, msdag_ort.ReleaseRunOptions);
  g_clear_pointer (&session->queueing, msdag_ort.ReleaseRunOptions);
  g_clear_pointer (&session->memory, msdag_ort.ReleaseMemoryInfo);
  g_clear_pointer (&session->handle, msdag_ort.ReleaseSession);
  g_free (session);
}

OrtAllocator *
msdag_session_hold_pinned_pool (MsdagSession *session, int cuda_device)
{
  OrtMemoryInfo *pinned = NULL;
  OrtAllocator *pool = NULL;

  if (msdag_onnx_check (msdag_ort.CreateMemoryInfo ("CudaPinned", MSDAG_ORT_DEVICE_ALLOCATOR,
                            cuda_device, MSDAG_ORT_CPU_OUTPUT_MEMORY, &pinned),
          NULL))
    msdag_onnx_check (msdag_ort.CreateAllocator (session->handle, pinned, &pool), NULL);
  g_clear_pointer (&pinned, msdag_ort.ReleaseMemoryInfo);
  return pool;
}

static gboolean
describe (OrtSession *handle, gboolean is_output, size_t i, MsdagTensor *tensor, GError **error)
{
  OrtAllocator *allocator = NULL;
  OrtTypeInfo *info = NULL;
  char *name = NULL;

  if (!TRY (GetAllocatorWithDefaultOptions (&allocator)) ||
      !(is_output ? TRY (SessionGetOutputName (handle, i, allocator, &name))
                  : TRY (SessionGetInputName (handle, i, allocator, &name))))
    return FALSE;
  tensor->name = g_intern_string (name);
  return TRY (AllocatorFree (allocator, name)) &&
      (is_output ? TRY (SessionGetOutputTypeInfo (handle, i, &info))
                 : TRY (SessionGetInputTypeInfo (handle, i, &info))) &&
      msdag_tensor_read (tensor, info, error);
}

GArray *
msdag_session_list (MsdagSession *session, gboolean outputs, GError **error)
{
  g_autoptr (GArray) tensors = g_array_new (FALSE, TRUE, sizeof (MsdagTensor));
  size_t count = 0;

  if (!(outputs ? TRY (SessionGetOutputCount (session->handle, &count))
                : TRY (SessionGetInputCount (session->handle, &count))))
    return NULL;
  g_array_set_size (tensors, count);
  for (size_t i = 0; i < count; i++)
    if (!describe (session->handle, outputs, i, &g_array_index (tensors, MsdagTensor, i), error))
      return NULL;
  return g_steal_pointer (&tensors);
}

static gboolean
wrap (MsdagSession *session, const MsdagArgument *argument, OrtValue **value, GError **error)
{
  const MsdagTensor *tensor = &argument->tensor;

  return argument->data == NULL ||
      TRY (CreateTensorWithDataAsOrtValue (session->memory, argument->data,
          msdag_tensor_count_bytes (tensor), tensor->lengths, tensor->rank, tensor->type, value));
}

static gboolean
read_shape (const OrtValue *value, MsdagTensor *tensor, GError **error)
{
  OrtTypeInfo *info = NULL;

  return TRY (GetTypeInfo (value, &info)) && (!info || msdag_tensor_read (tensor, info, error));
}

gboolean
msdag_session_run (MsdagSession *session, const MsdagArgument *input, MsdagArgument *outputs,
    guint n_outputs, gboolean waits, GError **error)
{
  /* The input's value follows those of the outputs. */
  g_autofree OrtValue **values = g_new0 (OrtValue *, n_outputs + 1);
  g_autofree const char **names = g_new0 (const char *, n_outputs);
  gboolean ok = wrap (session, input, &values[n_outputs], error);

  for (guint i = 0; ok && i < n_outputs; i++) {
    names[i] = outputs[i].tensor.name;
    ok = wrap (session, &outputs[i], &values[i], error);
  }
  ok = ok &&
      TRY (Run (session->handle, waits ? session->waiting : session->queueing, &input->tensor.name,
          (const OrtValue *const *) &values[n_outputs], 1, names, n_outputs, values));
  for (guint i = 0; ok && i < n_outputs; i++)
    ok = outputs[i].data != NULL || read_shape (values[i], &outputs[i].tensor, error);
  for (guint i = 0; i <= n_outputs; i++)
    g_clear_pointer (&values[i], msdag_ort.ReleaseValue);
  return ok;
}
