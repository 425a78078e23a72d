/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles a graph: chooses the format of each output, makes a plan, and builds its engine. */
#include "program/compile.h"

#include "common/messages.h"
#include "formats/ports.h"
#include "media/caps.h"
#include "media/negotiate.h"

static gboolean
check_downstream (GHashTable *downstream, const char *name, const GstCaps *caps, GError **error)
{
  const GstCaps *peer = caps ? g_hash_table_lookup (downstream, name) : NULL;

  return !peer || gst_caps_can_intersect (peer, caps) ||
      msdag_negotiate_refuse (name, caps, peer, NULL, error);
}

gboolean
msdag_compiled_graph_suits (const MsdagCompiledGraph *compiled, GHashTable *downstream)
{
  for (guint i = 0; i < compiled->n_outputs; i++)
    if (!check_downstream (
            downstream, compiled->outputs[i].name, compiled->outputs[i].format.caps, NULL))
      return FALSE;
  return !compiled->passes_through ||
      check_downstream (downstream, MSDAG_MAIN_OUTPUT, compiled->input.caps, NULL);
}

static gboolean
choose_output (MsdagCompiledGraph *compiled, const MsdagCompileRequest *request, guint index,
    MsdagOutput *output, GError **error)
{
  MsdagCompiledOutput *chosen = &compiled->outputs[index];

  *chosen = (MsdagCompiledOutput){
    .name = output->name,
    .is_report = output->is_report,
    .is_meta = output->is_meta,
    .is_input = output->value->about.input == msdag_ir_input (output->value->ir, 0),
    .format.spec = output->spec,
    .pace = output->value->pace,
    .delay = output->value->about.picture.delay,
  };
  /* The masks have no bit for this output, and the planner will refuse the graph. */
  if (index >= MSDAG_MAX_OUTPUTS)
    return TRUE;
  if (output->is_report) {
    compiled->reports |= (guint64) 1 << index;
    return TRUE;
  }

  const GstCaps *peer = g_hash_table_lookup (request->downstream, output->name);
  if (peer && !gst_caps_is_any (peer) && !msdag_caps_names_tensors (peer) &&
      !msdag_output_prefer_video (output->value->ir, output, error))
    return FALSE;

  /* A job has one CUDA frame for each output. */
  gboolean may_use_cuda = msdag_open_backend_is_cuda (compiled->backend) &&
      msdag_gpu_is_usable () && compiled->input.spec.media == MSDAG_MEDIA_VIDEO &&
      output->spec.media == MSDAG_MEDIA_VIDEO && chosen->pace.n <= chosen->pace.d &&
      !output->value->about.in_bursts;
  if (!msdag_negotiate_output (
          &chosen->format, output, &compiled->input, peer, may_use_cuda, error))
    return FALSE;
  GST_INFO_OBJECT (
      request->element, "'%s' leaves as %" GST_PTR_FORMAT, output->name, chosen->format.caps);
  chosen->choices = msdag_negotiate_list_choices (output, may_use_cuda);
  output->spec = chosen->format.spec;
  compiled->on_device |= (guint64) chosen->format.on_device << index;
  return TRUE;
}

static gboolean
read_further (MsdagFormat *format, const MsdagGraph *graph, guint input,
    const MsdagInputCaps *given, GError **error)
{
  const char *name = msdag_graph_get_inputs (graph)[input - 1];
  const gboolean is_unpacked = msdag_graph_unpacks (graph, input);
  const MsdagMedia media = is_unpacked ? MSDAG_MEDIA_BYTES : msdag_caps_get_media (given->caps);

  if (media == MSDAG_MEDIA_BYTES && !is_unpacked) {
    g_autofree char *text = gst_caps_to_string (given->caps);

    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEDIA,
        "Pad sink_%s has %s, which is not raw video or audio. Put a decoder or a parser before it, "
        "or say what the bytes hold, as in unpack(%s, 'cu8', rate=2.4e6).",
        name, text, name);
    return FALSE;
  }
  if (!msdag_format_read (format, given->caps, media, error)) {
    g_prefix_error (error, "Pad sink_%s: ", name);
    return FALSE;
  }
  format->spec.orientation = given->orientation;
  return TRUE;
}

static void
mention_stand_ins (const MsdagCompiledGraph *compiled, const GArray *further, GError **error)
{
  for (guint i = 0; i < compiled->n_further; i++) {
    g_autofree char *text = msdag_spec_to_string (&compiled->further[i].spec);

    if (g_array_index (further, MsdagInputCaps, i).is_stand_in)
      g_prefix_error (error,
          "No caps have come on the pad sink_%s, so it was taken to be %s; a capsfilter before it "
          "can say otherwise.\n",
          msdag_graph_get_inputs (compiled->parsed->graph)[i], text);
  }
}

