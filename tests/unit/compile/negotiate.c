/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What video caps are read as, and which caps an output gets. Nothing is compiled. */
#include "media/negotiate.h"

#include "program/parsed.h"

#define RAW "video/x-raw, "
#define SD(format) RAW "width=720, height=480, framerate=25/1, format=" format
#define HD(format) RAW "width=1280, height=720, framerate=25/1, format=" format
#define MASTERING "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:"
#define HDR HD ("P010_10LE") ", colorimetry=bt2100-pq, " MASTERING "40000000:50"
#define TFF SD ("I420") ", interlace-mode=interleaved, field-order=top-field-first"
#define WIDE SD ("RGB") ", pixel-aspect-ratio=32/27"
#define ENCODER "format={ Y444_10LE, Y444, Y42B, I420_10LE, I420, NV12, GRAY16_BE }"
#define BAYER "video/x-bayer, width=8, height=8, framerate=25/1, format=rggb"
#define MASK "luma(in) > 0.5"

static MsdagFormat
read_caps (const char *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (GError) error = NULL;
  MsdagFormat format;

  msdag_format_read (&format, caps, MSDAG_MEDIA_VIDEO, &error);
  g_assert_no_error (error);
  return format;
}

static MsdagSpec
spec_of (const char *text)
{
  MsdagFormat format = read_caps (text);

  gst_caps_unref (format.caps);
  return format.spec;
}

static gboolean
negotiate (
    MsdagFormat *format, const char *graph, const char *caps, const char *demand, GError **error)
{
  MsdagFormat input = read_caps (caps);
  g_autoptr (GstCaps) kept = input.caps;
  g_autoptr (GstCaps) peer = demand ? gst_caps_from_string (demand) : NULL;
  g_autoptr (MsdagParsedGraph) parsed = msdag_parsed_graph_new (graph, NULL, TRUE, 1, NULL, error);
  g_autoptr (MsdagIr) ir = msdag_graph_lower (parsed->graph, &input.spec, error);

  g_assert_no_error (*error);
  if (!msdag_negotiate_output (format, ir->outputs->pdata[0], &input, peer, FALSE, error))
    return FALSE;
  g_assert_true (gst_caps_is_fixed (format->caps));
  g_assert_true (!peer || gst_caps_is_subset (format->caps, peer));
  return TRUE;
}

/* The output must have the fields `expected`, and must lack the field `absent`, unless NULL. */
static MsdagSpec
check (const char *graph, const char *input, const char *demand, const char *expected,
    const char *absent)
{
  g_autofree char *text = g_strconcat (RAW, expected, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);
  g_autoptr (GError) error = NULL;
  MsdagFormat format = { 0 };

  negotiate (&format, graph, input, demand, &error);
  g_assert_no_error (error);
  if (!gst_caps_is_subset (format.caps, wanted) ||
      (absent && gst_structure_has_field (gst_caps_get_structure (format.caps, 0), absent)))
    g_error ("'%s' of %s is %s, not %s", graph, input, gst_caps_to_string (format.caps), expected);
  gst_caps_unref (format.caps);
  return format.spec;
}

static void
check_refused (const char *graph, const char *input, const char *demand, const char *words)
{
  g_autoptr (GError) error = NULL;
  MsdagFormat format;

  g_assert_false (negotiate (&format, graph, input, demand, &error));
  if (!strstr (error->message, words))
    g_error ("'%s' lacks '%s'", error->message, words);
}

static void
test_reading_colour (void)
{
  g_assert_false (spec_of (SD ("I420")).full_range);
  g_assert_true (spec_of (SD ("GRAY8")).full_range && spec_of (SD ("RGB")).full_range);
  g_assert_false (spec_of (SD ("GRAY8") ", colorimetry=2:0:0:0").full_range);
  g_assert_false (spec_of (SD ("RGB") ", colorimetry=2:0:0:0").full_range);
  g_assert_true (spec_of (SD ("RGB") ", colorimetry=0:1:7:1").full_range);
  g_assert_true (spec_of (SD ("I420") ", colorimetry=1:0:0:0").full_range);
  g_assert_cmpint (
      spec_of (SD ("I420") ", colorimetry=1:0:0:0").colour.matrix, ==, MSDAG_MATRIX_BT601);
  g_assert_cmpint (
      spec_of (HD ("I420") ", colorimetry=1:0:0:0").colour.matrix, ==, MSDAG_MATRIX_BT709);
  g_assert_cmpint (spec_of (SD ("GRAY8")).colour.matrix, ==, MSDAG_MATRIX_BT709);
  g_assert_cmpfloat (spec_of (SD ("I420") ", colorimetry=bt601").colour.primaries.xy[0][0], ==, 0);

  const MsdagColour hlg = spec_of (HD ("I420") ", colorimetry=2:0:15:7").colour;
  g_assert_cmpint (hlg.transfer, ==, MSDAG_TRANSFER_HLG);
  g_assert_cmpfloat (hlg.primaries.xy[0][0], ==, 0.708);
  g_assert_cmpfloat (spec_of (HDR ", content-light-level=(string)900:400").colour.peak, ==, 4000);
  g_assert_cmpfloat (
      spec_of (HD ("I420") ", colorimetry=bt2100-pq, content-light-level=(string)900:400")
          .colour.peak,
      ==, 900);
}

