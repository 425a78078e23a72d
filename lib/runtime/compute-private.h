/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shared by compute.c, which sets the lane up, and dispatch.c, which runs it. */
#pragma once

#include "runtime/headers.h"

typedef struct {
  const MsdagStage *stage;
  MsdagLaunch launch;
  MsdagEvent *finished; /* if another stream waits for it */
  gpointer opaque;      /* the handle of an opaque stage, with its arguments: */
  gpointer *arrays;
  double *numbers;
} MsdagKernelLaunch;

struct MsdagCompute {
  MsdagDevice *device;
  const MsdagPlan *plan;
  MsdagModule *module;
  guint8 *arena;
  MsdagHeaders headers;
  guint8 *header;           /* on the device, for the next launch */
  gpointer arguments[2];    /* of every generated kernel: `arena` and `header` */
  MsdagKernelLaunch *steps; /* by kernel */

  /* Either the schedule is a graph on stream 0, one for each header, or it is played on all the
   * streams. */
  MsdagLaunchGraph **graphs;
  guint n_streams;
  MsdagStream *streams[MSDAG_MAX_STREAMS];
  MsdagEvent *borders[MSDAG_MAX_STREAMS]; /* 0: work may begin. Others: the stream is done */
};

/* dispatch.c: makes `graphs`, or the streams after the first and the events. */
gboolean msdag_compute_build_graphs (MsdagCompute *lane, GError **error);
gboolean msdag_compute_build_streams (MsdagCompute *lane, GError **error);
