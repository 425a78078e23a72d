/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the shapes of a model's outputs: from its file, else from the runtime's inference of
 * shapes, else by running it on the CPU. */
#include "models/fitting.h"

#define ALIGNMENT 8
#define MOST_RESULT_BYTES 0x1p31
/* More than a 4K picture. A graph is also expanded for 8K, only to answer queries. */
#define MOST_TRIAL_ELEMENTS 0x1p25

static gboolean
is_unknown (const MsdagFittedOutput *output)
{
  return output->problem == NULL &&
      (output->tensor.rank == 0 || msdag_tensor_count_elements (&output->tensor) < 0);
}

static gboolean
has_unknown (const MsdagFitting *self)
{
  for (guint i = 0; i < self->n_outputs; i++)
    if (is_unknown (&self->outputs[i]))
      return TRUE;
  return FALSE;
}

/* Only the batch's name is trusted. Exporters also call an output's rows "height" where there are
 * more of them than in the input. */
static void
take_declared (MsdagFitting *self, const GArray *declared)
{
  const char *batch = self->has_batch ? self->model->input.symbols[0] : NULL;

  for (guint i = 0; i < self->n_outputs; i++) {
    MsdagFittedOutput *output = &self->outputs[i];

    output->tensor = g_array_index (declared, MsdagTensor, i);
    if (output->tensor.type == MSDAG_ONNX_OTHER)
      output->problem = "is not a tensor of numbers";
    else if (batch != NULL && output->tensor.symbols[0] == batch)
      output->tensor.lengths[0] = self->input.lengths[0];
  }
}

static gboolean
run_trial (const MsdagFitting *self, MsdagSession *session, gboolean with_noise, GArray *outputs,
    GError **error)
{
  const gsize size = msdag_tensor_count_bytes (&self->input);
  g_autofree guint8 *data = g_malloc0 (size);

  if (with_noise)
    msdag_tensor_fill_with_noise (self->input.type, data, size, FALSE);
  for (guint i = 0; i < self->n_outputs; i++)
    if (self->outputs[i].problem == NULL)
      g_array_append_val (outputs, ((MsdagArgument){ self->outputs[i].tensor }));
  return msdag_session_run (session, &(MsdagArgument){ self->input, data },
      (MsdagArgument *) outputs->data, outputs->len, TRUE, error);
}

static gboolean
take_from_trials (MsdagFitting *self, MsdagSession *session, GError **error)
{
  g_autoptr (GArray) plain = g_array_new (FALSE, FALSE, sizeof (MsdagArgument));
  g_autoptr (GArray) noisy = g_array_new (FALSE, FALSE, sizeof (MsdagArgument));

  if (msdag_tensor_count_elements (&self->input) > MOST_TRIAL_ELEMENTS) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "it does not state its outputs' shapes, and that input is too large for a trial.");
    return FALSE;
  }
  if (!run_trial (self, session, FALSE, plain, error))
    return FALSE;

  /* Noise need not be a valid input, as for a model that takes indices. */
  const gboolean compares = run_trial (self, session, TRUE, noisy, NULL);
  for (guint i = 0, k = 0; i < self->n_outputs; i++) {
    MsdagFittedOutput *output = &self->outputs[i];

    if (output->problem != NULL)
      continue;
    output->tensor = g_array_index (plain, MsdagArgument, k).tensor;
    if (msdag_tensor_count_elements (&output->tensor) == 0 ||
        (compares &&
            !msdag_tensor_has_shape_of (
                &output->tensor, &g_array_index (noisy, MsdagArgument, k).tensor)))
      output->problem = "has a size that depends on what the model finds; export the model "
                        "without its last step, such as NonMaxSuppression";
    k++;
  }
  return TRUE;
}

static gboolean
find_shapes (MsdagFitting *self, GError **error)
{
  const MsdagModel *model = self->model;
  const MsdagSessionOptions options = { MSDAG_ORT_OPTIMIZE_BASIC, g_get_num_processors (),
    &model->input, &self->input };

  take_declared (self, model->outputs);
  if (!has_unknown (self))
    return TRUE;

  g_autoptr (MsdagSession) session = msdag_model_open (model, &options, error);
  g_autoptr (GArray) inferred = session ? msdag_session_list (session, TRUE, error) : NULL;
  if (inferred == NULL)
    return FALSE;
  take_declared (self, inferred);
  return !has_unknown (self) || take_from_trials (self, session, error);
}

static void
lay_out (MsdagFitting *self)
{
  const gint64 batch = self->has_batch ? self->input.lengths[0] : 1;
  gboolean is_free = self->has_batch && self->model->input.lengths[0] == MSDAG_FREE_LENGTH;

  for (guint i = 0; i < self->n_outputs; i++) {
    MsdagFittedOutput *output = &self->outputs[i];
    const double bytes = msdag_tensor_count_elements (&output->tensor) *
        (double) msdag_onnx_type_size (output->tensor.type) / (double) batch;

    if (output->problem != NULL)
      continue;
    output->has_batch =
        self->has_batch && output->tensor.rank > 0 && output->tensor.lengths[0] == batch;
    if (!output->has_batch && batch > 1)
      output->problem = "has no batch axis, so it mixes several items";
    else if (bytes < 1 || (double) self->result_bytes + bytes > MOST_RESULT_BYTES)
      output->problem = bytes < 1 ? "is empty" : "takes the model's results over 2 GiB an item";
    if (output->problem != NULL)
      continue;
    is_free &= output->has_batch;
    output->offset = self->result_bytes;
    output->bytes = (gsize) bytes;
    self->result_bytes += (output->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  }
  self->fixed_batch = is_free ? 0 : (guint) batch;
  self->input_bytes = msdag_tensor_count_bytes (&self->input) / batch;
}

const MsdagFitting *
msdag_model_fit (MsdagModel *model, const MsdagTensor *input, gboolean has_batch, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&model->lock);

  for (guint i = 0; i < model->fittings->len; i++) {
    const MsdagFitting *known = g_ptr_array_index (model->fittings, i);
    if (known->has_batch == has_batch && msdag_tensor_has_shape_of (&known->input, input))
      return known;
  }

  MsdagFitting *self = g_malloc0 (sizeof *self + model->outputs->len * sizeof self->outputs[0]);
  *self = (MsdagFitting){ model, *input, has_batch, .n_outputs = model->outputs->len };
  if (!find_shapes (self, error)) {
    g_autofree char *shape = msdag_tensor_to_string (input);

    g_prefix_error (error, "%s does not run on an input of %s: ", model->name, shape);
    g_free (self);
    return NULL;
  }
  lay_out (self);
  g_ptr_array_add (model->fittings, self);
  return self;
}
