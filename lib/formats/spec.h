/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lays specs out, and reads and writes them as text. */
#pragma once

#include "ir/spec.h"

/* Checks format and size, and fills in the layout: consecutive planes, and for video strides
 * rounded up to 4 bytes. */
gboolean msdag_spec_lay_out (MsdagSpec *spec, GError **error);

/* Gives a video spec the format of that `name`, with the range, matrix and chroma site of `input`
 * where those apply to it, and otherwise GStreamer's defaults for its size. `input` may be NULL. */
void msdag_video_set_format (MsdagSpec *spec, const char *name, const MsdagSpec *input);

/* Reads and writes "NV12:1920x1080", "float32:640x480x3", "S16LE:2:48000" and "bytes". Parsing lays
 * the spec out. */
gboolean msdag_spec_parse (MsdagSpec *spec, const char *text, GError **error);
char *msdag_spec_to_string (const MsdagSpec *spec);
