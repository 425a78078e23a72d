/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of jobs. */
#include "jobs.h"

#define SIZED(media, format, width, height)                                                        \
  media ",format=" format ",width=" #width ",height=" #height ",framerate=30/1"
#define RAW(format, width, height) SIZED ("video/x-raw", format, width, height)
#define NV12(width, height) RAW ("NV12", width, height) ",colorimetry=bt709"
#define CUDA(format) SIZED (CUDA_VIDEO, format, 1920, 1080)
#define CUDA_4K(format) SIZED (CUDA_VIDEO, format, 3840, 2160)
#define MIB (1 << 20)
#define EDGES(x) "s = gaussian(" x ", 1, radius=2); hypot(sobel_x(s), sobel_y(s)) > 0.235"
#define CHANNELIZE(count) "unpack(in, 'ci16', 1e8) | channelize(" #count ") | pack('ci16')"
#define PACKETS "unpack(in, 'ci16', 1e8) | lowpass(1e7, taps=101, decimate=4) | pack('ci16')"

/* The columns of a 4K job from its caps to its properties. The graphs take frames of any size, for
 * --rehearse. GStreamer has no CUDA pool for GRAY8, so grey is the Y plane of full-range NV12. */
#define FROM_GREY(format, graph)                                                                   \
  CUDA_4K ("NV12")                                                                                 \
  ",colorimetry=1:3:5:1", CUDA_VIDEO ",format=" format, 0, "grey = luma(in); " graph, ""
#define GREY(graph) FROM_GREY ("GRAY8", graph)
#define TO_RGBA(caps, graph) caps, CUDA_VIDEO ",format=RGBA", 0, graph, ""

/* The same for a picture tool, and from the size on for a mosaic. */
#define TOOL(graph) NV12 (1920, 1080), NULL, 0, graph, ""
#define MOSAIC 0, "mosaic.msdag", "", formula_mosaic, "sink_b sink_c sink_d"

#define HARRIS                                                                                     \
  "gx = sobel_x(grey); gy = sobel_y(grey); xx = box(gx * gx, 1); yy = box(gy * gy, 1);"            \
  " xy = box(gx * gy, 1); xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)"
#define BILATERAL                                                                                  \
  "kernel bilateral(p) reach=2 { float sum = 0, total = 0;"                                        \
  " for (int dy = -2; dy <= 2; dy++) for (int dx = -2; dx <= 2; dx++) {"                           \
  " float step = p(dx, dy) - p(0, 0);"                                                             \
  " float weight = expf(-50 * step * step - 0.125f * (dx * dx + dy * dy));"                        \
  " sum += weight * p(dx, dy); total += weight; } return sum / total; }; bilateral(grey)"
#define CONVOLVE7                                                                                  \
  "convolve(grey, [" CONVOLVE7_ROWS (CONVOLVE7_AS_TEXT) "] / " G_STRINGIFY (CONVOLVE7_DIVISOR) ")"

