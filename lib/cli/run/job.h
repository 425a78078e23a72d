/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run of one graph: its inputs and outputs, and the pipeline between them. */
#pragma once

#include "cli/run/console.h"
#include "cli/run/output.h"
#include "language/graph.h"

typedef struct {
  MsdagGraph *graph;
  MsdagClaims *claims;
  GPtrArray *sources; /* MsdagSource: `in`, and then the further inputs in the graph's order */
  GPtrArray *outputs; /* MsdagFileOutput */
  gboolean no_sound;
  MsdagConsole console;

  GstElement *pipeline;
  GstElement *element; /* it joins the pipeline when the sources are ready */
  GstPad *lead;        /* from then on, the pad of the stream that is `in` */
  gboolean interrupted;
} MsdagJob;

/* wiring.c. The graph is the file `path`, or if that is NULL, `text`. */
gboolean msdag_job_set_graph (MsdagJob *job, const char *path, const char *text, GError **error);
/* The first adds the sources. When they are all ready, the second adds the rest. */
gboolean msdag_job_add_sources (MsdagJob *job, GError **error);
gboolean msdag_job_connect (MsdagJob *job, GError **error);

/* play.c. Runs the pipeline to its end or to Ctrl-C, and puts the outputs in place. */
gboolean msdag_job_play (MsdagJob *job, GError **error);

/* recording.c. Where an input is a SigMF recording or a .npy, has the graph read it as its
 * metadata says. `path` and `text` are as above. It may change the working directory. */
gboolean msdag_job_read_recordings (
    MsdagJob *job, const char *path, const char *text, GError **error);
