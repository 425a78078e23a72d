/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of interlaced frames, as caps and buffer flags tell of them. */
#pragma once

#include "ir/description.h"
#include "media/format.h"

/* The buffer flags for what the video meta of `buffer` says of its fields. */
guint msdag_fields_get_meta_flags (GstBuffer *buffer);
/* The MsdagFrameFields of a frame of `format` that has these buffer flags. */
guint msdag_fields_of_frame (const MsdagFormat *format, guint flags);
/* The buffer flags for `picture` in the format `to`, when it was made from a frame of `from` that
 * had `flags`. */
guint msdag_fields_relabel (
    guint flags, const MsdagFormat *from, const MsdagPicture *picture, const MsdagFormat *to);