static void
test_reading_sites_and_fields (void)
{
  g_assert_false (spec_of (SD ("I420")).cosited_x);
  g_assert_true (spec_of (HD ("I420") ", colorimetry=bt709").cosited_x);
  g_assert_false (spec_of (HD ("I420") ", chroma-site=jpeg").cosited_x);
  g_assert_true (spec_of (SD ("I420") ", chroma-site=cosited").cosited_y);
  g_assert_cmpint (spec_of (TFF).interlacing, ==, MSDAG_INTERLEAVED);
  g_assert_cmpint (spec_of (SD ("I420") ", interlace-mode=mixed").interlacing, ==, MSDAG_MIXED);

  const MsdagSpec mosaic =
      spec_of ("video/x-bayer, format=rggb12le, width=6, height=2, interlace-mode=interleaved");
  g_assert_cmpint (mosaic.interlacing, ==, MSDAG_PROGRESSIVE);
  g_assert_cmpuint (mosaic.item_size, ==, 32);
}

static void
test_format_that_loses_least (void)
{
  check (MASK, SD ("NV12"), RAW ENCODER, "format=NV12", NULL);
  check (MASK, SD ("RGB"), RAW ENCODER, "format=I420", NULL);
  check (MASK, SD ("RGB"), RAW "format=Y444; " RAW "format={ BGRx, NV12 }", "format=NV12", NULL);
  check (MASK, HD ("v210"), RAW ENCODER, "format=GRAY16_BE", NULL);
  check ("in", SD ("NV21"), RAW ENCODER, "format=I420", NULL);
  check ("in", SD ("YUY2"), RAW ENCODER, "format=Y42B", NULL);
  check ("in", SD ("RGB"), RAW ENCODER, "format=Y444", NULL);
  check ("in", HDR, RAW ENCODER, "format=I420_10LE", NULL);
  check ("in", SD ("RGBA"), RAW "format={ RGB, RGB10A2_LE, AYUV, BGRA }", "format=BGRA", NULL);
  check ("in", SD ("RGB"), RAW "format={ GRAY8, RGB16, BGRA, BGRx }", "format=BGRx", NULL);
  check ("colormap(in, 'heat')", SD ("GRAY8"), RAW "format={ GRAY8, I420 }", "format=I420", NULL);
  check ("colormap(in, 'heat')", SD ("GRAY8"), RAW ENCODER, "format=I420", NULL);
  check ("in", BAYER, NULL, "format=GRAY8", NULL);
  check ("in", BAYER, RAW "format=RGB; " RAW "format={ I420, GRAY8 }", "format=RGB", NULL);
  check ("2 * in", BAYER, RAW "format={ I420, GRAY8 }", "format=I420", NULL);
  check ("in", BAYER, RAW "format=GRAY8; " RAW "format={ I420, GRAY8 }", "format=GRAY8", NULL);
  check ("in > 0.5", BAYER, RAW "format={ I420, GRAY8 }", "format=GRAY8", NULL);
  check ("(in > 0.1) * tonemap(in)", HDR, NULL, "colorimetry=bt709", "mastering-display-info");
  check ("mix(in, tonemap(in), 1)", HDR, NULL, "colorimetry=bt709", "mastering-display-info");
  check ("in", SD ("I420"), RAW "colorimetry=sRGB", "format=RGBx", NULL);
}

static void
test_colour_labels (void)
{
  check ("resize(in, 320)", HD ("I420"), NULL, "colorimetry=bt709, chroma-site=mpeg2", NULL);
  check ("resize(in, 1440)", SD ("I420"), NULL, "colorimetry=bt601, chroma-site=jpeg", NULL);
  check ("in", SD ("I420") ", chroma-site=dv", RAW "format=NV12", "chroma-site=dv", NULL);
  check ("in", SD ("I420") ", chroma-site=dv", RAW "format=Y444", "format=Y444", "chroma-site");
  check ("in", HD ("I420"), RAW "chroma-site={ jpeg, mpeg2 }", "chroma-site=mpeg2", NULL);
  g_assert_false (check ("in", HD ("I420"), RAW "chroma-site=jpeg", "format=I420", NULL).cosited_x);
  check ("in", HD ("RGB"), RAW "format=I420", "colorimetry=2:3:7:1", NULL);
  check ("in", HD ("RGBA64_LE") ", colorimetry=1:1:14:7", RAW "format=P010_10LE",
      "colorimetry=bt2100-pq", NULL);
  check ("in", HDR, RAW "format=RGBA64_LE", "colorimetry=1:1:14:7, " MASTERING "40000000:50", NULL);
  g_assert_cmpint (check ("luma(in)", HDR, NULL, "format=GRAY16_LE", NULL).colour.transfer, ==,
      MSDAG_TRANSFER_PQ);
}

