/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers a call of the user's CUDA kernel to an opaque stage, with conversions around it. */
#include "operators/site.h"
#include "operators/user/user.h"
#include "picture/describe.h"
#include "picture/fields.h"

#include <math.h>

#define COPY "return in0 ();"
#define MAX_THREADS 1024
#define MAX_SHARED_BYTES (1 << 20)

/* Along x, y and z, on every GPU that CUDA 12 supports. */
static const guint largest_grid[3] = { G_MAXINT, 65535, 65535 };
static const guint largest_block[3] = { MAX_THREADS, MAX_THREADS, 64 };

const MsdagElementType msdag_element_types[] = {
  { "u8", MSDAG_TYPE_U8, "return to_level (in0 () * 255, 0, 255);",
      "return from_level (in0 (), 255);" },
  { "s8", MSDAG_TYPE_S8, "return to_level (in0 () * 128, -128, 127);", "return in0 () / 128.0f;" },
  { "u16", MSDAG_TYPE_U16, "return to_level (in0 () * 65535, 0, 65535);",
      "return from_level (in0 (), 65535);" },
  { "s16", MSDAG_TYPE_S16, "return to_level (in0 () * 32768, -32768, 32767);",
      "return in0 () / 32768.0f;" },
  { "u32", MSDAG_TYPE_U32, "return to_wide_level (in0 (), 0, 4294967295.0);", COPY },
  { "s32", MSDAG_TYPE_S32, "return to_wide_level (in0 (), -2147483648.0, 2147483647.0);", COPY },
  { "f32", MSDAG_TYPE_F32, COPY, COPY },
  { "f64", MSDAG_TYPE_F64, COPY, COPY },
  { NULL },
};

static const MsdagValue *
lower_shape (MsdagCall *call)
{
  MsdagStage *like = msdag_call_value (call, "like") ? msdag_call_stage (call, "like") : NULL;
  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "shape", like);

  stage->code.text = "return 0;";
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++) {
    const char name[] = { MSDAG_AXIS_NAMES[axis], '\0' };
    if (msdag_call_value (call, name) != NULL)
      stage->shape.size[axis] = msdag_call_int (call, name, 1, (int) MSDAG_MAX_ITEM_ELEMENTS);
  }
  if (stage->shape.y > 0 && stage->shape.x > 0)
    stage->shape.c = MAX (stage->shape.c, 1);
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_shape_operator = { "shape", .lower = lower_shape };

typedef struct {
  MsdagCall *call;
  MsdagCudaCall *data;
  MsdagStage *given[MSDAG_MAX_FORMALS]; /* for each parameter */
  MsdagStage *model;                    /* the first stream */
  MsdagStage *opaque;
  MsdagStage *result;
} Lowering;

static gboolean
is_passed_array (const MsdagCudaParameter *parameter)
{
  return parameter->kind == MSDAG_PARAMETER_READ || parameter->kind == MSDAG_PARAMETER_UPDATE;
}

static void
check_operand (Lowering *self, guint i)
{
  const MsdagCudaParameter *parameters = self->data->kernel->parameters, *own = &parameters[i];
  MsdagCall *call = self->call;
  MsdagStage *stage = self->given[i];

  if (own->kind == MSDAG_PARAMETER_NUMBER && !msdag_stage_is_uniform (stage))
    msdag_call_fail_nth (call, MSDAG_ERROR_GRAPH, own->operand,
        "'%s' takes a number or a param here, but this is %s; declare a 'read' array for it",
        call->op->name, msdag_value_describe (call->ir, msdag_call_nth (call, own->operand)));
  if (own->kind == MSDAG_PARAMETER_UPDATE)
    msdag_call_stream (call, own->name);
  for (guint j = 0; j < i; j++)
    if (own->kind == MSDAG_PARAMETER_UPDATE && parameters[j].kind == own->kind &&
        self->given[j] == stage)
      msdag_call_fail (call, own->name, "one call cannot update the same value twice");
  if (is_passed_array (own) && msdag_stage_has_time (stage)) {
    self->model = self->model ? self->model : stage;
    msdag_call_check_rates (call, self->model, stage);
  }
}

