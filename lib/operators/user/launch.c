/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles and launches the user's CUDA kernel. */
#include "base/resource.h"
#include "operators/user/user.h"

#include <math.h>

const MsdagScalarType msdag_scalar_types[] = {
  { "int", 4, MSDAG_SCALAR_SIGNED },
  { "unsigned", 4, MSDAG_SCALAR_UNSIGNED },
  { "unsigned int", 4, MSDAG_SCALAR_UNSIGNED },
  { "float", 4, MSDAG_SCALAR_REAL },
  { "double", 8, MSDAG_SCALAR_REAL },
  { "size_t", 8, MSDAG_SCALAR_UNSIGNED },
  { "bool", 1, MSDAG_SCALAR_BOOL },
  { "char", 1, MSDAG_SCALAR_SIGNED },
  { "unsigned char", 1, MSDAG_SCALAR_UNSIGNED },
  { "short", 2, MSDAG_SCALAR_SIGNED },
  { "unsigned short", 2, MSDAG_SCALAR_UNSIGNED },
  { "long", 8, MSDAG_SCALAR_SIGNED },
  { "unsigned long", 8, MSDAG_SCALAR_UNSIGNED },
  { "long long", 8, MSDAG_SCALAR_SIGNED },
  { "unsigned long long", 8, MSDAG_SCALAR_UNSIGNED },
  { "int8_t", 1, MSDAG_SCALAR_SIGNED },
  { "uint8_t", 1, MSDAG_SCALAR_UNSIGNED },
  { "int16_t", 2, MSDAG_SCALAR_SIGNED },
  { "uint16_t", 2, MSDAG_SCALAR_UNSIGNED },
  { "int32_t", 4, MSDAG_SCALAR_SIGNED },
  { "uint32_t", 4, MSDAG_SCALAR_UNSIGNED },
  { "int64_t", 8, MSDAG_SCALAR_SIGNED },
  { "uint64_t", 8, MSDAG_SCALAR_UNSIGNED },
  { NULL },
};

/* A parameter's bytes. CUDA's hosts are little-endian, so a narrow integer starts `bits`. */
typedef union {
  gpointer pointer;
  guint64 bits;
  float single;
  double real;
} Slot;

typedef struct {
  const MsdagCudaCall *call;
  MsdagModule *module;
  MsdagLaunch launch;
  Slot *slots;
} Prepared;

static void
append_assertion (
    GString *text, const MsdagCudaKernel *kernel, guint offset, char *condition, char *message)
{
  MsdagPlace place = { kernel->place.source, offset };

  msdag_append_line_mark (text, msdag_place_line (place), place.source->name);
  g_string_append_printf (text, "static_assert (%s, \"%s\");", condition, message);
  g_free (condition);
  g_free (message);
}

static void
append_parameter_check (GString *text, const MsdagCudaCall *call, guint i)
{
  const MsdagCudaKernel *kernel = call->kernel;
  const MsdagCudaParameter *own = &kernel->parameters[i];
  MsdagShape shape = call->arguments[i].shape;
  int channels = MAX (shape.z, 1) * (shape.n > 0 ? 1 : MAX (shape.c, 1));

  if (own->scalar != NULL) {
    append_assertion (text, kernel, own->offset,
        g_strdup_printf ("msdag::Kernel::At<%u>::is_number (%u, %d)", i, own->scalar->size,
            own->scalar->kind == MSDAG_SCALAR_REAL),
        g_strdup_printf (
            "parameter %u of %s is not the declared %s", i + 1, kernel->name, own->scalar->name));
    return;
  }
  append_assertion (text, kernel, own->offset,
      g_strdup_printf ("msdag::Kernel::At<%u>::is_array (%zu, %d)", i,
          msdag_type_size (own->element->type), own->element->name[0] == 'f'),
      g_strdup_printf ("parameter %u of %s is not a pointer to the declared %s", i + 1,
          kernel->name, own->element->name));
  append_assertion (text, kernel, own->offset,
      g_strdup_printf ("msdag::Kernel::At<%u>::takes_channels (%d)", i, channels),
      g_strdup_printf ("the vectors of parameter %u of %s do not fit the %d channels of %s; "
                       "rgba(in) has 4, and in has 3",
          i + 1, kernel->name, channels, own->name));
}

