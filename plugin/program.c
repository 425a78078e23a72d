/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph compiled for one input and one choice of output caps. */
#include "program.h"

#include "bin.h"
#include "gpu.h"
#include "negotiate.h"
#include "outlet.h"

static void
clear_program (gpointer data)
{
  MsdagProgram *program = data;

  g_clear_pointer (&program->engine, msdag_engine_free);
  for (guint i = 0; i < program->n_products; i++) {
    MsdagProduct *product = &program->products[i];
    gst_clear_caps (&product->format.caps);
    if (product->pool)
      gst_buffer_pool_set_active (product->pool, FALSE);
    gst_clear_object (&product->pool);
  }
  g_free (program->products);
  gst_clear_caps (&program->input.caps);
  msdag_processor_unref (program->processor);
  msdag_recipe_unref (program->recipe);
}

MsdagProgram *
msdag_program_ref (MsdagProgram *program)
{
  return program ? g_atomic_rc_box_acquire (program) : NULL;
}

void
msdag_program_unref (MsdagProgram *program)
{
  if (program)
    g_atomic_rc_box_release_full (program, clear_program);
}

int
msdag_program_find (const MsdagProgram *program, const char *name)
{
  for (guint i = 0; i < program->n_products; i++)
    if (!program->products[i].is_report && g_str_equal (program->products[i].name, name))
      return (int) i;
  return -1;
}

const MsdagFormat *
msdag_program_get_format (const MsdagProgram *program, const char *name)
{
  int index = msdag_program_find (program, name);

  if (index >= 0)
    return &program->products[index].format;
  return g_str_equal (name, MSDAG_MAIN_OUTPUT) ? &program->input : NULL;
}

static MsdagRatio
period_of (MsdagRatio rate)
{
  if (rate.n == 0)
    return msdag_ratio (0, 1);
  return msdag_ratio_multiply (msdag_ratio (rate.d, rate.n), msdag_ratio (GST_SECOND, 1));
}

/* What downstream of an output takes, or NULL if it has no pad. */
static GstCaps *
ask_downstream (MsdagBin *self, const char *name)
{
  g_autoptr (GstPad) pad = (GstPad *) msdag_queues_find_outlet (&self->queues, name);

  return pad ? gst_pad_peer_query_caps (pad, NULL) : NULL;
}

static gboolean
check_downstream (MsdagBin *self, const char *name, const GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) peer = caps ? ask_downstream (self, name) : NULL;

  return !peer || gst_caps_can_intersect (peer, caps) ||
      msdag_negotiate_refuse (name, caps, peer, error);
}

gboolean
msdag_program_suits_downstream (const MsdagProgram *program, MsdagBin *self)
{
  for (guint i = 0; i < program->n_products; i++)
    if (!check_downstream (self, program->products[i].name, program->products[i].format.caps, NULL))
      return FALSE;
  return !program->passes_through ||
      check_downstream (self, MSDAG_MAIN_OUTPUT, program->input.caps, NULL);
}

static gboolean
choose_product (
    MsdagProgram *program, MsdagBin *self, guint index, MsdagOutput *output, GError **error)
{
  MsdagProduct *product = &program->products[index];

  *product = (MsdagProduct){
    .name = output->name,
    .is_report = output->is_report,
    .is_input = output->is_input,
    .format.spec = output->spec,
    .pace = output->value->pace,
    .period = period_of (output->spec.rate),
  };
  if (output->is_report) {
    program->reports |= (guint64) 1 << index;
    return TRUE;
  }

  g_autoptr (GstCaps) peer = ask_downstream (self, output->name);
  gboolean may_use_cuda = msdag_processor_is_cuda (program->processor) && msdag_gpu_is_usable () &&
      program->input.spec.media == MSDAG_MEDIA_VIDEO && output->spec.media == MSDAG_MEDIA_VIDEO &&
      product->pace.n <= product->pace.d;
  if (!msdag_negotiate_output (
          &product->format, output, &program->input, peer, may_use_cuda, error))
    return FALSE;
  GST_INFO_OBJECT (self, "'%s' leaves as %" GST_PTR_FORMAT, output->name, product->format.caps);
  output->spec = product->format.spec;
  program->on_device |= (guint64) product->format.on_device << index;
  return TRUE;
}