static gboolean
fetch_operands (Lowering *self)
{
  const MsdagCudaKernel *kernel = self->data->kernel;

  for (guint i = 0; i < kernel->n_parameters; i++) {
    if (kernel->parameters[i].kind > MSDAG_PARAMETER_NUMBER)
      continue;
    self->given[i] = msdag_call_nth_stage (self->call, kernel->parameters[i].operand);
    if (self->given[i] == NULL)
      return FALSE;
    check_operand (self, i);
  }
  if (self->model == NULL)
    msdag_call_fail (self->call, NULL, "'%s' needs a stream that comes from 'in' among its arrays",
        kernel->name);
  return self->model != NULL && self->call->error == NULL;
}

static void
read_extent (MsdagCall *call, const char *option, guint *extent, const guint *most)
{
  const MsdagList *list =
      msdag_call_value (call, option) ? msdag_call_list (call, option, 1) : NULL;

  for (int i = 0; list != NULL && i < MAX (list->size[0], 3); i++) {
    double length = i < list->size[0] ? list->numbers[i] : 1;

    if (i == 3 || !(length >= 1) || length != floor (length)) {
      msdag_call_fail (call, option,
          "%s takes one to three whole numbers from 1 up; round a quotient up with ceil", option);
      return;
    }
    if (length > most[i]) {
      msdag_call_fail (call, option, "%s is %.0f along %c, and CUDA allows at most %u", option,
          length, "xyz"[i], most[i]);
      return;
    }
    extent[i] = (guint) length;
  }
}

static gboolean
read_options (Lowering *self)
{
  MsdagCall *call = self->call;
  MsdagCudaCall *data = self->data;
  MsdagShape shape = self->model->shape;
  gboolean is_image = shape.y > 0 && shape.x > 0;

  data->in_runs = msdag_ir_lead (call->ir)->media != MSDAG_MEDIA_VIDEO && shape.y == 0 &&
      shape.x == 0 && shape.n == 0;
  data->block[0] = is_image ? 16 : 256;
  data->block[1] = is_image ? 16 : 1;
  data->block[2] = 1;
  read_extent (call, MSDAG_OPTION_GRID, data->grid, largest_grid);
  read_extent (call, MSDAG_OPTION_BLOCK, data->block, largest_block);
  if (data->block[0] * data->block[1] * data->block[2] > MAX_THREADS)
    msdag_call_fail (call, MSDAG_OPTION_BLOCK, "a block has at most %d threads", MAX_THREADS);
  if (msdag_call_value (call, MSDAG_OPTION_SHARED) != NULL)
    data->shared_bytes = msdag_call_int (call, MSDAG_OPTION_SHARED, 0, MAX_SHARED_BYTES);
  return call->error == NULL;
}

/* An input's value must stay what its planes hold, and a scan reads its own past. */
static gboolean
can_overwrite (const MsdagStage *stage)
{
  return stage->about.input == NULL &&
      (stage->kind == MSDAG_STAGE_MAP || stage->kind == MSDAG_STAGE_GROUP ||
          stage->kind == MSDAG_STAGE_FILTER || stage->kind == MSDAG_STAGE_OPAQUE ||
          stage->kind == MSDAG_STAGE_UPDATED);
}

/* The array that the kernel gets for a value. */
static MsdagStage *
to_array (Lowering *self, const MsdagCudaParameter *parameter, MsdagStage *source)
{
  gboolean has_time = msdag_stage_has_time (source);
  MsdagStage *array;

  if (source->type == parameter->element->type &&
      (parameter->kind == MSDAG_PARAMETER_UPDATE ? can_overwrite (source)
                                                 : has_time || source->kind == MSDAG_STAGE_TABLE))
    return source;
  array =
      msdag_stage_new (source->ir, MSDAG_STAGE_MAP, "to_array", has_time ? source : self->model);
  array->shape = source->shape;
  array->type = parameter->element->type;
  array->code.text = parameter->element->store;
  msdag_stage_read (array, source);
  return array;
}

static MsdagStage *
from_array (const MsdagCudaParameter *parameter, MsdagStage *array)
{
  return array->type == MSDAG_TYPE_F32
      ? array
      : msdag_stage_map (array, "from_array", parameter->element->load);
}

static void
shape_result (MsdagStage *opaque, const MsdagCudaParameter *parameter, const MsdagStage *shape)
{
  if (shape->shape.y != opaque->shape.y || shape->shape.x != opaque->shape.x)
    msdag_describe_warp (opaque);
  opaque->shape = shape->shape;
  opaque->type = parameter->element->type;
  opaque->as.opaque.no_array = FALSE;
}

