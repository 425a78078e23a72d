/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The measurements that a worker makes. Each reads a request and adds its figures to `reply`; the
 * main one is named `value`. */
#pragma once

#include "stream.h"

typedef gboolean (*Measure) (const GstStructure *request, GstStructure *reply, GError **error);

/* The next five read the stream's `in-caps`, `out-caps`, `pads`, `pad-caps`, `size`, `pool` and
 * `on-device`, which are as in StreamSetup, and `elements` and `seconds`. `reference` is the
 * elements that make the right output where the `job` has no formula, or NULL to leave a peer's
 * output unchecked. With `cuda-caps`, both ends use CUDA memory and map it. */

/* Input buffers a second, over `instances` streams. Also `cores`, `batch` (buffers in each), and
 * the bytes `up`, `down` and `staged` for each buffer. */
gboolean measure_rate (const GstStructure *request, GstStructure *reply, GError **error);
/* Median microseconds for one frame at a time, and `p99`. */
gboolean measure_latency (const GstStructure *request, GstStructure *reply, GError **error);
/* Seconds to the first output, from `since`, a stream_now(). */
gboolean measure_first_frame (const GstStructure *request, GstStructure *reply, GError **error);
/* Resident bytes after ten million buffers, and `earlier`, after one million. */
gboolean measure_memory (const GstStructure *request, GstStructure *reply, GError **error);
/* Buffers a second, and the median `ratio` of that to the rate of the elements in `rival`, with a
 * 95% interval from `lower` to `upper`. It goes on for longer while that interval holds `bound`,
 * and checks no output. */
gboolean measure_turns (const GstStructure *request, GstStructure *reply, GError **error);

/* Seconds to parse, lower and plan a graph of `nodes`. */
gboolean measure_planning (const GstStructure *request, GstStructure *reply, GError **error);
/* Microseconds that a GPU's plan expects for a frame of the `job`, in CUDA memory. */
gboolean measure_estimate (const GstStructure *request, GstStructure *reply, GError **error);
/* The index of the first of `feeds` that the graph at `path` takes, if it takes any, and the number
 * of `streams` in a GPU's plan for that. Further inputs are like the first, and have the `pads`. */
gboolean measure_feed (const GstStructure *request, GstStructure *reply, GError **error);

/* Keeps CUDA's primary context open from here on. Gives the `card`'s name. */
gboolean measure_card (const GstStructure *request, GstStructure *reply, GError **error);
/* Buffers a second of `up` and `down` bytes, copied at once between pinned and device memory. */
gboolean measure_bus (const GstStructure *request, GstStructure *reply, GError **error);
/* Microseconds for a frame of the `job` with NPP. Without NPP there is no figure, and no error. */
gboolean measure_npp (const GstStructure *request, GstStructure *reply, GError **error);
/* Pictures a second through the face model at `path`, in batches of `batch`, perhaps `on-gpu`. */
gboolean measure_model (const GstStructure *request, GstStructure *reply, GError **error);

/* A stream through the elements in that `field` of the request. `ring` is as in StreamSetup. */
Stream *measure_open (const GstStructure *request, const char *field, guint ring, GError **error);

/* Each figure is the median of this many runs. */
#define MEASURE_RUNS 5

/* Sorts `values`, and returns the one that has `fraction` of them below it. */
double measure_quantile (double *values, gsize count, double fraction);
/* Any numeric field, or NaN. */
double measure_get (const GstStructure *structure, const char *field);
void measure_set (GstStructure *structure, const char *field, double value);
