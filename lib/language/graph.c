/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes a graph from text to stages: decode, parse, check, and for each input evaluate. */
#include "language/graph.h"

#include "base/text.h"
#include "formats/ports.h"
#include "language/params.h"
#include "operators/user/user.h"

#include <string.h>

struct MsdagGraph {
  MsdagProgram *program;
  GArray *params;              /* MsdagParam */
  GPtrArray *inputs, *outputs; /* names, and NULL */
  guint64 unpacked;            /* a bit for each input */
  gboolean has_out;
  gsize media; /* a bit for each MsdagMedia that suits; 0 until someone asks */
};

static void
clear_graph (gpointer data)
{
  MsdagGraph *graph = data;

  msdag_program_free (graph->program);
  g_array_unref (graph->params);
  g_ptr_array_unref (graph->inputs);
  g_ptr_array_unref (graph->outputs);
}

void
msdag_graph_unref (MsdagGraph *graph)
{
  if (graph != NULL)
    g_atomic_rc_box_release_full (graph, clear_graph);
}

static void
collect_names (MsdagGraph *graph)
{
  for (guint i = 0; i < graph->program->statements->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (graph->program->statements, i);

    graph->has_out |= statement->kind == MSDAG_STATEMENT_OUT;
    if (statement->kind == MSDAG_STATEMENT_OUTPUT)
      g_ptr_array_add (graph->outputs, (gpointer) statement->name);
    if (statement->kind == MSDAG_STATEMENT_INPUT)
      g_ptr_array_add (graph->inputs, (gpointer) statement->name);
  }
  g_ptr_array_add (graph->inputs, NULL);
  g_ptr_array_add (graph->outputs, NULL);
}

/* Takes `text`, which is NULL after an error. */
static MsdagGraph *
new_graph (char *text, const char *path, gboolean allow_code, GError **error)
{
  g_autoptr (MsdagGraph) graph = NULL;

  if (text == NULL)
    return NULL;
  graph = g_atomic_rc_box_new0 (MsdagGraph);
  graph->program = msdag_program_new (text, path);
  graph->program->allow_code = allow_code;
  graph->params = g_array_new (FALSE, FALSE, sizeof (MsdagParam));
  graph->inputs = g_ptr_array_new ();
  graph->outputs = g_ptr_array_new ();
  if (!msdag_program_parse (graph->program, error) ||
      !msdag_program_check (graph->program, error) ||
      !msdag_params_collect (graph->program, graph->params, error))
    return NULL;
  msdag_program_find_unused (graph->program);
  g_ptr_array_add (graph->program->warnings, NULL);
  collect_names (graph);
  graph->unpacked = msdag_program_find_unpacked (graph->program);
  return g_steal_pointer (&graph);
}

MsdagGraph *
msdag_graph_parse (const char *text, gboolean allow_code, GError **error)
{
  gsize size = strnlen (text, MSDAG_MAX_TEXT + 1);

  if (size > MSDAG_MAX_TEXT) {
    g_set_error (
        error, MSDAG_ERROR, MSDAG_ERROR_LIMIT, "the graph is over the limit of 1 MiB of text");
    return NULL;
  }
  return new_graph (
      msdag_text_decode ((const guint8 *) text, size, error), NULL, allow_code, error);
}

MsdagGraph *
msdag_graph_load (const char *path, gboolean allow_code, GError **error)
{
  return new_graph (msdag_text_load (path, MSDAG_MAX_TEXT, error), path, allow_code, error);
}

const char *const *
msdag_graph_get_warnings (const MsdagGraph *graph)
{
  return (const char *const *) graph->program->warnings->pdata;
}

const char *const *
msdag_graph_get_inputs (const MsdagGraph *graph)
{
  return (const char *const *) graph->inputs->pdata;
}

guint
msdag_graph_count_further (const MsdagGraph *graph)
{
  return graph->inputs->len - 1;
}

int
msdag_graph_find_input (const MsdagGraph *graph, const char *name)
{
  for (guint i = 0; i < msdag_graph_count_further (graph); i++)
    if (g_str_equal (graph->inputs->pdata[i], name))
      return (int) i + 1;
  return -1;
}

gboolean
msdag_graph_unpacks (const MsdagGraph *graph, guint input)
{
  return (graph->unpacked >> input & 1) != 0;
}

const char *const *
msdag_graph_get_outputs (const MsdagGraph *graph)
{
  return (const char *const *) graph->outputs->pdata;
}

