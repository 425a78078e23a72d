/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a further input is taken to be before it has caps, and to show before it has a frame. */
#pragma once

#include "language/graph.h"
#include "media/format.h"

/* Of the caps that upstream of `pad` can make, those that are nearest to `lead`, the caps of `in`.
 * Colour video has alpha if it can, so that it hides nothing. `pad` and `lead` may be NULL. */
GstCaps *msdag_stand_in_choose_caps (GstPad *pad, const MsdagGraph *graph, GstCaps *lead);
/* A black frame, which is transparent if the format has alpha. */
GstBuffer *msdag_stand_in_new_frame (const MsdagFormat *format);