const Job jobs[] = {
  { "convert", NV12 (1920, 1080), RAW ("RGBA", 1920, 1080), 0, "in", "", formula_convert },
  { "swizzle", RAW ("RGBA", 1920, 1080), RAW ("BGRA", 1920, 1080), 0, "in", "", formula_swizzle },
  { "shrink", NV12 (3840, 2160), NV12 (1920, 1080), 0, "resize(in, 1920, 1080, method='linear')",
      "", formula_shrink },
  { "edges", RAW ("GRAY8", 1920, 1080), RAW ("GRAY8", 1920, 1080), 0, EDGES ("in"), "",
      formula_edges },
  { "small", NV12 (320, 240), RAW ("RGBA", 320, 240), 0, "in", "", formula_convert },
  { "detector", NV12 (1920, 1080), NULL, 0, "in | letterbox(640, 640) | tensor(layout='chw')", "",
      formula_detector },
  { "fanout", RAW ("GRAY8", 256, 256), RAW ("GRAY8", 256, 256), 0, NULL, "batch-size=1",
      formula_fanout },
  { "spectrum", NULL, NULL, 262144 * sizeof (gint16[2]),
      "unpack(in, 'ci16', 1e8) | psd(1024, hop=1024, average=256) | db10", "", formula_spectrum },
  { "packets", NULL, NULL, 4096 * sizeof (gint16[2]), PACKETS, "", formula_packets },
  { "fm", NULL, "audio/x-raw,format=S16LE", 1048576 * sizeof (guint8[2]),
      "param tune = 0; station = unpack(in, 'cu8', rate=2.4e6) | shift(-tune)"
      " | lowpass(100e3, taps=101, decimate=10); station | fm_demod(deviation=75e3)"
      " | lowpass(15e3, taps=101, decimate=5) | ema(0.24)",
      "", formula_fm },
  { "lens", NV12 (1920, 1080), NULL, 0, "lens.msdag", "" },
  { "raw-camera", SIZED ("video/x-bayer", "rggb", 1920, 1080), NULL, 0, "raw-camera.msdag", "" },
  { "thermal", RAW ("GRAY16_LE", 1920, 1080), NULL, 0, "thermal.msdag", "" },
  { "motion", NV12 (1920, 1080), NULL, 0, "motion.msdag", "" },
  { "blur8", RAW ("RGBA", 1920, 1080), RAW ("RGBA", 1920, 1080), 0, "gaussian(rgba(in), 8)", "",
      formula_blur8 },
  { "long-filter", NULL, NULL, MIB,
      "unpack(in, 'ci16', 1e8) | lowpass(1e7, taps=16385) | pack('ci16')", "",
      formula_long_filter },
  { "channelize64", NULL, NULL, MIB, CHANNELIZE (64), "", formula_channelize64 },
  { "channelize1024", NULL, NULL, MIB, CHANNELIZE (1024), "", formula_channelize1024 },
  { "stft", NULL, NULL, MIB, "unpack(in, 'ri16', 1e8) | stft(1024, 256) | istft | pack('ri16')", "",
      formula_unchanged },
  { "pll", NULL, NULL, MIB,
      "x = unpack(in, 'ci16', 1e6, channels=64) / 8 + complex(0.6, 0.8);"
      " pll(x, 1000, 10000) | pack('ci16')",
      "", formula_pll },
  { "tool-overlay", TOOL ("input logo; param left = 101; overlay(in, logo, left, 60)"), NULL,
      "sink_logo", RAW ("RGBA", 480, 270) },
  { "tool-crop", TOOL ("param left = 31; param top = 17; crop(in, left, top, 1856, 1044)") },
  { "tool-warp", TOOL ("warp(in, [[1.1, 0.1, -60], [0.05, 1.05, -40], [5e-5, 2e-5, 1]])") },
  { "tool-rotate", TOOL ("rotate(in, 30)") },
  { "tool-lut3d", TOOL (NULL) },
  { "tool-equalize", TOOL ("equalize(in)") },
  { "tool-otsu", TOOL ("otsu(in)") },
  { "tool-clahe", TOOL ("clahe(in)") },
  { "tool-bilateral", TOOL ("bilateral(in)") },
  { "mosaic", NV12 (1920, 1080), NV12 (3840, 2160), MOSAIC },
  { "cuda-mosaic", CUDA ("NV12") ",colorimetry=bt709", CUDA_4K ("NV12") ",colorimetry=bt709",
      MOSAIC },
  { "4k-convert", TO_RGBA (CUDA_4K ("NV12") ",colorimetry=bt709", "in"), formula_convert },
  { "4k-edges", GREY (EDGES ("grey")), formula_edges },
  { "4k-blur2", TO_RGBA (CUDA_4K ("RGBA"), "gaussian(rgba(in), 2)"), formula_blur2 },
  { "4k-blur8", TO_RGBA (CUDA_4K ("RGBA"), "gaussian(rgba(in), 8)"), formula_blur8 },
  { "4k-convolve7", GREY (CONVOLVE7), formula_convolve7 },
  { "4k-median1", GREY ("median(grey, 1)"), formula_median1 },
  { "4k-median2", GREY ("median(grey, 2)"), formula_median2 },
  { "4k-harris", GREY (HARRIS), formula_harris },
  { "4k-bilateral", GREY (BILATERAL), formula_bilateral },
  { "4k-demosaic", FROM_GREY ("RGBA", "demosaic(grey, 'rggb')"), formula_demosaic },
  { "4k-cubic", TO_RGBA (CUDA ("RGBA"), "resize(rgba(in), 2 * width(in), method='cubic')"),
      formula_cubic },
  { "4k-area",
      TO_RGBA (CUDA_4K ("RGBA"),
          "resize(rgba(in), ceil(width(in) * 2 / 9), ceil(height(in) * 2 / 9), method='area')"),
      formula_area },
  { "4k-dilate7", GREY ("dilate(grey, 7)"), formula_dilate7 },
  { "4k-box15", GREY ("box(grey, 15)"), formula_box15 },
  { "ten-kernels-small", NV12 (640, 360), NULL, 0, "ten-kernels.msdag", "" },
  { "ten-kernels-cuda", CUDA ("NV12"), CUDA_VIDEO, 0, "ten-kernels.msdag", "" },
  { "ten-kernels-cuda-small", SIZED (CUDA_VIDEO, "NV12", 640, 360), CUDA_VIDEO, 0,
      "ten-kernels.msdag", "" },
  { "cuda-convert", CUDA ("NV12") ",colorimetry=bt709", CUDA ("RGBA"), 0, "in", "",
      formula_convert },
  { "cuda-three", CUDA ("RGBA"), CUDA ("RGBA"), 0, "1 - sqrt(flip_x(in))", "", formula_three },
  { "memory", NULL, NULL, 16 * sizeof (gint16[2]), PACKETS, "", formula_packets },
  { NULL },
};

