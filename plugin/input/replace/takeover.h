/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What happens between two buffers: a pending graph takes over, and changes downstream and on the
 * further inputs are followed. For the streaming thread. */
#pragma once

#include "input/replace/replacer.h"

/* Does what is due before `*buffer` is submitted. It may submit the buffer's first bytes itself,
 * and replace `*buffer` with the rest. */
GstFlowReturn msdag_replacer_prepare (MsdagReplacer *self, GstBuffer **buffer);

/* Waits for the further inputs to reach `span`, and follows a change of their formats. Returns what
 * msdag_aligner_wait() does, or MSDAG_FLOW_AGAIN if it has replaced the graph, which must then be
 * prepared. */
#define MSDAG_FLOW_AGAIN GST_FLOW_CUSTOM_SUCCESS_2
GstFlowReturn msdag_replacer_line_up (
    MsdagReplacer *self, const MsdagSpan *span, gboolean may_defer);

/* Whether msdag_replacer_prepare() has anything to do. */
static inline gboolean
msdag_replacer_must_prepare (MsdagReplacer *self)
{
  return self->attention || self->error->posted || !self->feed->is_reset || self->feed->awaits_tag;
}
