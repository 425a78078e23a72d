/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A parsed graph with its params. Immutable, and counted by reference. */
#pragma once

#include "program/params.h"
#include "program/signature.h"

typedef struct {
  char *text, *location; /* one is NULL */
  gboolean allow_code;
  guint serial; /* a graph that was parsed later has a higher one */
  MsdagGraph *graph;
  MsdagParamSet params;
  MsdagSignature *signature; /* NULL until someone asks */
} MsdagParsedGraph;

/* Parses the file at `location`, or `text` if that is NULL. Params keep the child objects that they
 * had in `before`, which may be NULL. */
MsdagParsedGraph *msdag_parsed_graph_new (const char *text, const char *location,
    gboolean allow_code, guint serial, const MsdagParsedGraph *before, GError **error);
/* The first call works it out, and later ones cost nothing. */
const MsdagSignature *msdag_parsed_graph_get_signature (MsdagParsedGraph *parsed);
MsdagParsedGraph *msdag_parsed_graph_ref (MsdagParsedGraph *parsed);
void msdag_parsed_graph_unref (MsdagParsedGraph *parsed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagParsedGraph, msdag_parsed_graph_unref)