/* What NVRTC compiles: a prelude, the user's file, and checks of the declaration against it. */
static char *
make_source (const MsdagCudaCall *call)
{
  const MsdagCudaKernel *kernel = call->kernel;
  GString *text = g_string_new (msdag_resource_text ("operators/user/headers.cu"));

  g_string_append (text, msdag_resource_text ("operators/user/signature.cu"));
  msdag_append_line_mark (text, 1, kernel->path);
  g_string_append_printf (text, "%s\n", kernel->code);
  msdag_append_line_mark (text, 1, "halves.cu");
  g_string_append (text, msdag_resource_text ("operators/user/halves.cu"));
  msdag_append_line_mark (text, msdag_place_line (kernel->place), kernel->place.source->name);
  g_string_append_printf (
      text, "namespace msdag { typedef Signature<decltype (&::%s)> Kernel; }", kernel->name);
  append_assertion (text, kernel, kernel->place.offset,
      g_strdup_printf ("msdag::Kernel::n_parameters == %u", kernel->n_parameters),
      g_strdup_printf ("the declaration has %u parameters, but %s has another number",
          kernel->n_parameters, kernel->name));
  for (guint i = 0; i < kernel->n_parameters; i++)
    append_parameter_check (text, call, i);
  return g_string_free (text, FALSE);
}

static void
free_prepared (gpointer handle)
{
  Prepared *self = handle;

  msdag_module_free (self->module);
  g_free (self->launch.arguments);
  g_free (self->slots);
  g_free (self);
}

static gpointer
refuse_cpu (const MsdagCudaKernel *kernel, GError **error)
{
  msdag_place_fail (kernel->place, error, MSDAG_ERROR_UNAVAILABLE,
      "'%s' is a CUDA kernel, which the CPU back end cannot run; use a GPU ('msdag doctor' says "
      "what is missing), or write it as a portable 'kernel'",
      kernel->name);
  return NULL;
}

/* These limits depend on the GPU and the compiled code, so planning cannot check them. */
static gboolean
check_limits (const Prepared *self, GError **error)
{
  const MsdagCudaCall *call = self->call;
  const MsdagCudaKernel *kernel = call->kernel;
  MsdagFunctionLimits most = msdag_module_get_limits (self->module, self->launch.function);
  guint threads = call->block[0] * call->block[1] * call->block[2];

  if (threads > most.threads)
    msdag_place_fail (kernel->place, error, MSDAG_ERROR_LIMIT,
        "a block of '%s' has %u threads, and its registers or its __launch_bounds__ allow at most "
        "%u; give it a smaller block=",
        kernel->name, threads, most.threads);
  else if (call->shared_bytes > most.shared_bytes)
    msdag_place_fail (kernel->place, error, MSDAG_ERROR_LIMIT,
        "'%s' has shared=%u, and this GPU has at most %u bytes for each of its blocks",
        kernel->name, call->shared_bytes, most.shared_bytes);
  else
    return TRUE;
  return FALSE;
}

static gpointer
prepare (const MsdagStage *stage, const MsdagOpaqueSetup *setup, GError **error)
{
  MsdagDevice *device = setup->device;
  const MsdagCudaCall *call = stage->as.opaque.data;
  const MsdagCudaKernel *kernel = call->kernel;
  g_autofree char *text = make_source (call);
  g_autofree char *folder = g_path_get_dirname (kernel->path);
  Prepared *self;

  if (msdag_device_get_info (device)->backend != MSDAG_BACKEND_CUDA)
    return msdag_device_check_cuda (device, text, folder, error) ? refuse_cpu (kernel, error)
                                                                 : NULL;
  self = g_new0 (Prepared, 1);
  self->call = call;
  self->slots = g_new0 (Slot, kernel->n_parameters);
  self->launch = (MsdagLaunch){ .label = stage->name,
    .block = { call->block[0], call->block[1], call->block[2] },
    .shared_bytes = call->shared_bytes,
    .arguments = g_new (gpointer, kernel->n_parameters) };
  for (guint i = 0; i < kernel->n_parameters; i++)
    self->launch.arguments[i] = &self->slots[i];
  self->module = msdag_module_new (device, text, folder, error);
  if (self->module != NULL)
    self->launch.function = msdag_module_get_function (self->module, kernel->name, error);
  if (self->launch.function == NULL || !check_limits (self, error))
    g_clear_pointer (&self, free_prepared);
  return self;
}

