/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* msdag-benchmark: reads options and runs the chosen parts. docs/benchmarks.md has the method. */
#include "targets.h"

#include <locale.h>

typedef struct {
  char **jobs, **skipped, **settings;
  char *input, *source, *python, *face_model, *object_model;
  double seconds, timeout;
  int rehearse;
  gboolean no_peers, worker;
} Options;

static Options options = { .seconds = 0.5, .timeout = 30 };

static const GOptionEntry entries[] = {
  { "job", 'j', 0, G_OPTION_ARG_STRING_ARRAY, &options.jobs, "Run only these; * is a wildcard",
      "NAME,..." },
  { "skip", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.skipped, "Leave these out", "NAME,..." },
  { "input", 'i', 0, G_OPTION_ARG_STRING, &options.input, "Only this input", "pool|pageable" },
  { "set", 's', 0, G_OPTION_ARG_STRING_ARRAY, &options.settings,
      "Properties for the element; each --set is one more run of each job", "\"NAME=VALUE ...\"" },
  { "seconds", 't', 0, G_OPTION_ARG_DOUBLE, &options.seconds, "Time for each figure (0.5)", "S" },
  { "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.timeout, "Give a figure up after (30)", "S" },
  { "no-peers", 0, 0, G_OPTION_ARG_NONE, &options.no_peers, "Measure no other product" },
  { "rehearse", 0, 0, G_OPTION_ARG_INT, &options.rehearse,
      "Use host memory for CUDA memory; there and for schedulers, divide each side by N", "N" },
  { "source", 0, 0, G_OPTION_ARG_FILENAME, &options.source, "The project's folder (.)", "DIR" },
  { "python", 0, 0, G_OPTION_ARG_FILENAME, &options.python, "One for the peers (python3)",
      "PROGRAM" },
  { "face-model", 0, 0, G_OPTION_ARG_FILENAME, &options.face_model,
      "UltraFace RFB-320, with a free batch axis", "FILE" },
  { "object-model", 0, 0, G_OPTION_ARG_FILENAME, &options.object_model, "YOLOX-nano", "FILE" },
  { "worker", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options.worker },
  { NULL },
};

static char **
split_names (char **lists)
{
  g_autofree char *joined = lists ? g_strjoinv (",", lists) : g_strdup ("");
  return g_strsplit (joined, ",", -1);
}

static gboolean
names_are_known (char **lists, GError **error)
{
  g_auto (GStrv) names = split_names (lists);
  for (char **name = names; *name; name++) {
    const Part *part = parts;
    while (part->name && !g_pattern_match_simple (*name, part->name))
      part++;
    if (!part->name) {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "No job is named %s", *name);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
parse_options (int *argc, char ***argv, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  for (const Part *part = parts; part->name; part++)
    g_ptr_array_add (names, (gpointer) part->name);
  g_ptr_array_add (names, NULL);
  g_autofree char *list = g_strjoinv (" ", (char **) names->pdata);
  g_autofree char *description = g_strdup_printf ("Jobs: %s\n", list);

  g_autoptr (GOptionContext) context = g_option_context_new ("- measure msdagbin and its peers");
  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_set_description (context, description);
  if (!g_option_context_parse (context, argc, argv, error))
    return FALSE;
  if (*argc > 1 || options.seconds <= 0 || options.rehearse < 0 || options.rehearse > 16 ||
      (options.input && !g_strv_contains (input_names, options.input))) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
        "Only options are taken, --seconds must be positive, --rehearse from 1 to 16, and "
        "--input pool or pageable");
    return FALSE;
  }
  return names_are_known (options.jobs, error) && names_are_known (options.skipped, error);
}

static gboolean
is_listed (char **lists, const char *name)
{
  g_auto (GStrv) names = split_names (lists);
  for (char **pattern = names; *pattern; pattern++)
    if (g_pattern_match_simple (*pattern, name))
      return TRUE;
  return FALSE;
}

static void
interrupt (int signal_number)
{
  worker_interrupted = TRUE;
}

static void
run_parts (Bench *bench)
{
  char *plain[] = { "", NULL };
  for (const Part *part = parts; part->name && !worker_interrupted; part++) {
    if ((options.jobs && !is_listed (options.jobs, part->name)) ||
        is_listed (options.skipped, part->name))
      continue;
    for (char **settings = options.settings ? options.settings : plain; *settings; settings++) {
      bench->settings = *settings;
      part->run (bench, job_find (part->name));
    }
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  setlocale (LC_CTYPE, "C.UTF-8");
  if (!parse_options (&argc, &argv, &error)) {
    g_printerr ("%s; see --help\n", error->message);
    return 2;
  }
  gst_init (NULL, NULL);
  if (options.worker) {
    worker_serve ();
    return 0;
  }

  signal (SIGPIPE, SIG_IGN);
  signal (SIGINT, interrupt);
  signal (SIGTERM, interrupt);
  const char *source = options.source ? options.source : ".";
  g_autofree char *script = g_build_filename (source, "tests/benchmarks/cupy_peer.py", NULL);
  const char *worker[] = { argv[0], "--worker", NULL };
  const char *cupy[] = { options.python ? options.python : "python3", script, NULL };
  double timeout = options.timeout + 2 * options.seconds;
  Bench bench = { source, options.input, "", options.seconds, !options.no_peers, options.rehearse,
    options.face_model, options.object_model, .worker = { worker, NULL, timeout },
    .cupy = { cupy, NULL, 2 * timeout } };
  bench_start (&bench);
  run_parts (&bench);
  return bench_finish (&bench) ? 0 : 1;
}
