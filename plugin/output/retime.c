/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives finished video another frame rate, by repeating frames or leaving some out. */
#include "output/retime.h"

#include <math.h>

#include "media/caps.h"
#include "media/demand.h"
#include "media/stamp.h"

/* Timestamps are rounded, to whole milliseconds at worst. */
#define ROUNDING GST_MSECOND

GstCaps *
msdag_retimer_init (MsdagRetimer *self, const GstCaps *caps, const GstCaps *peer)
{
  int frames = 0, seconds = 1;

  gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);

  const MsdagRatio own = msdag_ratio (frames, seconds);
  MsdagRatio nearest = own;
  double least = INFINITY;
  for (guint i = 0; i < gst_caps_get_size (peer); i++) {
    const GstStructure *demand = gst_caps_get_structure (peer, i);
    g_autoptr (GArray) rates = msdag_demand_list_fractions (demand, "framerate", own);

    if (!gst_structure_has_name (demand, MSDAG_VIDEO_CAPS) || rates->len == 0)
      continue;

    const MsdagRatio rate = g_array_index (rates, MsdagRatio, 0);
    const double distance = fabs (msdag_ratio_value (rate) - msdag_ratio_value (own));
    if (distance < least) {
      least = distance;
      nearest = rate;
    }
  }
  if (msdag_ratio_equal (nearest, own))
    return NULL;

  GstCaps *retimed = gst_caps_copy (caps);
  msdag_structure_set_ratio (gst_caps_get_structure (retimed, 0), "framerate", nearest);
  *self = (MsdagRetimer){ msdag_period_of (own), msdag_period_of (nearest), GST_CLOCK_TIME_NONE };
  return retimed;
}

static GstClockTime
get_start (const MsdagRetimer *self, gint64 frame)
{
  return self->origin + msdag_period_times (self->to, frame);
}

/* Whether the new frames so far lead up to a frame from `start` to `end`. They do not after a gap
 * or a seek. */
static gboolean
continues_with (const MsdagRetimer *self, GstClockTime start, GstClockTime end)
{
  return GST_CLOCK_TIME_IS_VALID (self->origin) &&
      get_start (self, self->made) + (end - start) / 2 + ROUNDING >= start &&
      get_start (self, MAX (self->made - 1, 0)) < end;
}

static GstBuffer *
make_next (const MsdagRetimer *self, GstBuffer *frame)
{
  GstBuffer *next = gst_buffer_copy (frame);

  GST_BUFFER_PTS (next) = get_start (self, self->made);
  GST_BUFFER_DURATION (next) = get_start (self, self->made + 1) - GST_BUFFER_PTS (next);
  GST_BUFFER_DTS (next) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET (next) = GST_BUFFER_OFFSET_END (next) = GST_BUFFER_OFFSET_NONE;
  GST_BUFFER_FLAG_UNSET (next, MSDAG_ONCE_FLAGS);
  GST_BUFFER_FLAG_SET (next, self->flags);
  /* A pool's memory may be shared, so the frame must not go back to it yet. */
  gst_buffer_add_parent_buffer_meta (next, frame);
  return next;
}

GstFlowReturn
msdag_retimer_push (MsdagRetimer *self, GstPad *pad, GstBuffer *frame)
{
  const GstClockTime start = GST_BUFFER_PTS (frame);
  GstClockTime duration = GST_BUFFER_DURATION (frame);

  if (self->to.n == 0 || !GST_CLOCK_TIME_IS_VALID (start))
    return gst_pad_push (pad, frame);
  if (!GST_CLOCK_TIME_IS_VALID (duration) || duration == 0)
    duration = msdag_period_times (self->from.n != 0 ? self->from : self->to, 1);
  if (!continues_with (self, start, start + duration)) {
    self->origin = start;
    self->made = 0;
  }

  /* A new frame that begins just before the end belongs to the next. */
  const GstClockTime end = start + duration - MIN (ROUNDING, duration / 4);
  GstFlowReturn flow = GST_FLOW_OK;
  self->flags |= GST_BUFFER_FLAGS (frame) & MSDAG_ONCE_FLAGS;
  while (get_start (self, self->made) < end &&
      (flow = gst_pad_push (pad, make_next (self, frame))) == GST_FLOW_OK) {
    self->made++;
    self->flags = 0;
  }
  gst_buffer_unref (frame);
  return flow;
}
