/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph compiled for one input and one choice of output caps. Counted by reference. */
#include "program/compiled.h"

#include "media/caps.h"
#include "media/orientation.h"

gboolean
msdag_input_caps_equal (const MsdagInputCaps *a, const MsdagInputCaps *b)
{
  return msdag_caps_equal (a->caps, b->caps) &&
      msdag_orientation_equal (a->orientation, b->orientation);
}

gboolean
msdag_input_caps_suit (const MsdagInputCaps *given, const MsdagFormat *format)
{
  return format->spec.media == MSDAG_MEDIA_BYTES ||
      msdag_input_caps_equal (given, &(MsdagInputCaps){ format->caps, format->spec.orientation });
}

static void
clear_input_caps (gpointer given)
{
  gst_clear_caps (&((MsdagInputCaps *) given)->caps);
}

GArray *
msdag_input_caps_array_new (void)
{
  GArray *array = g_array_new (FALSE, FALSE, sizeof (MsdagInputCaps));

  g_array_set_clear_func (array, clear_input_caps);
  return array;
}

MsdagCompiledGraph *
msdag_compiled_graph_new (MsdagParsedGraph *parsed, MsdagOpenBackend *backend)
{
  MsdagCompiledGraph *compiled = g_atomic_rc_box_new0 (MsdagCompiledGraph);

  compiled->parsed = msdag_parsed_graph_ref (parsed);
  compiled->backend = msdag_open_backend_ref (backend);
  return compiled;
}

static void
clear_compiled (gpointer data)
{
  MsdagCompiledGraph *compiled = data;
  guint64 bytes = compiled->plan ? msdag_plan_get_bytes (compiled->plan) : 0;

  g_clear_pointer (&compiled->engine, msdag_engine_free);
  compiled->backend->planned -= bytes;
  for (guint i = 0; i < compiled->n_outputs; i++) {
    MsdagCompiledOutput *output = &compiled->outputs[i];
    gst_clear_caps (&output->format.caps);
    gst_clear_caps (&output->choices);
    if (output->pool)
      gst_buffer_pool_set_active (output->pool, FALSE);
    gst_clear_object (&output->pool);
  }
  g_free (compiled->outputs);
  for (guint i = 0; i < compiled->n_further; i++)
    gst_clear_caps (&compiled->further[i].caps);
  g_free (compiled->further);
  gst_clear_caps (&compiled->input.caps);
  msdag_open_backend_unref (compiled->backend);
  msdag_parsed_graph_unref (compiled->parsed);
}

MsdagCompiledGraph *
msdag_compiled_graph_ref (MsdagCompiledGraph *compiled)
{
  return compiled ? g_atomic_rc_box_acquire (compiled) : NULL;
}

void
msdag_compiled_graph_unref (MsdagCompiledGraph *compiled)
{
  if (compiled)
    g_atomic_rc_box_release_full (compiled, clear_compiled);
}

int
msdag_compiled_graph_find_output (const MsdagCompiledGraph *compiled, const char *name)
{
  for (guint i = 0; i < compiled->n_outputs; i++)
    if (!compiled->outputs[i].is_report && g_str_equal (compiled->outputs[i].name, name))
      return (int) i;
  return -1;
}

gboolean
msdag_compiled_graph_turns_upright (const MsdagCompiledGraph *compiled, const char *name)
{
  int index = msdag_compiled_graph_find_output (compiled, name);

  if (index < 0 || compiled->input.spec.media != MSDAG_MEDIA_VIDEO)
    return FALSE;

  const MsdagCompiledOutput *output = &compiled->outputs[index];
  return !output->is_input || output->format.spec.media != MSDAG_MEDIA_VIDEO;
}

const MsdagFormat *
msdag_compiled_graph_get_format (const MsdagCompiledGraph *compiled, const char *name)
{
  int index = msdag_compiled_graph_find_output (compiled, name);

  if (index >= 0)
    return &compiled->outputs[index].format;
  return g_str_equal (name, MSDAG_MAIN_OUTPUT) ? &compiled->input : NULL;
}
