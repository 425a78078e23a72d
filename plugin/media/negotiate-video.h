/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Meets what downstream demands of a video output, field by field. */
#pragma once

#include "ir/ir.h"
#include "media/format.h"

/* The fixed caps fields, within one structure of `demands`, that change `output` least. If there
 * are none this returns NULL, and may set `reason` to a sentence that says why. */
GstStructure *msdag_negotiate_video (
    const MsdagOutput *output, const MsdagFormat *input, const GstCaps *demands, char **reason);
/* Completes `format`, which was read from those fields, with what caps do not say. */
void msdag_negotiate_complete_video (MsdagFormat *format, const MsdagOutput *output);
