/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Both sides of the pipes between the benchmark and the processes that measure for it. */
#include "worker.h"

#include "measure.h"
#include "stream.h"

#include <errno.h>
#include <gio/gunixinputstream.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

volatile sig_atomic_t worker_interrupted;

static gboolean
start (Worker *worker, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  if (worker->cache) {
    g_subprocess_launcher_setenv (launcher, "MSDAG_CACHE_DIR", worker->cache, TRUE);
    g_subprocess_launcher_setenv (launcher, "CUDA_CACHE_DISABLE", "1", TRUE);
  }
  worker->process = g_subprocess_launcher_spawnv (launcher, worker->command, error);
  return worker->process != NULL;
}

void
worker_stop (Worker *worker)
{
  if (worker->process)
    g_subprocess_force_exit (worker->process);
  g_clear_object (&worker->process);
}

/* As g_poll(). Where GLib catches SIGCHLD, the end of an earlier worker also breaks the wait. */
static int
wait_until_readable (GPollFD *readable, gint64 deadline)
{
  int ready;
  do
    ready = g_poll (readable, 1, MAX (deadline - stream_now (), 0) / GST_MSECOND);
  while (ready < 0 && errno == EINTR && !worker_interrupted);
  return ready;
}

static char *
read_line (Worker *worker, gint64 deadline, GError **error)
{
  GInputStream *pipe = g_subprocess_get_stdout_pipe (worker->process);
  GPollFD readable = { g_unix_input_stream_get_fd (G_UNIX_INPUT_STREAM (pipe)), G_IO_IN };
  g_autoptr (GString) line = g_string_new (NULL);
  for (char next = 0; next != '\n'; g_string_append_c (line, next)) {
    const int ready = wait_until_readable (&readable, deadline);
    if (ready < 0) {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "interrupted");
      return NULL;
    }
    if (ready == 0) {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, "no answer in %g s", worker->timeout);
      return NULL;
    }
    if (read (readable.fd, &next, 1) != 1) {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "the measuring process died");
      return NULL;
    }
  }
  return g_strdup (line->str);
}

static GstStructure *
exchange (Worker *worker, const GstStructure *request, GError **error)
{
  g_autofree char *text = gst_structure_to_string (request);
  if ((!worker->process && !start (worker, error)) ||
      !g_output_stream_printf (
          g_subprocess_get_stdin_pipe (worker->process), NULL, NULL, error, "%s\n", text))
    return NULL;
  gint64 deadline = stream_now () + worker->timeout * GST_SECOND;
  for (;;) {
    g_autofree char *line = read_line (worker, deadline, error);
    if (!line)
      return NULL;
    GstStructure *reply = g_str_has_prefix (line, "reply")
        ? gst_structure_from_string (g_strchomp (line), NULL)
        : NULL;
    if (reply)
      return reply;
    g_printerr ("%s\n", g_strchomp (line));
  }
}

GstStructure *
worker_ask (Worker *worker, const GstStructure *request)
{
  g_autoptr (GError) error = NULL;
  GstStructure *reply = exchange (worker, request, &error);
  if (!reply)
    reply = gst_structure_new ("reply", "error", G_TYPE_STRING, error->message, NULL);
  /* A failed CUDA call may have spoilt the whole process. */
  if (gst_structure_has_field (reply, "error"))
    worker_stop (worker);
  return reply;
}

static GstStructure *
answer (const GstStructure *request)
{
  static const struct {
    const char *name;
    Measure measure;
  } kinds[] = {
    { "rate", measure_rate },
    { "latency", measure_latency },
    { "first-frame", measure_first_frame },
    { "memory", measure_memory },
    { "turns", measure_turns },
    { "planning", measure_planning },
    { "estimate", measure_estimate },
    { "feed", measure_feed },
    { "card", measure_card },
    { "bus", measure_bus },
    { "npp", measure_npp },
    { "model", measure_model },
  };
  g_autoptr (GError) error = NULL;
  GstStructure *reply = gst_structure_new_empty ("reply");
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (gst_structure_has_name (request, kinds[i].name))
      kinds[i].measure (request, reply, &error);
  if (error) {
    gst_structure_remove_all_fields (reply);
    gst_structure_set (reply, "error", G_TYPE_STRING, error->message, NULL);
  }
  return reply;
}

void
worker_serve (void)
{
  g_autofree char *line = NULL;
  size_t size = 0;
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  while (getline (&line, &size, stdin) > 0) {
    g_autoptr (GstStructure) request = gst_structure_from_string (g_strchomp (line), NULL);
    g_autoptr (GstStructure) reply = answer (request);
    g_autofree char *text = gst_structure_to_string (reply);
    puts (text);
    fflush (stdout);
  }
}
