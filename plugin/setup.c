/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph compiled for one input and one choice of output caps. */
#include "setup.h"

#include "bin.h"
#include "gpu.h"
#include "negotiate.h"
#include "outlet.h"

static void
clear_setup (gpointer data)
{
  MsdagSetup *setup = data;
  guint64 device_bytes = setup->plan ? setup->plan->device_bytes : 0;

  g_clear_pointer (&setup->engine, msdag_engine_free);
  setup->processor->planned -= device_bytes;
  for (guint i = 0; i < setup->n_products; i++) {
    MsdagProduct *product = &setup->products[i];
    gst_clear_caps (&product->format.caps);
    if (product->pool)
      gst_buffer_pool_set_active (product->pool, FALSE);
    gst_clear_object (&product->pool);
  }
  g_free (setup->products);
  gst_clear_caps (&setup->input.caps);
  msdag_processor_unref (setup->processor);
  msdag_recipe_unref (setup->recipe);
}

MsdagSetup *
msdag_setup_ref (MsdagSetup *setup)
{
  return setup ? g_atomic_rc_box_acquire (setup) : NULL;
}

void
msdag_setup_unref (MsdagSetup *setup)
{
  if (setup)
    g_atomic_rc_box_release_full (setup, clear_setup);
}

int
msdag_setup_find (const MsdagSetup *setup, const char *name)
{
  for (guint i = 0; i < setup->n_products; i++)
    if (!setup->products[i].is_report && g_str_equal (setup->products[i].name, name))
      return (int) i;
  return -1;
}