static void
test_colour_conversion (void)
{
  check ("tonemap(in)", HDR, NULL, "colorimetry=bt709", "mastering-display-info");
  check ("tonemap(in)", HDR, RAW "colorimetry=bt2100-pq", "format=P010_10LE",
      "mastering-display-info");
  check ("in", HDR, RAW "colorimetry=bt2100-hlg", "format=P010_10LE", "mastering-display-info");
  check ("in", HDR, RAW "colorimetry={ bt709, 1:6:14:7 }", "colorimetry=1:6:14:7", NULL);

  const MsdagSpec unnamed = check ("in", HDR, RAW "colorimetry=1:4:0:0", "format=P010_10LE", NULL);
  g_assert_true (unnamed.full_range && unnamed.colour.matrix == MSDAG_MATRIX_BT601);
  g_assert_true (unnamed.colour.transfer == MSDAG_TRANSFER_PQ && unnamed.colour.peak == 4000);
  check_refused ("in", HDR, RAW MASTERING "10000000:50", "Its mastering-display-info is");
}

static void
test_interlacing (void)
{
  check ("1 - in", TFF, NULL, "interlace-mode=interleaved, field-order=top-field-first", NULL);
  check ("flip_y(in)", TFF, NULL, "field-order=bottom-field-first", NULL);
  check ("gaussian(in, 1)", TFF, NULL, "interlace-mode=progressive", "field-order");
  check ("in", TFF, RAW "interlace-mode=progressive", "format=I420", "field-order");
  check ("in", TFF, RAW "interlace-mode={ progressive, mixed }", "interlace-mode=mixed", NULL);
  check ("in", SD ("I420"), RAW "interlace-mode=interleaved", "format=I420", NULL);
  check_refused ("in", TFF, RAW "field-order=bottom-field-first", "order is top-field-first");
  check_refused ("in", SD ("I420") ", interlace-mode=mixed", RAW "field-order=top-field-first",
      "order is unknown");
  check_refused ("in", TFF, RAW "interlace-mode=fields", "takes only");
}

static void
test_pixel_aspect (void)
{
  const char *square = RAW "pixel-aspect-ratio=1/1";

  check ("in", WIDE, square, "width=853, height=480", NULL);
  check ("in", WIDE, RAW "pixel-aspect-ratio=1/1, format=I420", "width=854, height=480", NULL);
  check ("in", WIDE, RAW "pixel-aspect-ratio=1/1, width=[ 1, 800 ]", "width=720, height=405", NULL);
  check ("in", WIDE, RAW "pixel-aspect-ratio={ 1/1, 16/9 }, width=480", "height=480", NULL);
  check ("in", WIDE, RAW "pixel-aspect-ratio=1/1; " RAW "pixel-aspect-ratio=[ 1/9, 9/1 ]",
      "width=720, pixel-aspect-ratio=32/27", NULL);
  check ("resize(in, 110, 68)", SD ("RGB"), square, "width=102, height=68", NULL);
  check ("in", SD ("I420") ", pixel-aspect-ratio=2000/1999", square, "width=720, height=480", NULL);
  check (
      "in", TFF ", pixel-aspect-ratio=8/9", square, "width=640, interlace-mode=interleaved", NULL);
  check ("in", TFF ", pixel-aspect-ratio=8/9", RAW "pixel-aspect-ratio=1/1, width=720",
      "height=540, interlace-mode=progressive", "field-order");
  check_refused ("in", WIDE, RAW "pixel-aspect-ratio=1/1, width=720, height=480",
      "keeps its shape only at 853x480 or 720x405");
  check_refused ("in", WIDE, RAW "width=853", "takes only");
}

static void
test_views (void)
{
  const char *stereo = SD ("RGB") ", multiview-mode=side-by-side";

  check ("resize(in, 360)", stereo, NULL, "multiview-mode=side-by-side", NULL);
  check ("crop(in, 0, 0, 360, 480)", stereo, NULL, "width=360", "multiview-mode");
  check ("in", SD ("RGB"), RAW "multiview-mode={ left, mono }", "multiview-mode=mono", NULL);
  check_refused ("in", stereo, RAW "multiview-mode=mono", "Its multiview-mode is side-by-side");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
  g_test_add_func ("/reading/colour", test_reading_colour);
  g_test_add_func ("/reading/sites-and-fields", test_reading_sites_and_fields);
  g_test_add_func ("/format-that-loses-least", test_format_that_loses_least);
  g_test_add_func ("/colour/labels", test_colour_labels);
  g_test_add_func ("/colour/conversion", test_colour_conversion);
  g_test_add_func ("/interlacing", test_interlacing);
  g_test_add_func ("/pixel-aspect", test_pixel_aspect);
  g_test_add_func ("/views", test_views);
  return g_test_run ();
}
