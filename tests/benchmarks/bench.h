/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One run of the benchmark: its options, and the figures that it gets from its workers. Each
 * figure is measured once, and is NaN when it failed or cannot be had on this machine. */
#pragma once

#include "jobs.h"
#include "report.h"
#include "worker.h"

#include <signal.h>

typedef enum {
  INPUT_POOL,
  INPUT_PAGEABLE,
} Input;

typedef struct {
  const char *source;   /* the project's folder */
  const char *only;     /* NULL, or the name of the one kind of input to measure */
  const char *settings; /* more properties for the element */
  double seconds;
  gboolean peers;
  int rehearse;                          /* 0, or the N of --rehearse */
  const char *face_model, *object_model; /* files, or NULL */

  char *card; /* NULL without a GPU */
  Worker worker, cupy;
  GHashTable *replies;
  GstStructure *remembered;
  Report report;
} Bench;

extern const char *const input_names[];

void bench_start (Bench *bench);
/* Prints the report. FALSE if a measurement failed. */
gboolean bench_finish (Bench *bench);

gboolean bench_wants (const Bench *bench, Input input);
gboolean bench_has_cuda_memory (const Bench *bench);

/* The element as for gst-launch, with these properties besides the job's and the user's. */
char *bench_describe (const Bench *bench, const Job *job, const char *properties);
/* A request to measure that element. */
GstStructure *bench_request (
    const Bench *bench, const char *kind, const Job *job, Input input, const char *properties);
/* Takes the request. The reply is the bench's. */
const GstStructure *bench_ask (Bench *bench, Worker *worker, GstStructure *request);

/* The element's rate, which also gets a row in the report. */
double bench_rate (
    Bench *bench, const Job *job, Input input, const char *properties, guint instances);
/* For the bytes that the element moved in its first run of the job. */
double bench_bus_limit (Bench *bench, const Job *job);
/* The `kind` of measurement on other elements, if those are installed. */
double bench_peer (
    Bench *bench, const char *kind, const Job *job, Input input, const char *elements);
double bench_cupy (Bench *bench, const Job *job);
/* Microseconds for a frame. */
double bench_npp (Bench *bench, const Job *job);

/* Keeps a job's figure for a later part that runs with the same settings. */
void bench_remember (Bench *bench, const char *job, const char *what, double figure);
double bench_recall (const Bench *bench, const char *job, const char *what);

/* As report_target(), with the job's name, if there is a job, and the user's settings. */
void bench_target (Bench *bench, const Job *job, const char *what, const char *unit, double figure,
    const char *against_what, double against, Bound bound, double ratio);
/* Holds the element's rate from a pool to `ratio` times the bus limit, and returns that rate. */
double bench_against_bus (Bench *bench, const Job *job, double ratio);
