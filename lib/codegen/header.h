/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A batch's header tells the kernels all that changes from batch to batch, so that their launches
 * never do. The host writes it into a ring in pinned memory, and the batch's first kernel brings it
 * to the front of the arena. kernel.cu declares the same layout for the device. */
#pragma once

#include "passes/plan.h"

typedef struct {
  guint8 *data; /* of the batch's first item */
  gint64 stride;
} MsdagHeaderPlane;

/* One kernel's share of a batch, or of a band. */
typedef struct {
  gint64 first;
  gint32 count, row_begin, row_end, padding;
} MsdagHeaderSpan;

typedef struct {
  /* Each part has at least one entry. */
  guint n_planes, n_uniforms, n_spans, n_times;
  gsize uniforms, spans, times; /* offsets; planes come first */
  gsize size;
  gsize arena_bytes; /* the header, then the ring's next index and its length, as u32 */
  guint ring_length;
} MsdagHeaderLayout;

static inline MsdagHeaderLayout
msdag_header_lay_out (const MsdagPlan *plan)
{
  MsdagHeaderLayout layout = {
    .n_planes = MAX (plan->n_pointers, 1),
    .n_uniforms = MAX (plan->n_uniforms, 1),
    .n_spans = MAX (plan->kernels->len, 1),
    .n_times = plan->has_timestamps ? plan->options.batch_size : 1,
    .ring_length = plan->options.depth * plan->options.slices,
  };

  layout.uniforms = layout.n_planes * sizeof (MsdagHeaderPlane);
  layout.spans = layout.uniforms + layout.n_uniforms * sizeof (double);
  layout.times = layout.spans + layout.n_spans * sizeof (MsdagHeaderSpan);
  layout.size = layout.times + layout.n_times * sizeof (double);
  layout.arena_bytes = layout.size + 2 * sizeof (guint32);
  return layout;
}
