/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the command line of `msdag run`, with an argument on each line. */
#include "cli/command.h"
#include "cli/run/job.h"
#include "target.h"

/* This takes the place of the command's own, so nothing is played and no output gets its name. */
gboolean
msdag_job_play (MsdagJob *job, GError **error)
{
  g_assert_cmpuint (job->sources->len, ==, 1 + msdag_graph_count_further (job->graph));
  return TRUE;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = copy_text (data, size);
  g_autofree char *line = g_strconcat ("run\n", text, NULL);
  g_auto (GStrv) arguments = g_strsplit (g_strchomp (line), "\n", -1);
  const guint count = g_strv_length (arguments);
  /* Parsing takes arguments out of the list. */
  g_autofree char **argv = g_memdup2 (arguments, (count + 1) * sizeof *arguments);

  /* No URI, no file outside the working folder, and no --help, which exits. */
  if (strchr (line, '/') || g_regex_match_simple ("\n-[^\n=]*[h?]", line, G_REGEX_RAW, 0))
    return 0;
  start_gstreamer ();
  g_assert_cmpint (msdag_command_run ((int) count, argv), !=, MSDAG_EXIT_INTERNAL);
  return 0;
}