const MsdagFormat *
msdag_setup_get_format (const MsdagSetup *setup, const char *name)
{
  int index = msdag_setup_find (setup, name);

  if (index >= 0)
    return &setup->products[index].format;
  return g_str_equal (name, MSDAG_MAIN_OUTPUT) ? &setup->input : NULL;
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
msdag_setup_suits_downstream (const MsdagSetup *setup, MsdagBin *self)
{
  for (guint i = 0; i < setup->n_products; i++)
    if (!check_downstream (self, setup->products[i].name, setup->products[i].format.caps, NULL))
      return FALSE;
  return !setup->passes_through ||
      check_downstream (self, MSDAG_MAIN_OUTPUT, setup->input.caps, NULL);
}

static gboolean
choose_product (MsdagSetup *setup, MsdagBin *self, guint index, MsdagOutput *output, GError **error)
{
  MsdagProduct *product = &setup->products[index];

  *product = (MsdagProduct){
    .name = output->name,
    .is_report = output->is_report,
    .is_input = output->is_input,
    .format.spec = output->spec,
    .pace = output->value->pace,
    .period = period_of (output->spec.rate),
  };
  /* The planner refuses so many, and the masks have no bit for them. */
  if (index >= MSDAG_MAX_OUTPUTS)
    return TRUE;
  if (output->is_report) {
    setup->reports |= (guint64) 1 << index;
    return TRUE;
  }

  g_autoptr (GstCaps) peer = ask_downstream (self, output->name);
  gboolean may_use_cuda = msdag_processor_is_cuda (setup->processor) && msdag_gpu_is_usable () &&
      setup->input.spec.media == MSDAG_MEDIA_VIDEO && output->spec.media == MSDAG_MEDIA_VIDEO &&
      product->pace.n <= product->pace.d;
  if (!msdag_negotiate_output (&product->format, output, &setup->input, peer, may_use_cuda, error))
    return FALSE;
  GST_INFO_OBJECT (self, "'%s' leaves as %" GST_PTR_FORMAT, output->name, product->format.caps);
  output->spec = product->format.spec;
  setup->on_device |= (guint64) product->format.on_device << index;
  return TRUE;
}

static MsdagIr *
lower (MsdagSetup *setup, MsdagBin *self, GstCaps *caps, GError **error)
{
  const MsdagGraph *graph = setup->recipe->graph;
  MsdagMedia media = msdag_caps_get_media (caps);

  if (!msdag_graph_accepts (graph, media) && msdag_graph_accepts (graph, MSDAG_MEDIA_BYTES))
    media = MSDAG_MEDIA_BYTES;
  if (!msdag_format_read (&setup->input, caps, media, error))
    return NULL;
  g_autoptr (MsdagIr) ir = msdag_graph_lower (graph, &setup->input.spec, error);
  if (!ir || !msdag_plan_check_outputs (ir, error))
    return NULL;

  setup->input.spec = ir->input;
  setup->period = period_of (ir->input.rate);
  setup->passes_through = !msdag_graph_has_out (graph);
  setup->n_products = ir->outputs->len;
  setup->products = g_new0 (MsdagProduct, setup->n_products);
  for (guint i = 0; i < setup->n_products; i++)
    if (!choose_product (setup, self, i, g_ptr_array_index (ir->outputs, i), error))
      return NULL;
  if (setup->passes_through && !check_downstream (self, MSDAG_MAIN_OUTPUT, caps, error))
    return NULL;
  return g_steal_pointer (&ir);
}

/* CUDA memory belongs to the pipeline's context, so the engine must work there too. */
static gboolean
prepare_cuda_memory (MsdagSetup *setup, MsdagBin *self, GError **error)
{
  if (!msdag_processor_is_cuda (setup->processor) || !(setup->input.on_device || setup->on_device))
    return TRUE;

  msdag_processor_unref (setup->processor);
  if (!(setup->processor = msdag_processor_open_shared (self, error)))
    return FALSE;
  for (guint i = 0; i < setup->n_products; i++) {
    MsdagProduct *product = &setup->products[i];
    if (product->format.on_device &&
        !(product->pool = msdag_gpu_output_pool_new (
              setup->processor->cuda_context, &product->format, error)))
      return FALSE;
  }
  return TRUE;
}

/* Takes `ir`. */
static gboolean
compile (MsdagSetup *setup, MsdagBin *self, MsdagIr *ir, gboolean is_swap, GError **error)
{
  MsdagSettings settings = msdag_settings_get (self);
  MsdagProcessor *processor = setup->processor;
  guint64 held = is_swap ? MIN (processor->planned, processor->memory_limit - 1) : 0;
  MsdagPlanOptions plan_options = {
    .backend = msdag_device_get_info (processor->device)->backend,
    .scheduler = settings.scheduler,
    .streams = settings.streams,
    .depth = settings.depth,
    .batch_size = settings.batch_size,
    .slices = settings.slices,
    .fuse = settings.fuse,
    .memory_limit = processor->memory_limit - held,
    .device_input = setup->input.on_device && msdag_processor_is_cuda (processor),
    .device_outputs = setup->on_device,
  };
  MsdagPlan *plan = msdag_plan_new (ir, &plan_options, error);
  if (!plan && held > 0)
    g_prefix_error (error,
        "The running graph keeps %" G_GUINT64_FORMAT " bytes of memory-limit "
        "until the new one takes over, which leaves less for that one.\n",
        held);
  if (!plan)
    return FALSE;
  for (guint i = 0; i < plan->notes->len; i++)
    GST_CAT_INFO_OBJECT (msdag_plan_debug, self, "%s", (char *) g_ptr_array_index (plan->notes, i));
  for (guint i = 0; i < setup->n_products; i++)
    setup->products[i].lookahead = msdag_plan_get_lookahead (plan, i);

  setup->batch_timeout = MIN (settings.batch_timeout, MSDAG_LONGEST_BATCH_TIMEOUT);
  setup->fills_batches = settings.batch_size > 0 || settings.batch_timeout > 0;
  MsdagEngineOptions options = { settings.cuda_graph, setup->batch_timeout };
  setup->engine = msdag_engine_new (processor->device, processor->blocks, plan, &options, error);
  if (!setup->engine)
    return FALSE;
  setup->plan = msdag_engine_get_plan (setup->engine);
  processor->planned += setup->plan->device_bytes;
  return TRUE;
}

MsdagSetup *
msdag_setup_new (
    MsdagBin *self, MsdagRecipe *recipe, GstCaps *caps, gboolean is_swap, GError **error)
{
  g_autoptr (MsdagSetup) setup = g_atomic_rc_box_new0 (MsdagSetup);

  GST_INFO_OBJECT (self, "compiling for %" GST_PTR_FORMAT, caps);
  setup->recipe = msdag_recipe_ref (recipe);
  setup->processor = msdag_bin_get_processor (self);
  g_autoptr (MsdagIr) ir = lower (setup, self, caps, error);
  if (!ir || !prepare_cuda_memory (setup, self, error) ||
      !compile (setup, self, g_steal_pointer (&ir), is_swap, error))
    return NULL;
  msdag_recipes_prove (self, recipe);
  return g_steal_pointer (&setup);
}
