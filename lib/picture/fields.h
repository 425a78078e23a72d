/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interlaced pictures. Whatever would mix the two fields of a frame takes a deinterlaced one. */
#pragma once

#include "ir/ir.h"

/* One progressive frame for each frame of `image`, at the time of its first field. Anything that is
 * not an interlaced picture is returned as it is, NULL too. */
MsdagStage *msdag_picture_deinterlace (MsdagStage *image);

/* If `stage` deinterlaces, it now reads the last frame from a delay, which is returned; otherwise
 * NULL. For a complete graph only, as a move that is repeated gets a new read 0 and no other. */
MsdagStage *msdag_picture_detach_last_frame (MsdagStage *stage);

/* For `operands` that are about to be combined pixel by pixel: unless the same rows belong to the
 * same field in all of them, deinterlaces those that are interlaced. */
void msdag_picture_align_fields (MsdagStage **operands, guint count);

/* For `image`, whose frames are about to be combined with earlier ones: deinterlaces it if some
 * frames are interlaced and others not. */
MsdagStage *msdag_picture_steady_fields (MsdagStage *image);

/* Defines BY_FIELD for the code of `stage`: 1 if that input's frame is two fields, else 0. */
void msdag_stage_define_by_field (MsdagStage *stage, guint input, MsdagInterlacing interlacing);
