/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The compiled graph that is running, its back end, and the counts of all that have run. */
#pragma once

#include "program/compiled.h"

#include <stdatomic.h>

/* Counts since the last start. They outlast each graph, and the stop. */
typedef struct {
  MsdagEngineStats retired; /* of engines that are gone */
  guint64 compiles;         /* on devices that are gone */
  guint64 graphs;
  guint serial;                 /* of the last graph */
  const char *backend, *device; /* static or interned */
  guint batch_size, depth;
} MsdagTotals;

typedef struct {
  GMutex lock;
  /* While the pads are active, these two change only under the sink pad's stream lock as well. So
   * the streaming thread reads them without `lock`. */
  MsdagOpenBackend *backend;    /* from the start to the stop */
  MsdagCompiledGraph *compiled; /* NULL until caps have been accepted */
  MsdagTotals totals;

  /* Counts of the input since the last start. These need no lock. */
  _Atomic guint64 buffers, dropped, late;
  _Atomic guint64 packets_lost, packets_dropped, packet_restarts;
  atomic_bool warned_of_values, warned_of_regions;
} MsdagRunning;

void msdag_running_init (MsdagRunning *running);
void msdag_running_clear (MsdagRunning *running);
/* Takes `backend`, and sets the counts to zero. */
void msdag_running_start (MsdagRunning *running, MsdagOpenBackend *backend);
/* Lets go of the graph and the back end, and writes the trace for `element`. */
void msdag_running_stop (MsdagRunning *running, GstElement *element);
/* Takes `compiled`, which may be NULL. Queued jobs keep the old graph alive until they are gone. */
void msdag_running_replace (MsdagRunning *running, MsdagCompiledGraph *compiled);

/* For any thread. These return new references, or NULL. */
MsdagCompiledGraph *msdag_running_get_compiled (MsdagRunning *running);
MsdagParsedGraph *msdag_running_get_parsed (MsdagRunning *running);
MsdagOpenBackend *msdag_running_get_backend (MsdagRunning *running);
/* Posts a warning, once since the start, if `compiled` has met values that are not finite, and one
 * if it has met too many regions. */
void msdag_running_check_values (
    MsdagRunning *running, const MsdagCompiledGraph *compiled, GstElement *element);
/* Launches the batch that is being gathered, so that no task waits for `batch-timeout`. */
void msdag_running_close_batch (MsdagRunning *running);
