/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Embeds msdagbin in a C program: pushes frames, turns a param, and reads frames and reports.
 *
 *   cc embed.c $(pkg-config --cflags --libs gstreamer-app-1.0) -o embed */
#include <gst/app/app.h>

#define WIDTH 256
#define HEIGHT 16

static const char description[] =
    "appsrc name=source format=time"
    "  caps=video/x-raw,format=GRAY8,width=256,height=16,framerate=10/1"
    " ! msdagbin name=graph"
    "  dag=\"param level = 0.5, 0 .. 1; mask = in > level; report share = mean(mask); out = mask\""
    " ! appsink name=sink sync=false";

/* Each row runs from black to white. */
static GstBuffer *
ramp_new (guint number)
{
  guint8 pixels[WIDTH * HEIGHT];
  for (gsize i = 0; i < sizeof pixels; i++)
    pixels[i] = i % WIDTH;
  GstBuffer *buffer = gst_buffer_new_memdup (pixels, sizeof pixels);
  GST_BUFFER_DURATION (buffer) = GST_SECOND / 10;
  GST_BUFFER_PTS (buffer) = number * GST_BUFFER_DURATION (buffer);
  return buffer;
}

static guint
count_white (GstSample *sample)
{
  GstMapInfo map;
  guint white = 0;
  if (!gst_buffer_map (gst_sample_get_buffer (sample), &map, GST_MAP_READ))
    return 0;
  for (gsize i = 0; i < map.size; i++)
    white += map.data[i] == 255;
  gst_buffer_unmap (gst_sample_get_buffer (sample), &map);
  return white;
}

/* Waits for the next report. FALSE after an error. */
static gboolean
read_report (GstBus *bus, double *value)
{
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT | GST_MESSAGE_ERROR);
    if (gst_message_has_name (message, "msdag-report"))
      return gst_structure_get_double (gst_message_get_structure (message), "value", value);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
      g_autoptr (GError) error = NULL;
      gst_message_parse_error (message, &error, NULL);
      g_printerr ("%s\n", error->message);
      return FALSE;
    }
  }
}

/* One frame at a time, so that it is plain which level each frame sees. A program that wants speed
 * keeps pushing, and takes what comes out in appsink's callback. */
static gboolean
run (GstBin *pipeline)
{
  g_autoptr (GstElement) source = gst_bin_get_by_name (pipeline, "source");
  g_autoptr (GstElement) graph = gst_bin_get_by_name (pipeline, "graph");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (pipeline, "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (GST_ELEMENT (pipeline));

  for (guint number = 0; number < 3; number++) {
    double level = 0.25 * (number + 1), share;
    gst_child_proxy_set (GST_CHILD_PROXY (graph), "level::value", level, NULL);
    gst_app_src_push_buffer (GST_APP_SRC (source), ramp_new (number));
    if (!read_report (bus, &share))
      return FALSE;
    g_autoptr (GstSample) sample = gst_app_sink_pull_sample (GST_APP_SINK (sink));
    if (!sample)
      return FALSE;
    g_print ("level %.2f: %u white pixels, reported as %.2f\n", level, count_white (sample), share);
  }
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  gst_init (&argc, &argv);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gboolean done = run (GST_BIN (pipeline));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return done ? 0 : 1;
}
