/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts finished video or audio to other caps, with the graph `in` on an engine of its own. */
#pragma once

#include "output/side.h"

/* Compiles a converter for the output called `name`, from `caps` to something that `peer` takes.
 * Its only output has the new caps. */
MsdagCompiledGraph *msdag_converter_new (MsdagOutputSide *side, MsdagOpenBackend *backend,
    const char *name, GstCaps *caps, GstCaps *peer, GError **error);
/* Takes `buffer`, and waits for the result. */
GstBuffer *msdag_converter_run (MsdagCompiledGraph *converter, GstBuffer *buffer, GError **error);
