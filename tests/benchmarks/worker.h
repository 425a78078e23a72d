/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A process that answers requests, so that a crash or a hang costs only one figure. Requests and
 * replies are GstStructures, one a line. A reply has figures, or `error`. */
#pragma once

#include <gio/gio.h>
#include <gst/gst.h>
#include <signal.h>

typedef struct {
  const char *const *command;
  const char *cache;    /* NULL, or the folder for all compiled code */
  double timeout;       /* seconds for each reply */
  GSubprocess *process; /* started when it is needed */
} Worker;

/* Once this is set, as by a signal, no more is measured. */
extern volatile sig_atomic_t worker_interrupted;

GstStructure *worker_ask (Worker *worker, const GstStructure *request);
void worker_stop (Worker *worker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Worker, worker_stop)

/* The other side: makes the measurements named on standard input, until that ends. */
void worker_serve (void);
