/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* msdag run: reads the command line into a job, and plays it. */
#include "cli/command.h"

#include "base/suggestion.h"
#include "base/text.h"
#include "cli/run/elements.h"
#include "cli/run/job.h"

#include <string.h>
#include <unistd.h>

static const MsdagUsage usage = {
  "GRAPH INPUT",
  "Runs a graph, given as a file or as text. INPUT is a video, a picture, a sound file, a SigMF\n"
  "recording, a .npy, raw samples for a graph that unpacks them, a URI, or - for standard input.",
  "An output's name chooses its kind: .mp4, .mov, .mkv, .png, .jpg, .wav or .npy. Other names,\n"
  "and - for standard output, get raw data. frame-%04d.png gives a picture for each frame.\n"
  "Reports go to standard output as JSON lines. Ctrl-C finishes the output, with status 130.\n\n"
  "Examples:\n"
  "  msdag run 'in | gaussian(4)' clip.mp4 -o soft.mp4\n"
  "  msdag run 'input logo; overlay(in, logo, 20, 20)' clip.mp4 -i logo=logo.png -o marked.mp4\n"
  "  msdag run 'report level = in | frames(4800) | rms | db20' speech.wav",
};

/* As they were typed. */
typedef struct {
  char *operands[2];
  char **outputs, **inputs, **params, **properties;
  gboolean no_sound, quiet;
} Arguments;

static void
clear_arguments (Arguments *a)
{
  char **lists[] = { a->outputs, a->inputs, a->params, a->properties };

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    g_strfreev (lists[i]);
  g_free (a->operands[0]);
  g_free (a->operands[1]);
}

static void
clear_job (MsdagJob *job)
{
  gst_clear_object (&job->element);
  g_ptr_array_unref (job->sources);
  g_ptr_array_unref (job->outputs);
  gst_clear_object (&job->pipeline);
  msdag_claims_free (job->claims);
  msdag_graph_unref (job->graph);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, clear_arguments)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagJob, clear_job)

static gboolean
parse_arguments (Arguments *a, int argc, char **argv, GError **error)
{
  const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, list, &a->outputs, "Where to write out, or a named output", "[NAME=]FILE" },
    { "input", 'i', 0, list, &a->inputs, "A further input", "NAME=INPUT" },
    { "param", 'p', 0, list, &a->params, "A param of the graph", "NAME=VALUE" },
    { "set", 's', 0, list, &a->properties, "A property of the element, like backend=cpu",
        "NAME=VALUE" },
    { "no-sound", 0, 0, G_OPTION_ARG_NONE, &a->no_sound, "Leave the input's sound out of a film" },
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &a->quiet, "Show no progress bar" },
    { NULL },
  };

  return msdag_command_parse (&usage, entries, argc, argv, a->operands, error);
}

G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (
      error, g_error_new_valist (G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, format, arguments));
  va_end (arguments);
  return FALSE;
}

/* The NAME of NAME=VALUE, or NULL. `value` gets the rest, or all. */
static char *
split_name (const char *text, const char **value)
{
  gsize length = 0;

  while (msdag_is_name_character (text[length]))
    length++;
  *value = length > 0 && text[length] == '=' ? text + length + 1 : text;
  return *value == text ? NULL : g_strndup (text, length);
}

static gboolean
add_source (MsdagJob *job, const char *name, GError **error)
{
  MsdagSource *source = msdag_source_new (name, job->claims, error);

  if (source)
    g_ptr_array_add (job->sources, source);
  return source != NULL;
}