/* `compiled` has the format of `in`, and gets those of the further inputs. */
static MsdagIr *
lower_for_inputs (MsdagCompiledGraph *compiled, const GArray *further, GError **error)
{
  const MsdagGraph *graph = compiled->parsed->graph;

  if (!further)
    return msdag_graph_lower (graph, &compiled->input.spec, error);

  g_autofree MsdagSpec *specs = g_new (MsdagSpec, further->len + 1);
  specs[0] = compiled->input.spec;
  compiled->n_further = further->len;
  compiled->further = g_new0 (MsdagFormat, further->len);
  for (guint i = 0; i < further->len; i++) {
    if (!read_further (&compiled->further[i], graph, i + 1,
            &g_array_index (further, MsdagInputCaps, i), error))
      return NULL;
    specs[i + 1] = compiled->further[i].spec;
  }

  MsdagIr *ir = msdag_graph_lower_all (graph, specs, error);
  if (!ir)
    mention_stand_ins (compiled, further, error);
  for (guint i = 0; ir && i < further->len; i++) {
    compiled->further[i].spec = msdag_ir_input (ir, i + 1)->spec;
    compiled->further[i].period = msdag_period_of (compiled->further[i].spec.rate);
  }
  return ir;
}

static MsdagIr *
lower (MsdagCompiledGraph *compiled, const MsdagCompileRequest *request, GError **error)
{
  const MsdagGraph *graph = compiled->parsed->graph;
  MsdagMedia media = msdag_caps_get_media (request->caps);

  if (msdag_graph_accepts (graph, MSDAG_MEDIA_BYTES))
    media = MSDAG_MEDIA_BYTES;
  if (!msdag_format_read (&compiled->input, request->caps, media, error))
    return NULL;
  if (media == MSDAG_MEDIA_VIDEO)
    compiled->input.spec.orientation = request->orientation;
  g_autoptr (MsdagIr) ir = lower_for_inputs (compiled, request->further, error);
  if (!ir || !msdag_plan_check_outputs (ir, error))
    return NULL;

  compiled->input.spec = *msdag_ir_lead (ir);
  compiled->input.period = msdag_period_of (compiled->input.spec.rate);
  compiled->passes_through = !msdag_graph_has_out (graph);
  compiled->n_outputs = ir->outputs->len;
  compiled->outputs = g_new0 (MsdagCompiledOutput, compiled->n_outputs);
  for (guint i = 0; i < compiled->n_outputs; i++) {
    MsdagFormat *format = &compiled->outputs[i].format;
    if (!choose_output (compiled, request, i, g_ptr_array_index (ir->outputs, i), error))
      return NULL;
    format->period = msdag_period_of (format->spec.rate);
  }
  if (compiled->passes_through &&
      !check_downstream (request->downstream, MSDAG_MAIN_OUTPUT, request->caps, error))
    return NULL;
  return g_steal_pointer (&ir);
}

/* A bit for each input that is CUDA memory, if the graph runs on a GPU. */
static guint64
find_device_inputs (const MsdagCompiledGraph *compiled)
{
  guint64 found = compiled->input.on_device != FALSE;

  for (guint i = 0; i < compiled->n_further; i++)
    found |= (guint64) (compiled->further[i].on_device != FALSE) << (i + 1);
  return msdag_open_backend_is_cuda (compiled->backend) ? found : 0;
}

/* CUDA memory belongs to the pipeline's context, so the engine must work there too. */
static gboolean
prepare_cuda_memory (
    MsdagCompiledGraph *compiled, const MsdagCompileRequest *request, GError **error)
{
  if (!msdag_open_backend_is_cuda (compiled->backend) ||
      !(find_device_inputs (compiled) || compiled->on_device))
    return TRUE;

  MsdagOpenBackend *shared =
      msdag_open_backend_new_shared (compiled->backend, request->cuda, error);
  if (!shared)
    return FALSE;
  msdag_open_backend_unref (compiled->backend);
  compiled->backend = shared;
  for (guint i = 0; i < compiled->n_outputs; i++) {
    MsdagCompiledOutput *output = &compiled->outputs[i];
    if (output->format.on_device &&
        !(output->pool = msdag_gpu_output_pool_new (
              compiled->backend->cuda_context, &output->format, error)))
      return FALSE;
  }
  return TRUE;
}

