/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The child objects that hold the values of a graph's params.
 *
 * A child object lasts from one graph to the next if both have a param of its name. */
#pragma once

#include <gst/gst.h>

#include "language/graph.h"

typedef struct MsdagParamObject MsdagParamObject;
/* One lock for all of an element's params, so that several can change between the same buffers. */
typedef struct MsdagParamLock MsdagParamLock;

/* The params of one graph. */
typedef struct {
  MsdagParamLock *shared;
  const MsdagParam *params;
  MsdagParamObject **objects; /* GstObjects, named after their params */
  guint count;
} MsdagParamSet;

/* The values that the streaming thread last read. */
typedef struct {
  double *values;
  guint changes;
  gboolean valid;
} MsdagParamValues;

/* Reuses the child objects of `before`, which may be NULL, where the names are the same. */
void msdag_param_set_init (
    MsdagParamSet *set, const MsdagGraph *graph, const MsdagParamSet *before);
void msdag_param_set_clear (MsdagParamSet *set);
MsdagParamObject *msdag_param_set_find (const MsdagParamSet *set, const char *name);
/* Gives each child object that nobody has set the value that this graph declares. */
void msdag_param_set_show_defaults (const MsdagParamSet *set);

/* From and to "level=0.3, gain=2". */
gboolean msdag_param_set_parse (
    const MsdagParamSet *set, const MsdagGraph *graph, const char *text, GError **error);
char *msdag_param_set_to_string (const MsdagParamSet *set);

/* Runs control bindings for `stream_time`, and brings `current` up to date. A value outside its
 * range is clamped, with a warning from `element` unless a binding gave it. */
void msdag_param_set_read (const MsdagParamSet *set, GstClockTime stream_time,
    MsdagParamValues *current, GstElement *element);
