/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers a picture to the planes of a video output. */
#pragma once

#include "ir/ir.h"

void msdag_video_pack (MsdagIr *ir, MsdagOutput *output);
/* Whether `image` is demosaiced if it leaves in a colour format. */
gboolean msdag_video_shows_mosaic (const MsdagStage *image);
