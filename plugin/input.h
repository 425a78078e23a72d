/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds an input buffer's bytes for the engine, wherever and however they lie. */
#pragma once

#include "setup.h"

/* Takes `buffer`, and sets the planes, `size`, `release` and `owner`. */
gboolean msdag_input_map (
    MsdagInput *input, GstBuffer *buffer, const MsdagSetup *setup, GError **error);
/* Whether it will be staged, and why, for the debug log. */
const char *msdag_input_explain (const MsdagInput *input, const MsdagSetup *setup);

/* Copies the samples of `planar` to `interleaved`, or with `undo` the other way. */
void msdag_samples_interleave (const GstAudioBuffer *planar, guint8 *interleaved, gboolean undo);
