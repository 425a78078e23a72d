/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings a graph and the metadata of a recording together: SigMF's, or the header of a .npy. */
#include "cli/run/job.h"

#include "base/text.h"
#include "formats/samples/sigmf.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* An `unpack` that contradicts the metadata would give noise. */
static gboolean
check_unpacking (const MsdagJob *job, guint input, const MsdagSigmf *meta, GError **error)
{
  const MsdagSource *source = job->sources->pdata[input];
  MsdagSpec bytes;

  msdag_spec_parse (&bytes, "bytes", NULL);
  g_autoptr (MsdagIr) ir = msdag_graph_lower (job->graph, &bytes, NULL);
  if (!ir)
    return TRUE; /* the element will say what is wrong */

  const MsdagSpec *read = &msdag_ir_input (ir, input)->spec;
  if (source->array)
    return msdag_array_file_check_unpacking (source->array, read, error);

  const double rate = msdag_ratio_value (read->rate);
  if (g_strcmp0 (read->format, meta->encoding.name) == 0 && read->channels == meta->channels &&
      (meta->rate == 0 || fabs (rate - meta->rate) <= 1e-6 * rate))
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "The graph unpacks '%s' at %.10g samples a second with channels=%d, but %s says '%s' at "
      "%.10g with channels=%d.\nChange the unpack. To ignore the metadata, give the data on "
      "standard input.",
      read->format, rate, read->channels, source->sigmf, meta->encoding.name, meta->rate,
      meta->channels);
  return FALSE;
}

/* The statement goes on the first line, so that the others keep their numbers. */
static gboolean
add_unpacking (
    MsdagJob *job, const char *path, const char *text, const MsdagSigmf *meta, GError **error)
{
  g_autofree char *contents = path ? msdag_text_load (path, G_MAXINT, error) : g_strdup (text);
  g_autofree char *folder = g_path_get_dirname (path ? path : ".");

  if (!contents)
    return FALSE;
  /* A graph that is text finds its files from the working directory. */
  if (chdir (folder) != 0) {
    g_set_error (
        error, MSDAG_ERROR, MSDAG_ERROR_FILE, "Cannot enter %s: %s", folder, g_strerror (errno));
    return FALSE;
  }

  g_autofree char *whole = g_strdup_printf ("in = unpack(in, '%s', %.17g, channels=%d); %s",
      meta->encoding.name, meta->rate, meta->channels, contents);
  return msdag_job_set_graph (job, NULL, whole, error);
}

gboolean
msdag_job_read_recordings (MsdagJob *job, const char *path, const char *text, GError **error)
{
  /* `in` comes last, as it may change the working directory. */
  for (guint i = job->sources->len; i-- > 0;) {
    const MsdagSource *source = job->sources->pdata[i];
    MsdagSigmf meta = { .channels = 1 };

    if (source->array && msdag_graph_unpacks (job->graph, i) &&
        !check_unpacking (job, i, &meta, error))
      return FALSE;
    if (!source->sigmf)
      continue;
    if (!msdag_sigmf_load (&meta, source->sigmf, error))
      return FALSE;
    if (msdag_graph_unpacks (job->graph, i)) {
      if (!check_unpacking (job, i, &meta, error))
        return FALSE;
    } else if (i == 0 && meta.rate > 0) {
      return add_unpacking (job, path, text, &meta, error);
    } else {
      g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
          "%s %s, so the graph must read it, as in unpack(%s, '%s', rate=%.10g)", source->sigmf,
          i > 0 ? "is a further input" : "has no sample rate",
          i > 0 ? msdag_graph_get_inputs (job->graph)[i - 1] : "in", meta.encoding.name,
          meta.rate > 0 ? meta.rate : 2.4e6);
      return FALSE;
    }
  }
  return TRUE;
}
