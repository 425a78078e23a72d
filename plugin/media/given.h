/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the regions that come with a buffer, for the operator `regions`. */
#pragma once

#include <gst/gst.h>

#include "ir/regions.h"

/* Writes the list that `query` asks for, from the metas of a GstBuffer. */
void msdag_given_regions_list (gpointer buffer, const MsdagRegionQuery *query, guint32 *list);
