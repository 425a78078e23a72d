/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replaces the graph on the streaming thread, when the input's caps or orientation change. */
#pragma once

#include "input/replace/replacer.h"

/* Compiles for `caps`, unless the running graph has the same. */
GstFlowReturn msdag_replacer_set_caps (MsdagReplacer *self, GstCaps *caps);
/* Notes the orientation, for which msdag_replacer_settle() will compile. */
void msdag_replacer_set_tags (MsdagReplacer *self, const MsdagOrientationTags *tags);
/* Stops waiting for an orientation tag: compiles for the tags that have come, posts an error that
 * was held back, and lets the source pads have their caps. */
GstFlowReturn msdag_replacer_settle (MsdagReplacer *self);
/* Compiles a graph that takes bytes, unless one runs. Bytes need no caps, so this may be the only
 * way for the source pads to get theirs before a gap. */
void msdag_replacer_start_without_caps (MsdagReplacer *self);

/* Pushes the last results of the running graph, then compiles for `caps`. If the graph must wait
 * for an orientation tag or for further inputs, this succeeds but leaves none running. */
GstFlowReturn msdag_replacer_renegotiate (MsdagReplacer *self, GstCaps *caps);
/* Takes `compiled`, and makes it the running graph. */
void msdag_replacer_install (MsdagReplacer *self, MsdagCompiledGraph *compiled);
