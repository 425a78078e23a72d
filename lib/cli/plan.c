/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* msdag plan: plans a graph for its inputs, as the element would, with no device. */
#include "cli/command.h"
#include "cli/views.h"
#include "codegen/generate.h"
#include "language/graph.h"

#include <stdio.h>
#include <string.h>

enum {
  FORMAT_TEXT,
  FORMAT_JSON,
  FORMAT_DOT,
  FORMAT_SOURCE,
  FORMAT_STAGES, /* chosen by --after */
};

static const char *const format_names[] = { "text", "json", "dot", "source", NULL };

static const MsdagUsage usage = {
  "GRAPH",
  "Checks a graph, given as a file or as text, and shows what the element would make of it:\n"
  "shapes, fused kernels, layers, branches, streams, events, dependences and memory. Needs no GPU.",
  "The options from --backend on are the element's properties, where 0 chooses.\n\n"
  "Examples:\n"
  "  msdag plan 'in | luma | gaussian(1)' --input NV12:1920x1080\n"
  "  msdag plan edges.msdag --input GRAY8:640x480 --format dot | dot -Tsvg > edges.svg",
};

/* As they were typed. */
typedef struct {
  char *graph, *format, *after;
  char *backend, *scheduler, *streams, *batch_size, *depth, *slices, *memory_limit;
  char **inputs, **output_formats;
  gboolean no_fuse;
} Arguments;

static void
clear_arguments (Arguments *a)
{
  char *texts[] = { a->graph, a->format, a->after, a->backend, a->scheduler, a->streams,
    a->batch_size, a->depth, a->slices, a->memory_limit };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_free (texts[i]);
  g_strfreev (a->inputs);
  g_strfreev (a->output_formats);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, clear_arguments)

static gboolean
parse_arguments (Arguments *a, int argc, char **argv, GError **error)
{
  const GOptionArg text = G_OPTION_ARG_STRING;
  const GOptionEntry entries[] = {
    { "input", 'i', 0, G_OPTION_ARG_STRING_ARRAY, &a->inputs,
        "Like NV12:1920x1080, S16LE:2:48000, bytes or logo=RGBA:64x64", "[NAME=]SPEC" },
    { "format", 'f', 0, text, &a->format, "text (the default), json, dot or source", "FORMAT" },
    { "after", 0, 0, text, &a->after, "Print the stages as they are after this pass", "PASS" },
    { "output-format", 0, 0, G_OPTION_ARG_STRING_ARRAY, &a->output_formats,
        "What downstream takes, like RGBA or preview=I420", "[NAME=]FORMAT" },
    { "backend", 0, 0, text, &a->backend, "cuda (the default) or cpu", "NAME" },
    { "scheduler", 's', 0, text, &a->scheduler, "msdag (the default), heft or serial", "NAME" },
    { "streams", 0, 0, text, &a->streams, "Most compute streams for a batch", "N" },
    { "batch-size", 0, 0, text, &a->batch_size, "Most frames or samples in a batch", "N" },
    { "depth", 0, 0, text, &a->depth, "Batches in flight", "N" },
    { "slices", 0, 0, text, &a->slices, "Bands for a frame", "N" },
    { "no-fuse", 0, 0, G_OPTION_ARG_NONE, &a->no_fuse, "As fuse=false", NULL },
    { "memory-limit", 0, 0, text, &a->memory_limit, "For pinned and device memory each", "BYTES" },
    { NULL },
  };

  return msdag_command_parse (&usage, entries, argc, argv, &a->graph, error);
}

static gboolean
read_options (const Arguments *a, MsdagPlanOptions *options, GError **error)
{
  guint backend = MSDAG_BACKEND_CUDA, scheduler = MSDAG_SCHEDULER_MSDAG;
  guint64 streams = 0, depth = 0, batch_size = 0, slices = 0, memory_limit = 0;

  if (!msdag_option_choose ("backend", a->backend, msdag_backend_names, &backend, error) ||
      !msdag_option_choose ("scheduler", a->scheduler, msdag_scheduler_names, &scheduler, error) ||
      !msdag_option_count ("streams", a->streams, MSDAG_MAX_STREAMS, &streams, error) ||
      !msdag_option_count ("depth", a->depth, MSDAG_MAX_DEPTH, &depth, error) ||
      !msdag_option_count ("batch-size", a->batch_size, G_MAXINT, &batch_size, error) ||
      !msdag_option_count ("slices", a->slices, MSDAG_MAX_SLICES, &slices, error) ||
      !msdag_option_count ("memory-limit", a->memory_limit, G_MAXUINT64, &memory_limit, error))
    return FALSE;

  *options = (MsdagPlanOptions){ .backend = backend,
    .scheduler = scheduler,
    .streams = streams,
    .depth = depth,
    .batch_size = batch_size,
    .slices = slices,
    .fuse = !a->no_fuse,
    .line_buffers = backend == MSDAG_BACKEND_CPU,
    .memory_limit = memory_limit };
  return TRUE;
}

static gboolean
read_pass (const Arguments *a, guint *pass, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  if (a->after && a->format) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "--after prints the stages as text; leave --format out");
    return FALSE;
  }
  do
    g_ptr_array_add (names, (gpointer) msdag_plan_get_pass_name (names->len));
  while (names->pdata[names->len - 1]);
  return msdag_option_choose ("after", a->after, (const char *const *) names->pdata, pass, error);
}

