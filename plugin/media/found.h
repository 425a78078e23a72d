/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that a graph has found, as the value of a report and as metas. */
#pragma once

#include <gst/gst.h>

#include "ir/ir.h"

/* What is the same for all the items of a report or a meta. It points into the IR. */
typedef struct {
  const MsdagRegions *regions;
  const char *name;
  MsdagAffine map;   /* to the pixels in which they are given */
  int width, height; /* of a meta's frame */
} MsdagRegionSource;

/* For an `output` of regions. `main_value` is what leaves on src, or NULL if that is the input. */
MsdagRegionSource msdag_region_source_of (const MsdagOutput *output, const MsdagStage *main_value);

/* These take the values of one item. */
void msdag_found_report (
    const MsdagRegionSource *source, const double *values, GstStructure *report);
/* Takes `buffer`, and copies it if it is not writable. */
GstBuffer *msdag_found_attach (
    const MsdagRegionSource *source, const double *values, GstBuffer *buffer);