static void
pass_operand (Lowering *self, guint i)
{
  const MsdagCudaParameter *parameter = &self->data->kernel->parameters[i];
  MsdagCudaArgument *argument = &self->data->arguments[i];
  MsdagStage *stage = self->given[i];

  *argument = (MsdagCudaArgument){ -1, stage->shape, TRUE };
  if (parameter->kind == MSDAG_PARAMETER_WRITE) {
    shape_result (self->opaque, parameter, stage);
    return;
  }
  if (parameter->kind == MSDAG_PARAMETER_STATE) {
    stage = msdag_stage_new (stage->ir, MSDAG_STAGE_STATE, "state", NULL);
    stage->shape = argument->shape;
    stage->type = parameter->element->type;
  } else if (is_passed_array (parameter)) {
    /* Nothing says which rows the kernel reads. */
    stage = to_array (self, parameter, msdag_picture_deinterlace (stage));
  }
  argument->read = (int) self->opaque->n_reads;
  argument->per_item = msdag_stage_has_time (self->given[i]) && msdag_stage_has_time (stage);
  msdag_stage_read (self->opaque, stage)->writes =
      parameter->kind == MSDAG_PARAMETER_UPDATE || parameter->kind == MSDAG_PARAMETER_STATE;
}

/* The call's result is what it writes, or else the first array that it updates. */
static void
take_result (Lowering *self, guint i)
{
  const MsdagCudaParameter *parameter = &self->data->kernel->parameters[i];

  if (parameter->kind == MSDAG_PARAMETER_WRITE) {
    self->result = from_array (parameter, self->opaque);
  } else if (parameter->kind == MSDAG_PARAMETER_UPDATE) {
    MsdagStage *array = self->opaque->reads[self->data->arguments[i].read]->source;
    MsdagStage *updated = msdag_stage_new (array->ir, MSDAG_STAGE_UPDATED, "updated", array);

    updated->type = array->type;
    msdag_stage_read (updated, self->opaque);
    msdag_stage_read (updated, array);
    updated->about = array->about;

    MsdagStage *successor = from_array (parameter, updated);
    g_hash_table_insert (self->call->site->successors, self->given[i], successor);
    self->result = self->result ? self->result : successor;
  }
}

/* Only rows can be too many: no array has as many elements as a grid can have blocks along x. */
static gboolean
check_default_grid (Lowering *self)
{
  guint grid[3];

  msdag_cuda_call_get_grid (self->data, 1, grid);
  if (grid[1] > largest_grid[1])
    msdag_call_fail (self->call, NULL,
        "a thread for each pixel takes %u blocks along y, and CUDA allows at most %u; give '%s' a "
        "taller block, or a grid",
        grid[1], largest_grid[1], self->data->kernel->name);
  return self->call->error == NULL;
}

const MsdagValue *
msdag_cuda_kernel_lower (MsdagCall *call)
{
  const MsdagCudaKernel *kernel = call->op->data;
  Lowering self = { call, msdag_ir_alloc0 (call->ir, sizeof (MsdagCudaCall)) };

  self.data->kernel = kernel;
  self.data->arguments =
      msdag_ir_alloc0 (call->ir, kernel->n_parameters * sizeof (MsdagCudaArgument));
  if (!fetch_operands (&self) || !read_options (&self))
    return NULL;

  self.opaque = msdag_stage_new (call->ir, MSDAG_STAGE_OPAQUE, "cuda", self.model);
  self.opaque->name = self.opaque->name ? self.opaque->name : kernel->name;
  self.opaque->as.opaque.calls = &msdag_cuda_call_opaque;
  self.opaque->as.opaque.data = self.data;
  self.opaque->as.opaque.no_array = TRUE;
  self.opaque->about.picture = msdag_picture_deinterlace (self.model)->about.picture;
  for (guint i = 0; i < kernel->n_parameters; i++)
    if (self.given[i] != NULL)
      pass_operand (&self, i);
  if (!check_default_grid (&self))
    return NULL;
  for (guint i = 0; i < kernel->n_parameters; i++)
    if (self.given[i] != NULL)
      take_result (&self, i);
  return msdag_value_stage (self.result);
}
