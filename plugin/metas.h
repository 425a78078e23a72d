/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries metas from an input buffer to the outputs that it begins. */
#pragma once

#include "caps.h"

/* An empty buffer with the metas that do not describe `buffer`'s memory, or NULL if it has none. */
GstBuffer *msdag_metas_take (GstBuffer *buffer);
/* Adds those that still hold for the output's format, scaled where the size changed. */
void msdag_metas_give (
    GstBuffer *metas, const MsdagFormat *from, GstBuffer *buffer, const MsdagFormat *to);
