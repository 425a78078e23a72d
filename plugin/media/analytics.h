/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves, reads and adds the results in analytics metas. analytics-absent.c stands in for
 * analytics.c in a build without gstreamer-analytics. */
#pragma once

#include "media/geometry.h"

typedef struct {
  GQuark label;
  GstVideoRectangle box;
  double score;
  int class;
} MsdagDetection;

/* Gives `to` the results of the GstAnalyticsRelationMeta `meta` that the output shows, in their new
 * places. `geometry` must be affine. Returns FALSE in a build that cannot. */
gboolean msdag_analytics_move (GstMeta *meta, const MsdagGeometry *geometry, GstBuffer *to);
/* Adds a detection to the buffer's analytics meta, which it makes if there is none. */
void msdag_analytics_add (GstBuffer *buffer, GQuark label, GstVideoRectangle box, double score);
/* Appends a MsdagDetection of class 0 for each detection in the buffer's analytics metas. */
void msdag_analytics_list (GstBuffer *buffer, GArray *detections);
