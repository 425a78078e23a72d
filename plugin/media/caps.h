/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that the element supports, and questions about any caps. */
#pragma once

#include <gst/gst.h>

#include "formats/spec.h"

#define MSDAG_VIDEO_CAPS "video/x-raw"
#define MSDAG_BAYER_CAPS "video/x-bayer"
#define MSDAG_AUDIO_CAPS "audio/x-raw"
#define MSDAG_BYTES_CAPS "application/octet-stream"
/* What rawaudioparse and rawvideoparse call the bytes that they take. */
#define MSDAG_UNPARSED_AUDIO_CAPS "audio/x-unaligned-raw"
#define MSDAG_UNPARSED_VIDEO_CAPS "video/x-unaligned-raw"
#define MSDAG_TENSOR_CAPS "other/tensors"
/* In the caps of audio input: a boolean that makes each pair of channels a complex one. */
#define MSDAG_COMPLEX_FIELD "complex"
#define MSDAG_CUDA_FEATURE "memory:CUDAMemory"

/* As an input: video, which tensors are too; audio; or for any other caps and for NULL, bytes. */
MsdagMedia msdag_caps_get_media (const GstCaps *caps);
/* A bit for each MsdagMedia that `caps` allow, by their names alone. Tensors count as tensors. */
guint msdag_caps_list_media (const GstCaps *caps);
/* The same for caps of an input, where tensors count as video. */
guint msdag_caps_list_input_media (const GstCaps *caps);
/* Whether `caps` are not ANY, and allow tensors. */
gboolean msdag_caps_names_tensors (const GstCaps *caps);
/* Equality for caps that may be NULL. */
gboolean msdag_caps_equal (const GstCaps *a, const GstCaps *b);
/* Whether structure `index` asks for CUDA memory by name. */
gboolean msdag_caps_names_cuda (const GstCaps *caps, guint index);

/* Sets a fraction, or the nearest one if `ratio` does not fit two ints. */
void msdag_structure_set_ratio (GstStructure *fields, const char *name, MsdagRatio ratio);

/* As gst_pad_peer_query_caps(), but an empty answer is checked by asking again. A capsfilter whose
 * caps are set during a query answers with what its old and its new caps have in common. */
GstCaps *msdag_pad_ask_peer (GstPad *pad, GstCaps *filter);
/* Answers a caps query with `caps`, less what its filter rules out. */
void msdag_caps_answer (GstQuery *query, GstCaps *caps);
/* Every input of one media that the element takes. Video does not include tensors here. */
GstCaps *msdag_caps_new_input (MsdagMedia media, gboolean with_cuda);
/* Every output of one media that the element makes. */
GstCaps *msdag_caps_new_output (MsdagMedia media, gboolean with_cuda);
GstCaps *msdag_caps_new_template (GstPadDirection direction, gboolean with_cuda);
