/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shared by compute.c, which sets the lane up, and dispatch.c, which runs it. */
#pragma once

#include "runtime/bundles.h"
#include "runtime/headers.h"

typedef struct {
  const MsdagStage *stage;
  MsdagLaunch launch;
  gpointer opaque; /* the handle of an opaque stage, with its arguments: */
  gpointer *arrays;
  double *numbers;
} MsdagKernelLaunch;

typedef struct {
  MsdagLaunchGraph **graphs; /* one for each header, if the bundle has several kernels */
  MsdagEvent *finished;      /* if another stream waits for it */
} MsdagBundleLaunch;

struct MsdagCompute {
  MsdagDevice *device;
  const MsdagPlan *plan;
  MsdagModule *module;
  guint8 *arena;
  MsdagHeaders headers;
  guint8 *header;           /* on the device, for the next launch */
  gpointer arguments[2];    /* of every generated kernel: `arena` and `header` */
  MsdagKernelLaunch *steps; /* by kernel */

  GPtrArray *bundles;          /* MsdagBundle */
  MsdagBundleLaunch *launches; /* by bundle */
  guint n_streams;
  MsdagStream *streams[MSDAG_MAX_STREAMS];
  MsdagEvent *borders[MSDAG_MAX_STREAMS]; /* 0: work may begin. Others: the stream is done */
};

/* dispatch.c: makes the bundles, their graphs and events, and the streams after the first. */
gboolean msdag_compute_prepare_dispatch (MsdagCompute *lane, gboolean as_graphs, GError **error);
