/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Maps an input buffer for the engine, in any kind of memory and with any strides. */
#pragma once

#include "program/compiled.h"

/* Takes `buffer`, and sets the planes, `size`, the regions, `release` and `owner` of `input`. */
gboolean msdag_input_map (MsdagInput *input, GstBuffer *buffer, const MsdagFormat *format,
    const MsdagOpenBackend *backend, GError **error);
/* Whether it will be staged, and why, for the debug log. */
const char *msdag_input_explain (const MsdagInput *input, const MsdagCompiledGraph *compiled);
