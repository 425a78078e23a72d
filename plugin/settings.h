/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's properties. */
#pragma once

#include "passes/plan.h"
#include "types.h"

/* Anything longer means "for ever", and would overflow the sums that it is part of. */
#define MSDAG_LONGEST_BATCH_TIMEOUT (GST_SECOND * 3600 * 24 * 365)

typedef enum {
  MSDAG_CHOICE_AUTO,
  MSDAG_CHOICE_CUDA,
  MSDAG_CHOICE_CPU,
} MsdagBackendChoice;

/* A plain value. */
typedef struct {
  int backend; /* MsdagBackendChoice */
  int cuda_device_id;
  int scheduler; /* MsdagScheduler */
  guint streams, depth, batch_size, slices, threads;
  guint64 batch_timeout, memory_limit;
  gboolean fuse, cuda_graph, allow_code;
  char *trace_file; /* the element's own; NULL in a copy */
} MsdagSettings;

void msdag_settings_install (GObjectClass *klass);
void msdag_settings_init (MsdagSettings *settings);
MsdagSettings msdag_settings_get (MsdagBin *self);
