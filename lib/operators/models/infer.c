/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers `infer`, and runs its opaque stage as a client of the shared model. */
#include "operators/models/infer.h"

#include "base/suggestion.h"
#include "models/server.h"
#include "operators/anywhere/anywhere.h"
#include "picture/describe.h"
#include "picture/fields.h"

/* Nothing says how long a model takes. The scheduler only needs to know that it outweighs the
 * kernels around it. */
#define WORK_FOR_AN_ITEM 1e9

typedef struct {
  MsdagModelClient *client;
  int pictures; /* the model's items for each of the stage's */
} Prepared;

static gpointer
prepare (const MsdagStage *stage, const MsdagOpaqueSetup *setup, GError **error)
{
  const Prepared self = { msdag_model_client_new (stage->as.opaque.data, setup->device,
                              setup->capacity * stage->shape.c, setup->as_graphs, error),
    stage->shape.c };

  return self.client != NULL ? g_memdup2 (&self, sizeof self) : NULL;
}

static gboolean
run_batch (gpointer handle, const MsdagOpaqueRun *run, GError **error)
{
  const Prepared *self = handle;

  return msdag_model_client_run (
      self->client, run->stream, run->arrays[0], run->out, run->count * self->pictures, error);
}

static void
free_prepared (gpointer handle)
{
  msdag_model_client_free (((Prepared *) handle)->client);
  g_free (handle);
}

static const MsdagOpaque model_opaque = { prepare, run_batch, free_prepared,
  .wants_batches = TRUE };

gboolean
msdag_stage_runs_model (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_OPAQUE && stage->as.opaque.calls == &model_opaque;
}

/* Its place among the model's outputs, or -1 after a failure. */
static int
find_output (MsdagCall *call, const MsdagModel *model)
{
  const MsdagValue *given = msdag_call_value (call, "output");

  if (given == NULL)
    return 0;
  if (given->kind == MSDAG_VALUE_NUMBER) {
    const int place = msdag_call_int (call, "output", 0, (int) model->outputs->len - 1);
    return call->error == NULL ? place : -1;
  }

  MsdagSuggestion suggestion = { msdag_call_string (call, "output") };
  g_autoptr (GString) known = g_string_new (NULL);
  for (guint i = 0; suggestion.word != NULL && i < model->outputs->len; i++) {
    const MsdagTensor *output = &g_array_index (model->outputs, MsdagTensor, i);
    g_autofree char *shape = msdag_tensor_to_string (output);

    if (g_str_equal (output->name, suggestion.word))
      return (int) i;
    msdag_suggestion_offer (&suggestion, output->name);
    g_string_append_printf (known, "%s'%s' (%s)", i > 0 ? ", " : "", output->name, shape);
  }
  if (suggestion.best != NULL)
    g_string_append_printf (known, "; did you mean '%s'?", suggestion.best);
  if (suggestion.word != NULL)
    msdag_call_fail (
        call, "output", "%s has no output '%s', only %s", model->name, suggestion.word, known->str);
  return -1;
}

static MsdagStage *
add_run (const MsdagModelInput *input, const MsdagFitting *fitting)
{
  MsdagStage *items = msdag_model_input_write (input);
  MsdagStage *words = msdag_stage_new (items->ir, MSDAG_STAGE_OPAQUE, "infer", items);
  MsdagRead *read = msdag_stage_read (words, items);

  read->y = read->x = MSDAG_ALL;
  words->as.opaque.calls = &model_opaque;
  words->as.opaque.data = fitting;
  words->type = MSDAG_TYPE_U32;
  words->shape =
      (MsdagShape){ .c = MAX (input->pictures, 1), .n = (int) (fitting->result_bytes / 4) };
  words->cost = WORK_FOR_AN_ITEM / words->shape.n;
  msdag_describe_nothing (words);
  return words;
}

static const MsdagValue *
pass_on (MsdagCall *call, const char *argument, const GError *error)
{
  return msdag_call_fail_as (call, error->code, argument, "%s", error->message);
}

static const MsdagValue *
lower_infer (MsdagCall *call)
{
  MsdagStage *x = msdag_call_real (call, msdag_call_stream (call, "x"));
  const char *path = msdag_call_path (call, "file");
  g_autoptr (GError) error = NULL;
  MsdagModelInput input;

  if (call->error != NULL)
    return NULL;

  MsdagModel *model = msdag_model_get (path, &error);
  if (model == NULL)
    return pass_on (call, error->code == MSDAG_ERROR_FILE ? "file" : NULL, error);
  msdag_ir_own (call->ir, model, (GDestroyNotify) msdag_model_unref);

  const int place = find_output (call, model);
  if (place < 0 || !msdag_model_input_match (call, model, msdag_picture_deinterlace (x), &input))
    return NULL;

  const MsdagFitting *fitting = msdag_model_fit (model, &input.tensor, input.has_batch, &error);
  if (fitting == NULL)
    return pass_on (call, "x", error);

  const MsdagFittedOutput *output = &fitting->outputs[place];
  if (output->problem != NULL)
    return msdag_call_fail (
        call, NULL, "the output '%s' of %s %s", output->tensor.name, model->name, output->problem);

  MsdagStage *words = add_run (&input, fitting);
  MsdagStage *result = msdag_call_result (call, words)
      ? msdag_model_result_read (call, &input, output, words)
      : NULL;
  return result != NULL ? msdag_call_result (call, result) : NULL;
}

static const MsdagOperator operators[] = {
  { "infer", "x, file, output=..., axes=...",
      "Runs an ONNX model on an image or on frames of a signal, and gives the output with that "
      "name, or else the first. Without its batch axis, the result lies along n, or n and c, or is "
      "an image; `axes`, such as 'cn', says otherwise. Calls with the same x and file share a run.",
      "report class = in | resize(224, 224) | infer('classifier.onnx') | argmax", lower_infer, NULL,
      TRUE },
  { NULL },
};

static const MsdagOperator *const tables[] = { operators, NULL };

const MsdagOperatorGroup msdag_model_operators = { "Models", tables };
