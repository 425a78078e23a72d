/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The graph that the user asks for, through `dag`, `location`, `params` and the child objects.
 *
 * While the element is stopped, parsing waits until the graph is needed, so that the order of
 * properties does not matter, and mistakes are reported at the start. */
#pragma once

#include "common/settings.h"
#include "program/parsed.h"

#define MSDAG_DEFAULT_GRAPH "in"

typedef struct {
  GstElement *element; /* a GstChildProxy */
  MsdagSettingsStore *settings;

  GMutex lock; /* for all that follows */
  gboolean running;
  char *text, *location;
  gboolean stale;                  /* they have not been parsed */
  GError *error;                   /* why they do not parse */
  MsdagParsedGraph *wanted;        /* the last graph that parsed */
  MsdagParsedGraph *compiled_last; /* the newest graph that compiled since the start, or NULL */
  char *params;                    /* set while stopped, and not yet applied */
  GHashTable *missed; /* names of children that were asked for while stopped, and did not exist */
  guint serial;
} MsdagGraphProperties;

void msdag_graph_properties_init (
    MsdagGraphProperties *self, GstElement *element, MsdagSettingsStore *settings);
void msdag_graph_properties_clear (MsdagGraphProperties *self);

/* Returns TRUE if the element is started and the graph parses, so that it should take over. */
gboolean msdag_graph_properties_set_source (
    MsdagGraphProperties *self, const char *text, const char *location);
char *msdag_graph_properties_get_source (MsdagGraphProperties *self, gboolean location);
void msdag_graph_properties_set_params (MsdagGraphProperties *self, const char *text);
char *msdag_graph_properties_get_params (MsdagGraphProperties *self);
/* A new reference to the child object of this name, or NULL. */
GObject *msdag_graph_properties_find_child (MsdagGraphProperties *self, const char *name);

/* A new reference to the wanted graph. NULL only while stopped, for a graph that does not parse. */
MsdagParsedGraph *msdag_graph_properties_get (MsdagGraphProperties *self);

/* Reads the graph and its files afresh. */
gboolean msdag_graph_properties_start (MsdagGraphProperties *self, GError **error);
void msdag_graph_properties_stop (MsdagGraphProperties *self);

void msdag_graph_properties_note_compiled (MsdagGraphProperties *self, MsdagParsedGraph *parsed);
/* After `failed` did not compile, sets the properties back to the newest graph that did, and posts
 * `error` as a warning. Does nothing if there is no such graph, or if another is wanted by now. */
void msdag_graph_properties_revert (
    MsdagGraphProperties *self, MsdagParsedGraph *failed, const GError *error);
