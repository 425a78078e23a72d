/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ranks video formats by how much of a picture they would lose. */
#pragma once

#include "formats/video/format.h"

/* The lower, the better `format` suits `output`, which still has its default spec. `input` is the
 * spec of the graph's input. */
guint64 msdag_format_loss (
    const MsdagVideoFormat *format, const MsdagOutput *output, const MsdagSpec *input);
