/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames against their memory, and the library's planes against GStreamer's. */
#include "media/layout.h"

#include "formats/ports.h"
#include "media/format.h"

static MsdagFormat
read_format (const char *name, int width, int height, const char *mode)
{
  g_autoptr (GstCaps) caps =
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, name, "width", G_TYPE_INT, width,
          "height", G_TYPE_INT, height, "interlace-mode", G_TYPE_STRING, mode, NULL);
  g_autoptr (GError) error = NULL;
  MsdagFormat format;

  msdag_format_read (&format, caps, MSDAG_MEDIA_VIDEO, &error);
  g_assert_no_error (error);
  gst_clear_caps (&format.caps);
  return format;
}

/* Fails unless GStreamer's layout holds the library's planes, and those hold GStreamer's samples.
 */
static void
check_default_layout (const char *name, int width, int height, const char *mode)
{
  const MsdagFormat format = read_format (name, width, height, mode);
  const GstVideoInfo *info = &format.video;

  g_assert_cmpint (format.spec.n_planes, ==, GST_VIDEO_INFO_N_PLANES (info));
  /* Older versions of GStreamer give some odd widths of UYVP no room for their last pair. */
  const gboolean has_room = !g_str_equal (name, "UYVP") || info->stride[0] >= (width + 1) / 2 * 5;
  if (msdag_frame_fits (&format.spec, info->offset, info->stride, info->size) != has_room)
    g_test_fail_printf ("%s %s of %dx%d is misjudged", mode, name, width, height);
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++) {
    const MsdagPlaneLayout *plane = &format.spec.planes[GST_VIDEO_INFO_COMP_PLANE (info, c)];
    const gsize bits =
        (gsize) GST_VIDEO_INFO_COMP_WIDTH (info, c) * GST_VIDEO_INFO_COMP_DEPTH (info, c);

    g_assert_cmpint (plane->rows, ==, GST_VIDEO_INFO_COMP_HEIGHT (info, c));
    g_assert_cmpuint (8 * plane->row_bytes, >=, bits);
  }
}

static void
test_default_layouts (void)
{
  for (const char *const *name = msdag_video_format_names (); *name; name++)
    for (int size = 0; size < 50 * 50 && !g_test_failed (); size++)
      check_default_layout (
          *name, size % 50 + 1, size / 50 + 1, size % 7 == 3 ? "interleaved" : "progressive");
}

static void
test_frames_that_do_not_fit (void)
{
  /* Five rows of luma and three of chroma, of 6 bytes each. */
  const MsdagSpec nv21 = read_format ("NV21", 6, 5, "progressive").spec;
  const int pitch[] = { 512, 512 };

  g_assert_true (msdag_frame_fits (&nv21, (gsize[]){ 0, 2560 }, pitch, 3590));
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, 2560 }, pitch, 3589));
  /* GStreamer's CUDA allocator gives it 5 + 5 / 2 rows. */
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, 2560 }, pitch, 3584));
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, 2048 }, pitch, 9999));
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, 2561 }, pitch, 9999));
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, G_MAXSIZE - 1 }, pitch, 9999));
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, 2560 }, (int[]){ 512, 511 }, 9999));
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, 2560 }, (int[]){ 5, 512 }, 9999));
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, 2560 }, (int[]){ 512, 0 }, 9999));
  g_assert_false (msdag_frame_fits (&nv21, (gsize[]){ 0, 5120 }, (int[]){ 512, -512 }, 9999));
}

static void
test_stacked_planes (void)
{
  for (const char *const *name = msdag_video_format_names (); *name; name++)
    for (int size = 0; size < 13 * 5; size++) {
      const MsdagFormat format = read_format (*name, size % 13 + 1, size / 13 + 1, "progressive");
      int width, height;

      msdag_frame_get_stacked_size (&format.spec, &width, &height);
      GstVideoMeta meta = {
        .format = GST_VIDEO_FORMAT_RGBA, .n_planes = 1, .stride = { 4 * width }
      };
      /* A buffer keeps its meta when it goes back to its pool. */
      for (int use = 0; use < 2; use++) {
        msdag_frame_adopt (&format.spec, &meta);
        g_assert_cmpstr (gst_video_format_to_string (meta.format), ==, *name);
        g_assert_cmpuint (meta.n_planes, ==, GST_VIDEO_INFO_N_PLANES (&format.video));
        g_assert_true ((int) meta.width == size % 13 + 1 && (int) meta.height == size / 13 + 1);
        g_assert_true (
            msdag_frame_fits (&format.spec, meta.offset, meta.stride, (gsize) 4 * width * height));
      }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
  g_test_add_func ("/default-layouts", test_default_layouts);
  g_test_add_func ("/frames-that-do-not-fit", test_frames_that_do_not_fit);
  g_test_add_func ("/stacked-planes", test_stacked_planes);
  return g_test_run ();
}
