/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The channel mask of an audio output, which says what speaker each channel is for. */
#pragma once

#include "media/format.h"

/* The structures of `demands` whose mask an output of `channels` can truly have, each with one mask
 * or none. If a demand is left out, this may set `reason` to a sentence that says why. */
GstCaps *msdag_channels_meet_demands (
    int channels, const MsdagFormat *input, const GstCaps *demands, char **reason);
/* The mask that such an output has unless downstream asks for another. 0 names no speakers. */
guint64 msdag_channels_get_mask (int channels, const MsdagFormat *input);
