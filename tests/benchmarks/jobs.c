/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of jobs. */
#include "jobs.h"

#define SIZED(media, format, width, height)                                                        \
  media ",format=" format ",width=" #width ",height=" #height ",framerate=30/1"
#define RAW(format, width, height) SIZED ("video/x-raw", format, width, height)
#define NV12(width, height) RAW ("NV12", width, height) ",colorimetry=bt709"
#define CUDA(format) SIZED ("video/x-raw(memory:CUDAMemory)", format, 1920, 1080)
#define PACKETS "unpack(in, 'ci16', 1e8) | lowpass(1e7, taps=101, decimate=4) | pack('ci16')"

const Job jobs[] = {
  { "convert", NV12 (1920, 1080), RAW ("RGBA", 1920, 1080), 0, "in", "", formula_convert },
  { "swizzle", RAW ("RGBA", 1920, 1080), RAW ("BGRA", 1920, 1080), 0, "in", "", formula_swizzle },
  { "shrink", NV12 (3840, 2160), NV12 (1920, 1080), 0, "resize(in, 1920, 1080, method='linear')",
      "", formula_shrink },
  { "edges", RAW ("GRAY8", 1920, 1080), RAW ("GRAY8", 1920, 1080), 0,
      "s = gaussian(in, 1, radius=2); hypot(sobel_x(s), sobel_y(s)) > 0.235", "", formula_edges },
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
  { "cuda-convert", CUDA ("NV12") ",colorimetry=bt709", CUDA ("RGBA"), 0, "in", "",
      formula_convert },
  { "cuda-three", CUDA ("RGBA"), CUDA ("RGBA"), 0, "1 - sqrt(flip_x(in))", "", formula_three },
  { "memory", NULL, NULL, 16 * sizeof (gint16[2]), PACKETS, "", formula_packets },
  { NULL },
};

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
