/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the buffers that leave from a job's results. */
#pragma once

#include "media/stamp.h"
#include "program/compiled.h"

/* A buffer with `count` items of `result`, after the first `skipped`. */
GstBuffer *msdag_buffer_wrap (
    const MsdagFormat *format, const MsdagResult *result, gint64 skipped, gint64 count);
/* Gives `buffer` the times, flags and metas of `stamp`, as they hold for `output`. */
void msdag_buffer_label (GstBuffer *buffer, const MsdagStamp *stamp, const MsdagFormat *input,
    const MsdagCompiledOutput *output);
/* Gives a buffer for `src` the regions of the graph's `meta` statements. `item` is its place among
 * the items of `out`, or else of the input. Takes `buffer`, and copies it if it is not writable. */
GstBuffer *msdag_buffer_add_regions (
    GstBuffer *buffer, const MsdagCompiledGraph *compiled, const MsdagJob *job, gint64 item);