const Feed feeds[] = {
  { "NV12:1920x1080", NV12 (1920, 1080) },
  { "GRAY16_LE:1920x1080", RAW ("GRAY16_LE", 1920, 1080) },
  { "rggb:1920x1080", SIZED ("video/x-bayer", "rggb", 1920, 1080) },
  { "S16LE:2:48000", "audio/x-raw,format=S16LE,channels=2,rate=48000,layout=interleaved", MIB / 4 },
  { "bytes", NULL, MIB },
  { NULL },
};

gboolean
job_is_on_device (const Job *job)
{
  return job->in_caps && g_str_has_prefix (job->in_caps, CUDA_VIDEO);
}

const Job *
job_find (const char *name)
{
  const Job *job = jobs;
  while (job->name && !g_str_equal (job->name, name))
    job++;
  return job->name ? job : NULL;
}

/* Unequal weights with no zero, so that no filter is separable or the same as another. Those of
 * the first step are an eighth as large, which keeps the sum of the chains in range. */
double
fanout_weight (int chain, int step, int tap)
{
  int seed = (chain * FANOUT_STEPS + step) * 9 + tap;
  double weight = (tap == 4 ? 176 : 1) + seed * seed % 499 % 17;
  return weight / (step ? 256 : 256 * FANOUT_CHAINS);
}

static char *
fanout_graph (void)
{
  GString *graph = g_string_new (NULL);
  for (int chain = 0; chain < FANOUT_CHAINS; chain++) {
    g_string_append (graph, chain ? " + (in" : "(in");
    for (int step = 0; step < FANOUT_STEPS; step++) {
      g_string_append (graph, " | convolve([");
      for (int tap = 0; tap < 9; tap += 3)
        g_string_append_printf (graph, "[%.12g, %.12g, %.12g]%s", fanout_weight (chain, step, tap),
            fanout_weight (chain, step, tap + 1), fanout_weight (chain, step, tap + 2),
            tap < 6 ? ", " : "])");
    }
    g_string_append_c (graph, ')');
  }
  return g_string_free (graph, FALSE);
}

char *
job_describe (const Job *job, const char *pipelines)
{
  g_autofree char *graph = job->graph ? g_strdup (job->graph) : fanout_graph ();
  if (g_str_has_suffix (graph, ".msdag"))
    return g_strdup_printf ("location=\"%s/%s\" %s", pipelines, graph, job->properties);
  return g_strdup_printf ("dag=\"%s\" %s", graph, job->properties);
}
