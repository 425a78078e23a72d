/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives finished audio another rate or other channels, with GStreamer's audio converter. */
#pragma once

#include <gst/gst.h>

typedef struct MsdagRateConverter MsdagRateConverter;

/* Converts from `caps` to the nearest audio that `peer` takes, which is put in `agreed`. Returns
 * NULL if there is none. */
MsdagRateConverter *msdag_rate_converter_new (
    const GstCaps *caps, const GstCaps *peer, GstCaps **agreed);
void msdag_rate_converter_free (MsdagRateConverter *self);
/* Takes `buffer`. The filter holds back the last samples, so the result may be NULL. */
GstBuffer *msdag_rate_converter_run (MsdagRateConverter *self, GstBuffer *buffer);
/* Returns the samples that were held back, or NULL, and starts afresh. */
GstBuffer *msdag_rate_converter_finish (MsdagRateConverter *self);
