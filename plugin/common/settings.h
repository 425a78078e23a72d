/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of the properties that are set while the element is stopped. */
#pragma once

#include <gst/gst.h>

#include "passes/plan.h"

/* Anything longer means "for ever", and would overflow the sums that it is part of. */
#define MSDAG_LONGEST_BATCH_TIMEOUT (GST_SECOND * 3600 * 24 * 365)

typedef enum {
  MSDAG_CHOICE_AUTO,
  MSDAG_CHOICE_CUDA,
  MSDAG_CHOICE_CPU,
} MsdagBackendChoice;

typedef struct {
  int backend; /* MsdagBackendChoice */
  int cuda_device_id;
  int scheduler; /* MsdagScheduler */
  guint streams, depth, batch_size, slices, threads;
  guint64 batch_timeout, memory_limit;
  gboolean fuse, cuda_graph, allow_code;
} MsdagSettings;

typedef struct {
  GMutex lock;
  MsdagSettings values;
  char *trace_file;
} MsdagSettingsStore;

/* Gives every setting its default. */
void msdag_settings_init (MsdagSettingsStore *store);
void msdag_settings_clear (MsdagSettingsStore *store);
/* These return copies, and any thread may call them. */
MsdagSettings msdag_settings_get (MsdagSettingsStore *store);
char *msdag_settings_dup_trace_file (MsdagSettingsStore *store);
