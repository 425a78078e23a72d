/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The orientation of a photograph, which GStreamer's JPEG decoder does not read. */
#pragma once

#include <glib.h>

/* As the value of GStreamer's tag, or NULL if it is upright. The first `size` bytes may be enough.
 */
const char *msdag_exif_find_orientation (const guint8 *jpeg, gsize size);
