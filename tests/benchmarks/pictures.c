/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The picture tools and the mosaic: against the bus, and against nvcodec's compositor. */
#include "pictures.h"

#include "measure.h"

#include <glib/gstdio.h>
#include <math.h>

/* The size that looks are most often exported in. */
#define CUBE_SIZE 33

void
pictures_run_tool (Bench *bench, const Job *job)
{
  bench_against_bus (bench, job, 0.85);
}

static gboolean
write_look (const char *path, GError **error)
{
  g_autoptr (GString) text = g_string_new ("LUT_3D_SIZE " G_STRINGIFY (CUBE_SIZE) "\n");

  for (int i = 0; i < CUBE_SIZE * CUBE_SIZE * CUBE_SIZE; i++) {
    const int red = i % CUBE_SIZE, green = i / CUBE_SIZE % CUBE_SIZE,
              blue = i / CUBE_SIZE / CUBE_SIZE;
    const double top = CUBE_SIZE - 1;

    g_string_append_printf (text, "%f %f %f\n", sqrt (red / top), (3 * green + blue) / top / 4,
        blue * (top + red) / top / top / 2);
  }
  return g_file_set_contents (path, text->str, -1, error);
}

void
pictures_run_lut3d (Bench *bench, const Job *job)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  const int file = g_file_open_tmp ("msdag-benchmark-XXXXXX.cube", &path, &error);

  if (file >= 0 && g_close (file, &error) && write_look (path, &error)) {
    g_autofree char *graph = g_strdup_printf ("lut3d(in, '%s')", path);
    Job with_file = *job;

    with_file.graph = graph;
    pictures_run_tool (bench, &with_file);
  } else {
    report_failure (&bench->report, job->name, error->message);
  }
  if (path != NULL)
    g_remove (path);
}

void
pictures_run_mosaic (Bench *bench, const Job *job)
{
  bench_against_bus (bench, job, 0.9);
}

void
pictures_run_cuda_mosaic (Bench *bench, const Job *job)
{
  /* In a rehearsal, the compositor for host memory stands in. */
  const char *name = bench->rehearse ? "compositor" : "cudacompositor";
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);
  g_autofree char *peer = g_strdup_printf ("%s name=subject", name);
  g_autofree char *title = g_strdup_printf ("`%s`", name);
  const gboolean can_run = bench_has_cuda_memory (bench);
  const double rate = can_run ? bench_rate (bench, job, INPUT_POOL, "", 1) : NAN;
  Job for_peer = *job;

  for_peer.pads = "sink_0 sink_1 sink_2 sink_3";
  bench_target (bench, NULL, "mosaic, CUDA memory on both sides", "/s", rate, title,
      can_run && factory ? bench_peer (bench, "rate", &for_peer, INPUT_POOL, peer) : NAN, AT_LEAST,
      1);
}
