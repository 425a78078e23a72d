/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the graphs with models, and holds them to their targets. */
#include "models.h"

#include "measure.h"

#include <math.h>

#define CAMERA "video/x-raw,format=NV12,width=1920,height=1080,framerate=30/1"
#define CAMERAS 32
#define REHEARSED_CAMERAS 3
/* A model is loaded for each size of batch before the first frame. */
#define LOADING_FACTOR 4

/* Noise has no faces, so the best score goes out too, which gives the check something to judge. */
#define FACES                                                                                      \
  "small = resize(in, 320, 240, method='linear'); x = (255 * small - 127) / 128; "                 \
  "boxes = infer(x, '%s', 'boxes') * [320, 240, 320, 240]; "                                       \
  "scores = infer(x, '%s', 'scores')[1]; "                                                         \
  "faces = detect(boxes, scores, small, threshold=0.7, overlap=0.3); "                             \
  "found = count(faces) + amax(scores); "
#define OBJECTS "objects = infer(255 * resize(in, 416, 416, method='linear'), '%s'); "

static double
time_model_alone (Bench *bench)
{
  GstStructure *request = gst_structure_new ("model", "title", G_TYPE_STRING, "the model alone",
      "path", G_TYPE_STRING, bench->face_model, "batch", G_TYPE_INT, CAMERAS, "on-gpu", G_TYPE_INT,
      bench->card != NULL, "seconds", G_TYPE_DOUBLE, bench->seconds, NULL);

  return measure_get (bench_ask (bench, &bench->worker, request), "value");
}

static double
time_python_loop (Bench *bench)
{
  g_autofree char *script =
      g_build_filename (bench->source, "tests/benchmarks/faces_peer.py", NULL);
  const char *command[] = { bench->cupy.command[0], script, bench->face_model, NULL };
  g_auto (Worker) worker = { command, NULL, bench->cupy.timeout };

  if (!bench->peers || !bench->card)
    return NAN;
  GstStructure *request = gst_structure_new ("python", "title", G_TYPE_STRING, "faces in Python",
      "job", G_TYPE_STRING, "faces", "seconds", G_TYPE_DOUBLE, bench->seconds, NULL);
  return measure_get (bench_ask (bench, &worker, request), "value");
}

void
models_run_faces (Bench *bench, const Job *unused)
{
  const char *model = bench->face_model;
  g_autofree char *graph = model ? g_strdup_printf (FACES "tensor(found)", model, model) : NULL;
  const Job job = { "faces", CAMERA, .graph = graph, .properties = "" };
  double rate = NAN, alone = NAN, limit = NAN, python = NAN;

  if (!bench_wants (bench, INPUT_POOL))
    return;
  if (model != NULL) {
    bench->worker.timeout *= LOADING_FACTOR;
    rate = bench_rate (bench, &job, INPUT_POOL, "", bench->rehearse ? REHEARSED_CAMERAS : CAMERAS);
    alone = time_model_alone (bench);
    bench->worker.timeout /= LOADING_FACTOR;
    limit = fmin (alone, bench_bus_limit (bench, &job));
    python = time_python_loop (bench);
  }
  bench_target (bench, &job, "32 cameras together", "/s", rate,
      limit < alone ? "bus limit" : "the model alone at batch 32", limit, AT_LEAST, 0.7);
  bench_target (
      bench, &job, "32 cameras together", "/s", rate, "a Python loop", python, AT_LEAST, 5);
}

static double
time_frames (Bench *bench, const Job *job, const char *scheduler)
{
  g_autofree char *properties = g_strconcat ("batch-size=1 scheduler=", scheduler, NULL);
  GstStructure *request = bench_request (bench, "latency", job, INPUT_POOL, properties);

  return 1e6 / measure_get (bench_ask (bench, &bench->worker, request), "value");
}

void
models_run_two (Bench *bench, const Job *unused)
{
  const char *faces = bench->face_model, *objects = bench->object_model;
  g_autofree char *graph = faces && objects
      ? g_strdup_printf (FACES OBJECTS "tensor(found + amax(objects[4]))", faces, faces, objects)
      : NULL;
  const Job job = { "two-models", CAMERA, .graph = graph, .properties = "" };

  if (!bench_wants (bench, INPUT_POOL))
    return;
  const double rate = graph ? time_frames (bench, &job, "msdag") : NAN;
  bench_target (bench, &job, "a frame at a time", "/s", rate, "`scheduler=serial`",
      graph ? time_frames (bench, &job, "serial") : NAN, AT_LEAST, 1.3);
}
