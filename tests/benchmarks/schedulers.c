/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the graphs in pipelines/, and asks for each to be run under both schedulers. */
#include "schedulers.h"

#include "measure.h"

#include <glob.h>
#include <math.h>

#define TARGET 0.98

static void
compare (Bench *bench, const Job *job, const char *what)
{
  const GstStructure *reply = NULL;
  if (!job_is_on_device (job) || bench_has_cuda_memory (bench)) {
    GstStructure *request = bench_request (bench, "turns", job, INPUT_POOL, "scheduler=msdag");
    g_autofree char *serial = bench_describe (bench, job, "scheduler=serial");
    gst_structure_set (request, "rival", G_TYPE_STRING, serial, NULL);
    measure_set (request, "bound", TARGET);
    reply = bench_ask (bench, &bench->worker, request);
  }
  const double rate = measure_get (reply, "value");
  g_autoptr (GString) against = g_string_new ("`scheduler=serial`");
  if (!isnan (rate))
    g_string_append_printf (against, " (ratio %.3f to %.3f)", measure_get (reply, "lower"),
        measure_get (reply, "upper"));
  bench_target (bench, job, what, "/s", rate, against->str, rate / measure_get (reply, "ratio"),
      AT_LEAST, TARGET);
}

void
schedulers_run (Bench *bench, const Job *job)
{
  if (bench_wants (bench, INPUT_POOL))
    compare (bench, job, "`scheduler=msdag`");
}

static void
run_file (Bench *bench, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *title = g_strconcat (name, " feed", NULL);
  GstStructure *request =
      gst_structure_new ("feed", "title", G_TYPE_STRING, title, "path", G_TYPE_STRING, path, NULL);
  const GstStructure *reply = bench_ask (bench, &bench->worker, request);
  Job job = { name, .graph = name, .properties = "" };

  if (!gst_structure_has_field (reply, "value")) {
    const char *why = gst_structure_has_field (reply, "error") ? "which cannot be read"
                                                               : "which takes none of the inputs";
    bench_target (bench, &job, why, "/s", NAN, "`scheduler=serial`", NAN, AT_LEAST, TARGET);
    return;
  }
  const Feed *feed = &feeds[(int) measure_get (reply, "value")];
  const int streams = measure_get (reply, "streams");
  g_autofree char *what =
      g_strdup_printf ("%s, %d stream%s", feed->spec, streams, streams == 1 ? "" : "s");
  job.in_caps = feed->caps;
  job.size = feed->size;
  job.pads = gst_structure_get_string (reply, "pads");
  compare (bench, &job, what);
}

void
schedulers_run_all (Bench *bench, const Job *job)
{
  g_autofree char *pattern = g_build_filename (bench->source, "pipelines", "*.msdag", NULL);
  glob_t found;

  if (!bench_wants (bench, INPUT_POOL))
    return;
  if (glob (pattern, 0, NULL, &found) != 0)
    report_failure (&bench->report, pattern, "no such files; see --source");
  for (gsize i = 0; i < found.gl_pathc; i++)
    run_file (bench, found.gl_pathv[i]);
  globfree (&found);
}
