/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each output item the stamp of the input buffer in which it begins. */
#pragma once

#include <gst/base/gstqueuearray.h>

#include "media/stamp.h"
#include "program/compiled.h"

/* For one output, the stamps of the input buffers that its coming items may begin in. */
typedef struct {
  GstQueueArray *stamps;
  GQueue delayed; /* stamps of the last frames, which a delayed picture has yet to show */
  guint epoch;
  gboolean broken; /* the next item follows a discontinuity */
} MsdagHistory;

/* The first item of `output` that begins at input item `index` or later. */
static inline gint64
msdag_output_first_item_from (const MsdagCompiledOutput *output, gint64 index)
{
  return msdag_scale_ceil (index, output->pace.n, output->pace.d);
}

void msdag_history_clear (MsdagHistory *history);
void msdag_history_add (
    MsdagHistory *history, const MsdagCompiledOutput *output, const MsdagStamp *stamp);
/* Of `count` items from `first`, how many come before the next jump in time or discontinuity. */
gint64 msdag_history_count_run (
    MsdagHistory *history, const MsdagCompiledOutput *output, gint64 first, gint64 count);
/* Forgets what only the items before `item` need. */
void msdag_history_skip_to (MsdagHistory *history, const MsdagCompiledOutput *output, gint64 item);
/* Describes `count` items from `first` as one buffer. `metas` is borrowed until the next call. */
void msdag_history_get (MsdagHistory *history, const MsdagFormat *input,
    const MsdagCompiledOutput *output, gint64 first, gint64 count, MsdagStamp *stamp);