GStrv
msdag_graph_list_files (const MsdagGraph *graph)
{
  const MsdagProgram *program = graph->program;
  GPtrArray *paths = g_ptr_array_new ();

  for (guint i = 0; i < program->steps->len; i++) {
    const MsdagStep *step = msdag_program_step (program, i);

    if (step->kind == MSDAG_STEP_STRING)
      g_ptr_array_add (paths,
          g_build_filename (
              g_path_is_absolute (step->text) ? "" : program->source.folder, step->text, NULL));
  }
  for (guint i = 0; i < program->routines->len; i++) {
    const MsdagOperator *op = ((const MsdagRoutine *) program->routines->pdata[i])->op;

    if (op != NULL && op->lower == msdag_cuda_kernel_lower)
      g_ptr_array_add (paths, g_strdup (((const MsdagCudaKernel *) op->data)->path));
  }
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

gboolean
msdag_graph_has_out (const MsdagGraph *graph)
{
  return graph->has_out;
}

const MsdagParam *
msdag_graph_get_params (const MsdagGraph *graph, guint *n_params)
{
  *n_params = graph->params->len;
  return (const MsdagParam *) graph->params->data;
}

static MsdagIr *
start_ir (const MsdagGraph *graph, const MsdagSpec *inputs)
{
  MsdagIr *ir = msdag_ir_new ();

  /* Stages of the user's kernels point into the graph. */
  msdag_ir_own (
      ir, g_atomic_rc_box_acquire ((MsdagGraph *) graph), (GDestroyNotify) msdag_graph_unref);
  for (guint i = 0; i <= msdag_graph_count_further (graph); i++)
    msdag_input_unpack (
        msdag_ir_add_input (ir, i > 0 ? graph->inputs->pdata[i - 1] : "in", &inputs[i]));
  return ir;
}

MsdagIr *
msdag_graph_lower_all (const MsdagGraph *graph, const MsdagSpec *inputs, GError **error)
{
  g_autoptr (MsdagIr) ir = start_ir (graph, inputs);

  return msdag_program_evaluate (graph->program, ir, error) ? g_steal_pointer (&ir) : NULL;
}

/* Specs for all the inputs, from that of `in`. Beside raw bytes, audio has no rate of its own. */
static MsdagSpec *
guess_inputs (const MsdagGraph *graph, const MsdagSpec *lead)
{
  const guint count = 1 + msdag_graph_count_further (graph);
  MsdagSpec *inputs = g_new (MsdagSpec, count);

  for (guint i = 0; i < count; i++) {
    inputs[i] = *lead;
    if (i > 0 && (msdag_graph_unpacks (graph, i) || lead->media == MSDAG_MEDIA_BYTES)) {
      msdag_spec_parse (&inputs[i], msdag_graph_unpacks (graph, i) ? "bytes" : "F32LE:1:1", NULL);
      inputs[i].rate = msdag_ratio (0, 1);
    }
  }
  return inputs;
}

MsdagIr *
msdag_graph_lower (const MsdagGraph *graph, const MsdagSpec *input, GError **error)
{
  g_autofree MsdagSpec *inputs = guess_inputs (graph, input);

  return msdag_graph_lower_all (graph, inputs, error);
}

MsdagRatio
msdag_graph_find_unpacked_rate (const MsdagGraph *graph)
{
  MsdagSpec bytes;

  msdag_spec_parse (&bytes, "bytes", NULL);
  g_autofree MsdagSpec *inputs = guess_inputs (graph, &bytes);
  g_autoptr (MsdagIr) ir = start_ir (graph, inputs);

  /* A mistake after the first `unpack` does not matter. */
  msdag_program_evaluate (graph->program, ir, NULL);
  return msdag_ir_lead (ir)->rate;
}

/* The sample's bit, unless lowering shows that no input of its kind could suit. */
static gsize
probe (const MsdagGraph *graph, const char *sample)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MsdagIr) ir = NULL;
  MsdagSpec spec = { 0 };

  if (msdag_spec_parse (&spec, sample, &error))
    ir = msdag_graph_lower (graph, &spec, &error);
  return ir || !g_error_matches (error, MSDAG_ERROR, MSDAG_ERROR_MEDIA) ? 1u << spec.media : 0;
}

static gsize
find_media (const MsdagGraph *graph)
{
  gsize media;

  if (msdag_graph_unpacks (graph, 0))
    return 1u << MSDAG_MEDIA_BYTES;
  media = probe (graph, "NV12:1920x1080") | probe (graph, "F32LE:2:48000");
  return media ? media : 1u << MSDAG_MEDIA_VIDEO | 1u << MSDAG_MEDIA_AUDIO;
}

gboolean
msdag_graph_accepts (const MsdagGraph *graph, MsdagMedia media)
{
  gsize *known = (gsize *) &graph->media;

  if (media == MSDAG_MEDIA_BYTES)
    return msdag_graph_unpacks (graph, 0);
  if (g_once_init_enter (known))
    g_once_init_leave (known, find_media (graph));
  return (*known >> media & 1) != 0;
}