/* As C converts, but integers saturate, and NaN is 0. */
static Slot
to_scalar (const MsdagScalarType *type, double value)
{
  gboolean is_signed = type->kind == MSDAG_SCALAR_SIGNED;
  double end = ldexp (1, (int) type->size * 8 - is_signed);

  if (type->kind == MSDAG_SCALAR_REAL)
    return type->size == 4 ? (Slot){ .single = (float) value } : (Slot){ .real = value };
  if (type->kind == MSDAG_SCALAR_BOOL)
    return (Slot){ .bits = value != 0 };
  value = isnan (value) ? 0 : CLAMP (value, is_signed ? -end : 0, nextafter (end, 0));
  return (Slot){ .bits = is_signed ? (guint64) (gint64) value : (guint64) value };
}

static gsize
item_bytes (const MsdagCudaCall *call, guint i)
{
  return msdag_shape_elements (call->arguments[i].shape) *
      msdag_type_size (call->kernel->parameters[i].element->type);
}

/* Of array i, in a launch that takes `items`. */
static gint64
measure (const MsdagCudaCall *call, MsdagParameterKind kind, guint i, gint64 items)
{
  MsdagShape shape = call->arguments[i].shape;
  gint64 count = msdag_shape_elements (shape) / MAX (shape.z, 1);

  if (kind == MSDAG_PARAMETER_PITCH)
    return (gint64) item_bytes (call, i) /
        MAX (shape.y > 0      ? shape.y
                : shape.n > 0 ? shape.c
                              : 1,
            1);
  count *= call->arguments[i].per_item ? items : 1;
  return kind == MSDAG_PARAMETER_COUNT ? count : count / MAX (shape.c, 1);
}

static Slot
fill_slot (
    const MsdagCudaCall *call, guint i, const MsdagOpaqueRun *run, gint64 first, gint64 items)
{
  const MsdagCudaParameter *own = &call->kernel->parameters[i];
  const MsdagCudaArgument *argument = &call->arguments[i];
  guint8 *array;

  if (own->kind == MSDAG_PARAMETER_NUMBER)
    return to_scalar (own->scalar, run->numbers[argument->read]);
  if (own->scalar != NULL)
    return to_scalar (own->scalar, (double) measure (call, own->kind, own->operand, items));
  array = argument->read < 0 ? run->out : run->arrays[argument->read];
  return (Slot){ .pointer = array + (argument->per_item ? first * item_bytes (call, i) : 0) };
}

/* A thread for each pixel of the image that is written, or else of the first one. With a flat
 * block, or no image, a thread for each element of the largest array. */
void
msdag_cuda_call_get_grid (const MsdagCudaCall *call, gint64 items, guint *grid)
{
  gint64 extent[3] = { 1, 1, 1 };
  const MsdagShape *image = NULL;

  for (guint i = 0; i < call->kernel->n_parameters; i++) {
    const MsdagCudaArgument *argument = &call->arguments[i];

    if (call->kernel->parameters[i].element == NULL || !argument->per_item)
      continue;
    extent[0] = MAX (extent[0], measure (call, MSDAG_PARAMETER_COUNT, i, items));
    if (argument->shape.y > 0 && argument->shape.x > 0 && (image == NULL || argument->read < 0))
      image = &argument->shape;
  }
  if (image != NULL && call->block[1] > 1) {
    extent[0] = image->x;
    extent[1] = image->y;
  }
  for (int i = 0; i < 3; i++)
    grid[i] =
        call->grid[0] ? call->grid[i] : (guint) msdag_scale_ceil (extent[i], 1, call->block[i]);
}

static gboolean
run_batch (gpointer handle, const MsdagOpaqueRun *run, GError **error)
{
  Prepared *self = handle;
  const MsdagCudaCall *call = self->call;
  const MsdagCudaKernel *kernel = call->kernel;
  gint64 items = call->in_runs ? run->count : 1;

  /* For kernels that add to their output, or leave its border out. */
  for (guint i = 0; i < kernel->n_parameters; i++)
    if (kernel->parameters[i].kind == MSDAG_PARAMETER_WRITE &&
        !msdag_stream_zero (run->stream, run->out, run->count * item_bytes (call, i), error))
      return FALSE;
  msdag_cuda_call_get_grid (call, items, self->launch.grid);
  for (gint64 first = 0; first < run->count; first += items) {
    for (guint i = 0; i < kernel->n_parameters; i++)
      self->slots[i] = fill_slot (call, i, run, first, items);
    if (!msdag_stream_launch (run->stream, &self->launch, error))
      return FALSE;
  }
  return TRUE;
}

const MsdagOpaque msdag_cuda_call_opaque = { prepare, run_batch, free_prepared };
