/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* analytics.h in a build without gstreamer-analytics. */
#include "media/analytics.h"

gboolean
msdag_analytics_move (GstMeta *meta, const MsdagGeometry *geometry, GstBuffer *to)
{
  return FALSE;
}

void
msdag_analytics_add (GstBuffer *buffer, GQuark label, GstVideoRectangle box, double score)
{
}

void
msdag_analytics_list (GstBuffer *buffer, GArray *detections)
{
}
