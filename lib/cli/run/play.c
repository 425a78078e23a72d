/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plays the pipeline: messages, progress and signals. */
#include "cli/run/job.h"

#include "cli/command.h"
#include "cli/run/elements.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define TICK (100 * GST_MSECOND)

static atomic_int signals_caught;

static void
count_signal (int number)
{
  /* The third is for a pipeline that cannot stop, as when nobody reads its output. */
  if (++signals_caught > 2)
    _exit (MSDAG_EXIT_INTERRUPTED);
}

static void
catch_signals (void)
{
  static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
  const struct sigaction action = { .sa_handler = count_signal, .sa_flags = SA_RESTART };
  struct sigaction old;

  /* One that is ignored, as under nohup, stays so. */
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (sigaction (numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
      sigaction (numbers[i], &action, NULL);
  /* These become failed writes, after which the temporary files are removed. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
}

/* Reports are printed by the thread that posts them, so a slow reader slows the stream down. */
static GstBusSyncReply
print_report (GstBus *bus, GstMessage *message, gpointer data)
{
  MsdagJob *job = data;
  g_autoptr (GError) error = NULL;

  if (!gst_message_has_name (message, "msdag-report"))
    return GST_BUS_PASS;
  if (!msdag_console_report (&job->console, gst_message_get_structure (message), &error))
    msdag_elements_post_error (job->pipeline, error);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static void
show_warning (MsdagJob *job, GstMessage *message)
{
  g_autoptr (GError) warning = NULL;

  gst_message_parse_warning (message, &warning, NULL);
  /* A missing decoder is an error if its stream is needed, and otherwise does not matter. */
  if (!g_error_matches (warning, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND))
    msdag_console_warn (&job->console, warning->message);
}

/* GStreamer's own error for a missing decoder names neither it nor its package. */
static gboolean
read_error (MsdagJob *job, GstMessage *message, GError **error)
{
  for (guint i = 0; i < job->sources->len; i++) {
    MsdagSource *source = job->sources->pdata[i];

    if (!job->lead && !msdag_source_check_decoders (source, G_MAXUINT, error))
      return FALSE;
  }
  g_propagate_error (error, msdag_elements_read_error (message));
  return FALSE;
}

static gboolean
handle (MsdagJob *job, GstMessage *message, guint *ready, GError **error)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    return read_error (job, message, error);
  if (gst_message_has_name (message, MSDAG_SOURCE_READY) && ++*ready == job->sources->len)
    return msdag_job_connect (job, error);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    show_warning (job, message);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_LATENCY)
    gst_bin_recalculate_latency (GST_BIN (job->pipeline));
  for (guint i = 0; gst_message_has_name (message, "missing-plugin") && i < job->sources->len; i++)
    msdag_source_note_missing (job->sources->pdata[i], message);
  return TRUE;
}

/* The first signal ends the input. The second gives up. */
static gboolean
heed_signals (MsdagJob *job, GError **error)
{
  const int caught = signals_caught;

  if (caught > 0 && !job->interrupted && job->lead) {
    msdag_console_warn (&job->console, "Interrupted; finishing. Press Ctrl-C again to give up.");
    for (guint i = 0; i < job->outputs->len; i++)
      msdag_file_output_cut (job->outputs->pdata[i]);
    msdag_source_end (job->sources->pdata[0]);
  }
  job->interrupted = caught > 0;
  if (caught <= (job->lead ? 1 : 0))
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, "Interrupted; no output was written.");
  return FALSE;
}

static gboolean
wait_for_end (MsdagJob *job, GstBus *bus, GError **error)
{
  GstClockTime shown = gst_util_get_timestamp ();
  guint ready = 0;

  while (heed_signals (job, error)) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop (bus, TICK);

    if (message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      return TRUE;
    if (message && !handle (job, message, &ready, error))
      break;
    if (job->lead && gst_util_get_timestamp () - shown >= TICK) {
      msdag_console_show_progress (&job->console, job->lead);
      shown = gst_util_get_timestamp ();
    }
  }
  return FALSE;
}

gboolean
msdag_job_play (MsdagJob *job, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (job->pipeline);

  catch_signals ();
  gst_bus_set_sync_handler (bus, print_report, job, NULL);
  if (!msdag_job_add_sources (job, error))
    return FALSE;
  /* If this fails, the bus has the cause. */
  gst_element_set_state (job->pipeline, GST_STATE_PLAYING);
  gboolean succeeded = wait_for_end (job, bus, error);
  msdag_console_hide_progress (&job->console);
  for (guint i = 0; i < job->sources->len; i++)
    msdag_source_close (job->sources->pdata[i]);
  gst_element_set_state (job->pipeline, GST_STATE_NULL);

  for (guint i = 0; succeeded && i < job->outputs->len; i++)
    succeeded = msdag_file_output_finish (job->outputs->pdata[i], error);
  for (guint i = 0; succeeded && i < job->outputs->len; i++)
    succeeded = msdag_file_output_commit (job->outputs->pdata[i], error);
  return succeeded;
}