static gboolean
read_input (const char *text, MsdagSpec *input, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (text && msdag_spec_parse (input, text, &cause))
    return TRUE;
  if (g_error_matches (cause, MSDAG_ERROR, MSDAG_ERROR_LIMIT))
    g_propagate_error (error, g_steal_pointer (&cause));
  else
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--input: %s",
        cause ? cause->message : "missing; write it like NV12:1920x1080, S16LE:2:48000 or bytes");
  return FALSE;
}

/* The last SPEC that is given for the input of this name, or NULL. */
static const char *
find_input (char **given, const char *name)
{
  const char *found = NULL;

  for (; given && *given; given++) {
    const char *sign = strchr (*given, '=');
    g_autofree char *own = sign ? g_strndup (*given, sign - *given) : g_strdup ("in");

    if (g_str_equal (own, name))
      found = sign ? sign + 1 : *given;
  }
  return found;
}

static gboolean
check_input_names (const MsdagGraph *graph, char **given, GError **error)
{
  for (; *given; given++) {
    g_auto (GStrv) parts = g_strsplit (*given, "=", 2);

    if (g_strv_length (parts) == 2 && !g_str_equal (parts[0], "in") &&
        !g_strv_contains (msdag_graph_get_inputs (graph), parts[0])) {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
          "--input: the graph has no statement 'input %s'", parts[0]);
      return FALSE;
    }
  }
  return TRUE;
}

/* `specs` has that of `in`, which a further input shares unless it is given its own. */
static gboolean
read_further_inputs (const MsdagGraph *graph, char **given, MsdagSpec *specs, GError **error)
{
  for (guint i = 1; i <= msdag_graph_count_further (graph); i++) {
    const char *text = find_input (given, msdag_graph_get_inputs (graph)[i - 1]);

    specs[i] = specs[0];
    if ((text || msdag_graph_unpacks (graph, i)) &&
        !read_input (text ? text : "bytes", &specs[i], error))
      return FALSE;
  }
  return check_input_names (graph, given, error);
}

static gboolean
set_output_format (MsdagIr *ir, const char *choice, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (choice, "=", 2);
  gboolean is_named = g_strv_length (parts) == 2;
  const char *name = is_named ? parts[0] : "out";

  for (guint i = 0; i < ir->outputs->len; i++) {
    MsdagOutput *output = g_ptr_array_index (ir->outputs, i);
    MsdagMedia media = output->spec.media;

    if (g_str_equal (output->name, name) &&
        (media == MSDAG_MEDIA_VIDEO || media == MSDAG_MEDIA_AUDIO)) {
      output->spec.format = g_intern_string (is_named ? parts[1] : choice);
      if (media == MSDAG_MEDIA_VIDEO)
        msdag_video_set_format (&output->spec, output->spec.format, msdag_ir_lead (ir));
      return msdag_spec_lay_out (&output->spec, error);
    }
  }
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "--output-format: the graph has no video or audio output named '%s'", name);
  return FALSE;
}

static MsdagIr *
lower (const MsdagGraph *graph, const MsdagSpec *inputs, char **output_formats, GError **error)
{
  g_autoptr (MsdagIr) ir = msdag_graph_lower_all (graph, inputs, error);

  if (!ir)
    return NULL;
  for (char **choice = output_formats; choice && *choice; choice++)
    if (!set_output_format (ir, *choice, error))
      return NULL;
  return g_steal_pointer (&ir);
}

static char *
show_plan (const MsdagPlan *plan, guint format, const char *const *warnings)
{
  if (format == FORMAT_SOURCE)
    return msdag_generate_source (plan);

  GString *out = g_string_new (NULL);
  if (format == FORMAT_JSON)
    msdag_view_plan_json (out, plan, warnings);
  else if (format == FORMAT_DOT)
    msdag_view_plan_dot (out, plan);
  else if (format == FORMAT_STAGES)
    msdag_view_plan_stages (out, plan);
  else
    msdag_view_plan_text (out, plan);
  return g_string_free (out, FALSE);
}

int
msdag_command_plan (int argc, char **argv)
{
  g_auto (Arguments) arguments = { 0 };
  g_autoptr (GError) error = NULL;
  MsdagPlanOptions options;
  MsdagSpec inputs[MSDAG_MAX_INPUTS];
  guint format = FORMAT_TEXT, pass = 0;

  if (!parse_arguments (&arguments, argc, argv, &error) ||
      !msdag_option_choose ("format", arguments.format, format_names, &format, &error) ||
      !read_pass (&arguments, &pass, &error) || !read_options (&arguments, &options, &error) ||
      !read_input (find_input (arguments.inputs, "in"), &inputs[0], &error))
    return msdag_command_fail (error);

  g_autoptr (MsdagGraph) graph = msdag_command_names_file (arguments.graph)
      ? msdag_graph_load (arguments.graph, TRUE, &error)
      : msdag_graph_parse (arguments.graph, TRUE, &error);
  if (!graph || !read_further_inputs (graph, arguments.inputs, inputs, &error))
    return msdag_command_fail (error);

  const char *const *warnings = msdag_graph_get_warnings (graph);
  for (guint i = 0; warnings[i]; i++)
    fprintf (stderr, "%s\n", warnings[i]);

  MsdagIr *ir = lower (graph, inputs, arguments.output_formats, &error);
  if (!ir)
    return msdag_command_fail (error);

  g_autoptr (MsdagPlan) plan = arguments.after ? msdag_plan_new_until (ir, &options, pass, &error)
                                               : msdag_plan_new (ir, &options, &error);
  if (!plan)
    return msdag_command_fail (error);

  g_autofree char *text = show_plan (plan, arguments.after ? FORMAT_STAGES : format, warnings);
  return msdag_command_print (text);
}
