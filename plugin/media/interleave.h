/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts between interleaved and non-interleaved audio. */
#pragma once

#include <gst/audio/audio.h>

/* Takes `buffer`. If it has no audio meta, its channels must follow each other with no gaps.
 * Returns NULL if it cannot be mapped. */
GstBuffer *msdag_audio_interleave (GstBuffer *buffer, const GstAudioInfo *info);
/* A new non-interleaved buffer, with an audio meta, from `count` interleaved samples. */
GstBuffer *msdag_audio_deinterleave (const GstAudioInfo *info, guint8 *samples, gsize count);
