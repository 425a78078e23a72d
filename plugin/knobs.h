/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A knob is the child object that holds a param's value. It lasts from graph to graph. */
#pragma once

#include "language/graph.h"
#include "types.h"

typedef struct MsdagKnob MsdagKnob;
/* What an element's knobs share, so that several can change between the same two buffers. */
typedef struct MsdagPanel MsdagPanel;

/* One graph's knobs. */
typedef struct {
  MsdagPanel *panel;
  const MsdagParam *params;
  MsdagKnob **knobs; /* GstObjects, named after their params */
  guint count;
} MsdagKnobs;

/* Their values as last read. */
typedef struct {
  double *values;
  guint changes;
  gboolean valid;
} MsdagReading;

/* Shares the knobs of `before`, which may be NULL, that have the same names. */
void msdag_knobs_init (MsdagKnobs *knobs, const MsdagGraph *graph, const MsdagKnobs *before);
void msdag_knobs_clear (MsdagKnobs *knobs);
MsdagKnob *msdag_knobs_find (const MsdagKnobs *knobs, const char *name);
/* Makes knobs that nobody has set show this graph's values. */
void msdag_knobs_show_defaults (const MsdagKnobs *knobs);

/* From and to "level=0.3, gain=2". */
gboolean msdag_knobs_parse (
    const MsdagKnobs *knobs, const MsdagGraph *graph, const char *text, GError **error);
char *msdag_knobs_to_string (const MsdagKnobs *knobs);

/* Runs control bindings for `stream_time`, and brings `reading` up to date. A value outside its
 * range is clamped, with a warning from `element` unless a binding gave it. */
void msdag_knobs_read (
    const MsdagKnobs *knobs, GstClockTime stream_time, MsdagReading *reading, gpointer element);
