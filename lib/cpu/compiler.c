/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the system's C compiler, and has it turn a source into a shared object. */
#include "cpu/cpu.h"
#include "cpu/process.h"
#include "device/host.h"
#include "device/scratch.h"

#include <string.h>

#define REMEDY "Install one (on Debian or Ubuntu: apt install gcc libc6-dev), or name it in CC."

typedef struct {
  MsdagCompiler base;
  GStrv command; /* CC may have several words, as in "ccache gcc" */
  char *description;
} Compiler;

typedef struct {
  const Compiler *compiler;
  const MsdagSource *source;
} Request;

/* Nothing here may change a result: the GPU has to give the same one. */
static const char *const options[] = { "-std=gnu11", "-O3", "-march=native", "-ffp-contract=off",
  "-fno-math-errno", "-fno-trapping-math", "-fno-semantic-interposition", "-shared", "-fPIC",
  "-pipe", "-Werror=implicit-function-declaration", "-fdiagnostics-color=never", NULL };

/* Runs the command with more arguments, and with its temporary files in `folder`, if given. */
static gboolean
spawn (const Compiler *compiler, const char *const *arguments, const char *folder,
    MsdagProcess *process, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) environment = g_environ_setenv (g_get_environ (), "LC_ALL", "C", TRUE);

  g_strv_builder_addv (builder, (const char **) compiler->command);
  g_strv_builder_addv (builder, (const char **) arguments);
  g_auto (GStrv) argv = g_strv_builder_end (builder);
  if (folder)
    environment = g_environ_setenv (environment, "TMPDIR", folder, TRUE);
  *process = msdag_process_run ((const char *const *) argv, environment);
  if (process->end != MSDAG_PROCESS_NOT_STARTED)
    return TRUE;
  g_autofree char *reason = g_utf8_make_valid (process->output, -1);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "Cannot run the C compiler: %s. " REMEDY, g_strchomp (reason));
  return FALSE;
}

static void
explain_failure (
    const Compiler *compiler, const MsdagProcess *process, const char *folder, GError **error)
{
  const char *output = process->output;
  g_autofree char *name = g_strdup_printf ("The C compiler (%s)", compiler->command[0]);
  g_autofree char *prefix = g_strconcat (folder, "/", NULL);
  g_autoptr (GString) messages = g_string_new (*output ? output : "It gave no reason.");

  g_string_replace (messages, prefix, "", 0);
  if (process->signal != 0)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_COMPILE,
        "%s was killed by signal %d (%s). The machine may be short of memory.", name,
        process->signal, g_strsignal (process->signal));
  else if (process->end == MSDAG_PROCESS_KILLED)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_COMPILE,
        "%s was killed. The machine may be short of memory.", name);
  else if (strstr (output, "No space left on device") || strstr (output, "Disk quota exceeded"))
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, "The disk of '%s' is full.", folder);
  else
    msdag_compiler_set_error (error, name, messages->str);
}

static gpointer
compile_in (const char *folder, gconstpointer data, GError **error)
{
  const Request *request = data;
  const MsdagSource *source = request->source;
  g_autofree char *input = g_build_filename (folder, "generated.c", NULL);
  g_autofree char *object = g_build_filename (folder, "generated.so", NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (MsdagProcess) process = { 0 };
  char *code = NULL;
  gsize size = 0;

  g_strv_builder_addv (builder, (const char **) options);
  if (source->include_dir)
    g_strv_builder_add_many (builder, "-iquote", source->include_dir, NULL);
  g_strv_builder_add_many (builder, "-o", object, input, "-lm", NULL);
  g_auto (GStrv) arguments = g_strv_builder_end (builder);
  if (!msdag_write_file (input, source->text, strlen (source->text), error) ||
      !spawn (request->compiler, (const char *const *) arguments, folder, &process, error))
    return NULL;
  if (process.end == MSDAG_PROCESS_SUCCEEDED && g_file_get_contents (object, &code, &size, NULL))
    return g_bytes_new_take (code, size);
  explain_failure (request->compiler, &process, folder, error);
  return NULL;
}

static GBytes *
compile (const MsdagCompiler *compiler, const MsdagSource *source, GError **error)
{
  const Request request = { (const Compiler *) compiler, source };
  return msdag_scratch_run (compile_in, &request, error);
}

/* The words of `line`, the first as a full path; NULL if there is no such program. */
static GStrv
resolve (const char *line)
{
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (line, NULL, &words, NULL))
    return NULL;
  char *path = g_find_program_in_path (words[0]);
  if (!path)
    return NULL;
  g_free (words[0]);
  words[0] = path;
  return g_steal_pointer (&words);
}

static GStrv
find_command (GError **error)
{
  static const char *const usual[] = { "cc", "gcc", "clang" };
  const char *chosen = g_getenv ("CC");
  GStrv command = NULL;

  if (chosen && *chosen) {
    if (!(command = resolve (chosen)))
      g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
          "The CPU back end needs a C compiler, and CC names '%s', which was not found. " REMEDY,
          chosen);
    return command;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (usual) && !command; i++)
    command = resolve (usual[i]);
  if (!command)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "The CPU back end needs a C compiler, "
        "and none of cc, gcc and clang is on the PATH. " REMEDY);
  return command;
}

MsdagCompiler *
msdag_cpu_compiler_new (GError **error)
{
  Compiler compiler = { .base.compile = compile, .command = find_command (error) };
  g_auto (MsdagProcess) process = { 0 };

  if (!compiler.command ||
      !spawn (&compiler, (const char *[]){ "--version", NULL }, NULL, &process, error)) {
    g_strfreev (compiler.command);
    return NULL;
  }
  const char *version = process.output;
  g_autofree char *file = msdag_host_identify_file (compiler.command[0]);
  g_autofree char *words = g_strjoinv (" ", compiler.command);
  g_autofree char *flags = g_strjoinv (" ", (char **) options);
  compiler.base.identity =
      g_strjoin ("\n", file, words, flags, version, msdag_host_get_features (), NULL);
  compiler.description =
      g_strdup_printf ("%s: %.*s", words, (int) strcspn (version, "\n"), version);
  return g_memdup2 (&compiler, sizeof compiler);
}

void
msdag_cpu_compiler_free (MsdagCompiler *base)
{
  Compiler *compiler = (Compiler *) base;

  g_free (base->identity);
  g_strfreev (compiler->command);
  g_free (compiler->description);
  g_free (compiler);
}

const char *
msdag_cpu_compiler_describe (const MsdagCompiler *compiler)
{
  return ((const Compiler *) compiler)->description;
}
