/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between a format's words and its samples, as the format's description says. */
#pragma once

#include "formats/video/format.h"

/* Component `index` of a video input, as whole levels at that component's own size. */
MsdagStage *msdag_planes_read (MsdagGraphInput *input, int index);

/* A component's levels: a channel of a stage at that component's own size. They are not rounded
 * yet, but they round to levels that the format has. */
typedef struct {
  MsdagStage *stage;
  int channel;
} MsdagSamples;

/* Plane `index` of `spec`, at the pace of `like`, from the four components' `samples`. */
MsdagStage *msdag_planes_write (
    const MsdagSpec *spec, int index, const MsdagSamples *samples, MsdagStage *like);
