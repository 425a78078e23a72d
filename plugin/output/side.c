/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What all source pads share, and the callbacks through which they report to the element. */
#include "output/side.h"

#include "output/enqueue.h"

void
msdag_output_side_init (MsdagOutputSide *side, GstElement *element, MsdagRunning *running,
    MsdagPipelineContext *cuda, const MsdagOutputCallbacks *callbacks, gpointer user_data)
{
  side->element = element;
  side->running = running;
  side->cuda = cuda;
  side->callbacks = callbacks;
  side->user_data = user_data;
  msdag_queues_init (&side->queues);
  msdag_latency_reset (&side->latency);
}

void
msdag_output_side_clear (MsdagOutputSide *side)
{
  msdag_queues_clear (&side->queues);
  gst_clear_object (&side->src);
}

void
msdag_output_side_start (MsdagOutputSide *side)
{
  g_mutex_lock (&side->queues.lock);
  side->queues.latencies = (MsdagHistogram){ 0 };
  g_mutex_unlock (&side->queues.lock);
  msdag_latency_reset (&side->latency);
  msdag_queues_discard (&side->queues);
}

void
msdag_output_side_push_event (MsdagOutputSide *side, GstEvent *event)
{
  g_autoptr (GPtrArray) pads = msdag_queues_list_pads (&side->queues);

  for (guint i = 0; i < pads->len; i++)
    gst_pad_push_event (g_ptr_array_index (pads, i), gst_event_ref (event));
  gst_event_unref (event);
}

void
msdag_output_side_announce_latency (MsdagOutputSide *side)
{
  if (side->latency.live)
    side->callbacks->latency_changed (side->user_data);
}
