/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the PNG decoder. The first byte of an input is the size of the buffers that the rest comes
 * in. */
#include "cli/run/png-decoder.h"
#include "target.h"

static GstFlowReturn
take_frame (GstPad *pad, GstObject *parent, GstBuffer *frame)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo video;

  g_assert_true (gst_video_info_from_caps (&video, caps));
  g_assert_cmpuint (gst_buffer_get_size (frame), ==, video.size);
  gst_buffer_unref (frame);
  return GST_FLOW_OK;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static GstStaticPadTemplate anything =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  start_gstreamer ();

  g_autoptr (GstElement) decoder =
      gst_object_ref_sink (g_object_new (msdag_png_decoder_get_type (), NULL));
  g_autoptr (GstPad) end = gst_object_ref_sink (gst_pad_new_from_static_template (&anything, NULL));
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("image/png");
  GstPad *sink = GST_VIDEO_DECODER_SINK_PAD (decoder);
  GstFlowReturn flow = GST_FLOW_OK;
  GstSegment segment;

  gst_pad_set_chain_function (end, take_frame);
  gst_pad_set_active (end, TRUE);
  gst_pad_link (GST_VIDEO_DECODER_SRC_PAD (decoder), end);
  gst_element_set_state (decoder, GST_STATE_PLAYING);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_send_event (sink, gst_event_new_stream_start ("png"));
  gst_pad_send_event (sink, gst_event_new_caps (caps));
  gst_pad_send_event (sink, gst_event_new_segment (&segment));
  for (size_t at = 1; at < size && flow == GST_FLOW_OK; at += data[0] + 1)
    flow = gst_pad_chain (sink, gst_buffer_new_memdup (data + at, MIN (data[0] + 1u, size - at)));
  g_assert_true (flow == GST_FLOW_OK || flow == GST_FLOW_ERROR);
  gst_pad_send_event (sink, gst_event_new_eos ());
  gst_element_set_state (decoder, GST_STATE_NULL);
  return 0;
}
