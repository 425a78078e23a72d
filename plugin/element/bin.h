/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The msdagbin element: its parts, its threads and its locks. Only this folder sees the struct.
 *
 *   input/sink-pad.c -> input/jobs.c -> engine -> output/queues.c -> output/deliver.c -> downstream
 *   the streaming thread                                             one task for each source pad
 *
 * The streaming thread, which is upstream's, submits each buffer to the engine and queues the job
 * for every source pad. The pad's task waits for the job and pushes its result. Serialized events
 * use the same queues. A worker, in input/replace, compiles a graph that is set while playing.
 *
 * The thread of a further input only fills a queue, from which the streaming thread takes what
 * belongs to each buffer: see input/further/aligner.h.
 *
 * LOCK ORDER: the stream lock of `sink`, then graph.lock, then any one of the others: the object
 * lock, aligner.queues.lock, settings.lock, running.lock, replacer.machine.lock,
 * output_side.queues.lock and the params' lock. Only a stream lock is ever held across a push, a
 * peer query, a message, a signal or a call to the engine. With a further pad's stream lock, that
 * of `sink` is only tried. */
#pragma once

#include "input/sink-pad.h"
#include "output/side.h"

typedef struct {
  GstElement element;
  MsdagSettingsStore settings;
  MsdagStreamError error;
  MsdagPipelineContext cuda;
  MsdagGraphProperties graph;
  MsdagRunning running;
  MsdagOutputSide output_side;
  MsdagQos qos;
  MsdagAligner aligner;
  MsdagReplacer replacer;
  MsdagSinkPad *sink;

  /* The last seek that upstream took. Under the object lock. */
  guint32 seek_seqnum;
  gconstpointer seek_pad; /* the source pad that it came by */
} MsdagBin;
