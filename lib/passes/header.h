/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A header tells the kernels all that changes from batch to batch, so that their launches never do.
 * Each slot has one for a whole batch, and one for each band of a sliced frame. kernel.cu declares
 * the same layout for the device. */
#pragma once

#include "passes/plan.h"

typedef struct {
  guint8 *data;
  gint64 stride;
} MsdagHeaderPlane;

/* For each frame of a batch, there is one for each input. */
typedef struct {
  double time;
  gint32 fields, padding;
} MsdagHeaderFacts;

/* What kernels count, at the start of the arena. */
typedef struct {
  guint64 not_finite, overflows, bad_detections;
} MsdagCounts;

/* One kernel's share of a batch, or of a band. */
typedef struct {
  gint64 first;
  gint32 count, row_begin, row_end, padding;
} MsdagHeaderSpan;

typedef struct {
  /* Each part has at least one entry. `n_frames` sets of planes come first. */
  guint n_frames, n_planes, n_uniforms, n_spans, n_facts;
  gsize uniforms, spans, facts; /* offsets */
  gsize lists;                  /* likewise, of each frame's lists of regions; there may be none */
  gsize size;
  gsize stride;     /* from one header to the next */
  guint for_a_slot; /* how many headers */
} MsdagHeaderLayout;

static inline MsdagHeaderLayout
msdag_header_lay_out (const MsdagPlan *plan)
{
  MsdagHeaderLayout layout = {
    .n_frames = msdag_plan_is_scattered (plan) || msdag_plan_scatters_further (plan)
        ? plan->options.batch_size
        : 1,
    .n_planes = MAX (plan->n_pointers, 1),
    .n_uniforms = MAX (plan->n_uniforms, 1),
    .n_spans = MAX (plan->kernels->len, 1),
    .n_facts = plan->frame_facts ? plan->options.batch_size * plan->ir->inputs->len : 1,
    .for_a_slot = plan->options.slices > 1 ? 1 + plan->options.slices : 1,
  };

  layout.uniforms = (gsize) layout.n_frames * layout.n_planes * sizeof (MsdagHeaderPlane);
  layout.spans = layout.uniforms + layout.n_uniforms * sizeof (double);
  layout.facts = layout.spans + layout.n_spans * sizeof (MsdagHeaderSpan);
  layout.size = layout.lists = layout.facts + layout.n_facts * sizeof (MsdagHeaderFacts);
  if (plan->frame_facts >> MSDAG_FACT_REGIONS & 1)
    layout.size += sizeof (guint32) * plan->options.batch_size * plan->ir->query_words;
  layout.stride = msdag_round_up (layout.size, 256);
  return layout;
}
