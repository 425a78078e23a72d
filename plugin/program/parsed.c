/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A parsed graph with its params. Immutable, and counted by reference. */
#include "program/parsed.h"

MsdagParsedGraph *
msdag_parsed_graph_new (const char *text, const char *location, gboolean allow_code, guint serial,
    const MsdagParsedGraph *before, GError **error)
{
  MsdagGraph *graph = location ? msdag_graph_load (location, allow_code, error)
                               : msdag_graph_parse (text, allow_code, error);
  if (!graph)
    return NULL;

  MsdagParsedGraph *parsed = g_atomic_rc_box_new0 (MsdagParsedGraph);
  parsed->text = g_strdup (text);
  parsed->location = g_strdup (location);
  parsed->allow_code = allow_code;
  parsed->serial = serial;
  parsed->graph = graph;
  msdag_param_set_init (&parsed->params, graph, before ? &before->params : NULL);
  return parsed;
}

const MsdagSignature *
msdag_parsed_graph_get_signature (MsdagParsedGraph *parsed)
{
  if (g_once_init_enter (&parsed->signature))
    g_once_init_leave (&parsed->signature, msdag_signature_new (parsed->graph));
  return parsed->signature;
}

static void
clear_parsed (gpointer data)
{
  MsdagParsedGraph *parsed = data;

  g_clear_pointer (&parsed->signature, msdag_signature_free);
  msdag_param_set_clear (&parsed->params);
  msdag_graph_unref (parsed->graph);
  g_free (parsed->text);
  g_free (parsed->location);
}

MsdagParsedGraph *
msdag_parsed_graph_ref (MsdagParsedGraph *parsed)
{
  return parsed ? g_atomic_rc_box_acquire (parsed) : NULL;
}

void
msdag_parsed_graph_unref (MsdagParsedGraph *parsed)
{
  if (parsed)
    g_atomic_rc_box_release_full (parsed, clear_parsed);
}