static MsdagIr *
lower (MsdagProgram *program, MsdagBin *self, GstCaps *caps, GError **error)
{
  const MsdagGraph *graph = program->recipe->graph;
  MsdagMedia media = msdag_caps_get_media (caps);

  if (!msdag_graph_accepts (graph, media) && msdag_graph_accepts (graph, MSDAG_MEDIA_BYTES))
    media = MSDAG_MEDIA_BYTES;
  if (!msdag_format_read (&program->input, caps, media, error))
    return NULL;
  g_autoptr (MsdagIr) ir = msdag_graph_lower (graph, &program->input.spec, error);
  if (!ir)
    return NULL;

  program->input.spec = ir->input;
  program->period = period_of (ir->input.rate);
  program->passes_through = !msdag_graph_has_out (graph);
  program->n_products = ir->outputs->len;
  program->products = g_new0 (MsdagProduct, program->n_products);
  for (guint i = 0; i < program->n_products; i++)
    if (!choose_product (program, self, i, g_ptr_array_index (ir->outputs, i), error))
      return NULL;
  if (program->passes_through && !check_downstream (self, MSDAG_MAIN_OUTPUT, caps, error))
    return NULL;
  return g_steal_pointer (&ir);
}

/* CUDA memory belongs to the pipeline's context, so the engine must work there too. */
static gboolean
prepare_cuda_memory (MsdagProgram *program, MsdagBin *self, GError **error)
{
  if (!msdag_processor_is_cuda (program->processor) ||
      !(program->input.on_device || program->on_device))
    return TRUE;

  msdag_processor_unref (program->processor);
  if (!(program->processor = msdag_processor_open_shared (self, error)))
    return FALSE;
  for (guint i = 0; i < program->n_products; i++) {
    MsdagProduct *product = &program->products[i];
    if (product->format.on_device &&
        !(product->pool = msdag_gpu_output_pool_new (
              program->processor->cuda_context, &product->format, error)))
      return FALSE;
  }
  return TRUE;
}

/* Takes `ir`. */
static gboolean
compile (MsdagProgram *program, MsdagBin *self, MsdagIr *ir, GError **error)
{
  MsdagSettings settings = msdag_settings_get (self);
  const MsdagProcessor *processor = program->processor;
  MsdagPlanOptions plan_options = {
    .backend = msdag_device_get_info (processor->device)->backend,
    .scheduler = settings.scheduler,
    .streams = settings.streams,
    .depth = settings.depth,
    .batch_size = settings.batch_size,
    .slices = settings.slices,
    .fuse = settings.fuse,
    .memory_limit = processor->memory_limit,
  };
  MsdagPlan *plan = msdag_plan_new (ir, &plan_options, error);
  if (!plan)
    return FALSE;
  for (guint i = 0; i < plan->notes->len; i++)
    GST_CAT_INFO_OBJECT (msdag_plan_debug, self, "%s", (char *) g_ptr_array_index (plan->notes, i));
  for (guint i = 0; i < program->n_products; i++)
    program->products[i].lookahead = msdag_plan_get_lookahead (plan, i);

  program->batch_timeout = MIN (settings.batch_timeout, MSDAG_LONGEST_BATCH_TIMEOUT);
  program->fills_batches = settings.batch_size > 0 || settings.batch_timeout > 0;
  MsdagEngineOptions options = { settings.cuda_graph, program->batch_timeout };
  program->engine = msdag_engine_new (processor->device, processor->blocks, plan, &options, error);
  if (program->engine)
    program->plan = msdag_engine_get_plan (program->engine);
  return program->engine != NULL;
}

MsdagProgram *
msdag_program_new (MsdagBin *self, MsdagRecipe *recipe, GstCaps *caps, GError **error)
{
  g_autoptr (MsdagProgram) program = g_atomic_rc_box_new0 (MsdagProgram);

  GST_INFO_OBJECT (self, "compiling for %" GST_PTR_FORMAT, caps);
  program->recipe = msdag_recipe_ref (recipe);
  program->processor = msdag_bin_get_processor (self);
  g_autoptr (MsdagIr) ir = lower (program, self, caps, error);
  if (!ir || !prepare_cuda_memory (program, self, error) ||
      !compile (program, self, g_steal_pointer (&ir), error))
    return NULL;
  msdag_recipes_prove (self, recipe);
  return g_steal_pointer (&program);
}