static gboolean
add_sources (MsdagJob *job, const Arguments *a, GError **error)
{
  const char *names[MSDAG_MAX_INPUTS] = { a->operands[1] };
  guint from_stdin = 0;

  for (char **given = a->inputs; given && *given; given++) {
    const char *value;
    g_autofree char *name = split_name (*given, &value);
    const int input = name ? msdag_graph_find_input (job->graph, name) : -1;

    if (!name)
      return refuse (
          error, "--input takes NAME=INPUT, for a statement 'input NAME'; not '%s'", value);
    if (input < 0)
      return refuse (error, "--input: the graph has no statement 'input %s'", name);
    names[input] = value;
  }
  for (guint i = 0; i <= msdag_graph_count_further (job->graph); i++) {
    if (!names[i])
      return refuse (error, "the graph has a further input; add --input %s=FILE",
          msdag_graph_get_inputs (job->graph)[i - 1]);
    if (g_str_equal (names[i], "-") && from_stdin++ > 0)
      return refuse (error, "only one input can be standard input");
    if (!add_source (job, names[i], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_output (MsdagJob *job, const char *given, GError **error)
{
  const char *file;
  g_autofree char *name = split_name (given, &file);
  const char *port = name ? name : "out";

  if (!g_str_equal (port, "out") && !g_strv_contains (msdag_graph_get_outputs (job->graph), port))
    return refuse (error,
        "--output: the graph has no statement 'output %s'; for a file of this name, write ./%s",
        port, given);
  if (*file == '\0')
    return refuse (error, "--output: the file's name is empty");
  for (guint i = 0; i < job->outputs->len; i++)
    if (g_str_equal (msdag_file_output_get_port (job->outputs->pdata[i]), port))
      return refuse (error, "--output: '%s' is given two files", port);
  if (g_str_equal (file, "-") && isatty (STDOUT_FILENO))
    return refuse (error, "--output: raw data is not written to a terminal; pipe it to a program");
  if (g_str_equal (file, "-") || g_str_equal (file, "/dev/stdout")) {
    job->console.reports = stderr;
    file = "-";
  }

  MsdagFileOutput *output = msdag_file_output_new (port, file, job->claims, error);
  if (output)
    g_ptr_array_add (job->outputs, output);
  return output != NULL;
}

static gboolean
set_params (MsdagJob *job, char **given, GError **error)
{
  guint count;

  if (!given)
    return TRUE;
  msdag_graph_get_params (job->graph, &count);

  g_autofree char *text = g_strjoinv (", ", given);
  g_autofree double *values = g_new0 (double, count + 1);
  if (!msdag_graph_read_params (job->graph, text, values, error))
    return FALSE;
  g_object_set (job->element, "params", text, NULL);
  return TRUE;
}

static gboolean
is_settable (const GParamSpec *spec)
{
  return spec->flags & G_PARAM_WRITABLE && spec->owner_type != GST_TYPE_OBJECT &&
      !g_strv_contains ((const char *[]){ "dag", "location", NULL }, spec->name);
}

static gboolean
refuse_property (GObjectClass *class, const char *name, GError **error)
{
  guint count;
  g_autofree GParamSpec **specs = g_object_class_list_properties (class, &count);
  MsdagSuggestion suggestion = { name };

  for (guint i = 0; i < count; i++)
    if (is_settable (specs[i]))
      msdag_suggestion_offer (&suggestion, specs[i]->name);
  if (suggestion.best)
    return refuse (
        error, "--set: there is no property '%s'; did you mean '%s'?", name, suggestion.best);
  return refuse (
      error, "--set: '%s' is no property that can be set; for a param, use --param", name);
}

static gboolean
refuse_value (const GParamSpec *spec, const char *text, GError **error)
{
  g_autoptr (GString) choices = g_string_new (NULL);

  if (!G_IS_PARAM_SPEC_ENUM (spec))
    return refuse (error, "--set: %s cannot be '%s'; 'gst-inspect-1.0 msdagbin' shows its range",
        spec->name, text);
  for (const GEnumValue *one = G_PARAM_SPEC_ENUM (spec)->enum_class->values; one->value_nick; one++)
    g_string_append_printf (choices, "%s%s", choices->len ? ", " : "", one->value_nick);
  return refuse (error, "--set: %s takes one of %s; not '%s'", spec->name, choices->str, text);
}

static gboolean
set_property (GstElement *element, const char *given, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (given, "=", 2);
  g_auto (GValue) value = G_VALUE_INIT;

  if (g_strv_length (parts) != 2)
    return refuse (error, "--set takes NAME=VALUE; not '%s'", given);

  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), parts[0]);
  if (!spec || !is_settable (spec))
    return refuse_property (G_OBJECT_GET_CLASS (element), parts[0], error);
  g_value_init (&value, spec->value_type);
  if (g_str_equal (spec->name, "trace-file"))
    g_value_take_string (&value, g_canonicalize_filename (parts[1], NULL));
  else if (!gst_value_deserialize (&value, parts[1]) || g_param_value_validate (spec, &value))
    return refuse_value (spec, parts[1], error);
  g_object_set_property (G_OBJECT (element), spec->name, &value);
  return TRUE;
}

static gboolean
make_element (MsdagJob *job, char **properties, GError **error)
{
  if (!msdag_elements_init (error))
    return FALSE;
  job->pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  job->element = gst_object_ref_sink (gst_element_factory_make ("msdagbin", NULL));
  for (char **given = properties; given && *given; given++)
    if (!set_property (job->element, *given, error))
      return FALSE;
  return TRUE;
}

static gboolean
add_outputs (MsdagJob *job, char **outputs, GError **error)
{
  g_autofree char *trace = NULL;

  g_object_get (job->element, "trace-file", &trace, NULL);
  if (trace && !msdag_claims_add_output (job->claims, trace, error))
    return FALSE;
  for (char **given = outputs; given && *given; given++)
    if (!add_output (job, *given, error))
      return FALSE;
  return TRUE;
}

static gboolean
prepare (MsdagJob *job, const Arguments *a, GError **error)
{
  const char *graph = a->operands[0];
  const char *path = msdag_command_names_file (graph) ? graph : NULL;
  g_autofree char *piped = NULL;

  /* A pipe can be read only once, so the element gets its text. */
  if (path && !g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
    if (!(graph = piped = msdag_text_load (path, G_MAXINT, error)))
      return FALSE;
    path = NULL;
  }
  if (!make_element (job, a->properties, error) || !msdag_job_set_graph (job, path, graph, error))
    return FALSE;
  if (path)
    msdag_claims_add_input (job->claims, path);

  g_auto (GStrv) files = msdag_graph_list_files (job->graph);
  for (char **file = files; *file; file++)
    msdag_claims_add_input (job->claims, *file);
  return add_sources (job, a, error) && add_outputs (job, a->outputs, error) &&
      msdag_job_read_recordings (job, path, graph, error) && set_params (job, a->params, error);
}

int
msdag_command_run (int argc, char **argv)
{
  g_auto (Arguments) arguments = { 0 };
  g_autoptr (GError) error = NULL;

  if (!parse_arguments (&arguments, argc, argv, &error))
    return msdag_command_fail (error);

  g_auto (MsdagJob) job = {
    .claims = msdag_claims_new (),
    .sources = g_ptr_array_new_with_free_func ((GDestroyNotify) msdag_source_free),
    .outputs = g_ptr_array_new_with_free_func ((GDestroyNotify) msdag_file_output_free),
    .no_sound = arguments.no_sound,
  };
  msdag_console_init (&job.console, stdout, arguments.quiet);
  if (!prepare (&job, &arguments, &error))
    return msdag_command_fail (error);
  if (job.outputs->len == 0 && msdag_graph_has_out (job.graph) && !arguments.quiet)
    msdag_console_warn (&job.console, "The result is not kept; to write it, add -o FILE.");

  const int status = msdag_job_play (&job, &error) ? MSDAG_EXIT_OK : msdag_command_fail (error);
  return job.interrupted ? MSDAG_EXIT_INTERRUPTED : status;
}
