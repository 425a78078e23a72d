/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers what crosses the bus to stages: the input's unpacking and each output's packing. */
#pragma once

#include "formats/spec.h"
#include "ir/ir.h"

/* Makes the input's ports and its value. Bytes wait for `unpack`. */
void msdag_input_unpack (MsdagGraphInput *input);

/* Decides how a value leaves by default, and lays output->spec out. The message of an error has no
 * position; the caller adds the statement's. */
gboolean msdag_output_describe (MsdagIr *ir, MsdagOutput *output, GError **error);

/* A picture that is made from a tensor leaves as a tensor by default. This makes it leave as video,
 * and leaves any other output as it is. */
gboolean msdag_output_prefer_video (MsdagIr *ir, MsdagOutput *output, GError **error);

/* Makes output->planes: for each plane of output->spec one new map, at the value's pace, whose
 * elements are the plane's bytes. A video plane's y counts its rows. */
void msdag_output_pack (MsdagIr *ir, MsdagOutput *output);

/* What each kind of media supplies to the functions above and to msdag_spec_lay_out(). */
typedef struct {
  gboolean (*lay_out) (MsdagSpec *spec, GError **error);
  void (*unpack) (MsdagGraphInput *input); /* NULL where there is nothing to do */
  /* Completes output->spec, but for the layout. It arrives with `media` and `rate` set, on top of
   * the value's `leaves_as` if there is one. */
  gboolean (*describe) (MsdagIr *ir, MsdagOutput *output, GError **error);
  void (*pack) (MsdagIr *ir, MsdagOutput *output);
} MsdagMediaClass;

extern const MsdagMediaClass msdag_video_class, msdag_audio_class, msdag_bytes_class,
    msdag_tensor_class, msdag_report_class;
/* For input only. */
extern const MsdagMediaClass msdag_tensor_frames_class;

/* Format names in order of preference, NULL at the end. Bayer is for input only. */
const char *const *msdag_video_format_names (void);
const char *const *msdag_bayer_format_names (void);
const char *const *msdag_audio_format_names (void);