/* Metas lie on the frames that leave on src, and reports on the input as it is seen upright. */
static gboolean
place_regions (MsdagCompiledGraph *compiled, const MsdagIr *ir, GError **error)
{
  const int main_index = msdag_compiled_graph_find_output (compiled, MSDAG_MAIN_OUTPUT);
  const MsdagOutput *out = main_index >= 0 ? g_ptr_array_index (ir->outputs, main_index) : NULL;

  for (guint i = 0; i < compiled->n_outputs; i++) {
    const MsdagOutput *planned = g_ptr_array_index (ir->outputs, i);
    MsdagCompiledOutput *output = &compiled->outputs[i];

    if (planned->regions != NULL)
      output->found = msdag_region_source_of (planned, out != NULL ? out->packed : NULL);
    if (planned->is_meta &&
        output->lookahead > (out != NULL ? compiled->outputs[main_index].lookahead : 0)) {
      g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH,
          "The regions of the meta '%s' wait for later frames, so they are not known when their "
          "buffer leaves on src. Make them a report, or make 'out' from the same stream.",
          output->name);
      return FALSE;
    }
  }
  return TRUE;
}

/* Takes `ir`. */
static gboolean
build_engine (
    MsdagCompiledGraph *compiled, const MsdagCompileRequest *request, MsdagIr *ir, GError **error)
{
  const MsdagSettings *settings = &request->settings;
  MsdagOpenBackend *backend = compiled->backend;
  guint64 held = request->beside_running ? MIN (backend->planned, backend->memory_limit - 1) : 0;
  MsdagPlanOptions plan_options = {
    .backend = msdag_device_get_info (backend->device)->backend,
    .scheduler = settings->scheduler,
    .streams = settings->streams,
    .depth = settings->depth,
    .batch_size = settings->batch_size,
    .slices = settings->slices,
    .fuse = settings->fuse,
    .memory_limit = backend->memory_limit - held,
    .integrated = msdag_device_get_info (backend->device)->integrated,
    .line_buffers = msdag_device_get_info (backend->device)->line_buffers,
    .device_inputs = find_device_inputs (compiled),
    .device_outputs = compiled->on_device,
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
    GST_CAT_INFO_OBJECT (
        msdag_plan_debug, request->element, "%s", (char *) g_ptr_array_index (plan->notes, i));
  for (guint i = 0; i < compiled->n_outputs; i++) {
    const MsdagOutput *planned = g_ptr_array_index (plan->ir->outputs, i);
    MsdagCompiledOutput *output = &compiled->outputs[i];
    output->lookahead = msdag_plan_get_lookahead (plan, i);
    output->picture = planned->packed->about.picture;
    output->geometry = msdag_geometry_of (planned->packed, &compiled->input.spec);
  }

  if (!place_regions (compiled, plan->ir, error)) {
    msdag_plan_free (plan);
    return FALSE;
  }

  compiled->batch_timeout = MIN (settings->batch_timeout, MSDAG_LONGEST_BATCH_TIMEOUT);
  compiled->fills_batches = settings->batch_size > 0 || settings->batch_timeout > 0;
  MsdagEngineOptions options = { settings->cuda_graph, compiled->batch_timeout };
  compiled->engine = msdag_engine_new (backend->device, backend->blocks, plan, &options, error);
  if (!compiled->engine)
    return FALSE;
  compiled->plan = msdag_engine_get_plan (compiled->engine);
  backend->planned += msdag_plan_get_bytes (compiled->plan);
  return TRUE;
}

MsdagCompiledGraph *
msdag_compile (const MsdagCompileRequest *request, GError **error)
{
  g_autoptr (MsdagCompiledGraph) compiled =
      msdag_compiled_graph_new (request->parsed, request->backend);

  GST_INFO_OBJECT (request->element, "compiling for %" GST_PTR_FORMAT, request->caps);
  g_autoptr (MsdagIr) ir = lower (compiled, request, error);
  if (!ir || !prepare_cuda_memory (compiled, request, error) ||
      !build_engine (compiled, request, g_steal_pointer (&ir), error))
    return NULL;
  return g_steal_pointer (&compiled);
}

gboolean
msdag_compile_check (const MsdagCompileRequest *request, GError **error)
{
  g_autoptr (MsdagCompiledGraph) trial =
      msdag_compiled_graph_new (request->parsed, request->backend);
  g_autoptr (MsdagIr) ir = lower (trial, request, error);

  return ir != NULL;
}

gboolean
msdag_compile_fits_when_turned (const MsdagCompileRequest *request)
{
  MsdagCompileRequest turned = *request;

  if (msdag_caps_get_media (request->caps) != MSDAG_MEDIA_VIDEO)
    return FALSE;
  for (int bits = 0; bits < 8; bits++) {
    g_autoptr (GError) error = NULL;

    /* The first is the request's own. If that fits, the failure had another cause. */
    turned.orientation = (MsdagOrientation){ request->orientation.transpose ^ (bits & 1),
      request->orientation.flip_x ^ (bits >> 1 & 1), request->orientation.flip_y ^ (bits >> 2) };
    if (msdag_compile_check (&turned, &error))
      return bits > 0;
  }
  return FALSE;
}
