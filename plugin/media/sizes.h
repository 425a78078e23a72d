/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of caps that only a graph can change: the size of an item, which is that of a frame or
 * the channels of a sample, and the rate. */
#pragma once

#include <gst/gst.h>

/* What is left of `input`, video or audio, if it must have a size or a rate, or both, that `taken`
 * allows. With `may_turn`, its width and height may also be the other way round. */
GstCaps *msdag_sizes_narrow (
    GstCaps *input, const GstCaps *taken, gboolean size, gboolean rate, gboolean may_turn);
/* Whether all of `offered` has the media, size and rate of `caps`, which are fixed. */
gboolean msdag_sizes_are_settled (const GstCaps *offered, const GstCaps *caps);
