/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens ONNX Runtime where the user says, or on the loader's path, and passes its log on. */
#include "models/onnx.h"

#include <dlfcn.h>
#include <pthread.h>

#define LIBRARY "libonnxruntime.so"
/* Debian puts the minor version in the soname. */
#define NEWEST_MINOR_VERSION 60
#define REMEDY                                                                                     \
  "Install it with 'pip install onnxruntime', or for a GPU 'onnxruntime-gpu[cuda,cudnn]', and "    \
  "set ORT_DYLIB_PATH to the package's folder onnxruntime/capi."

MsdagOnnx msdag_ort;
static GError *load_error;
static MsdagLogFunction log_function;
static gboolean is_verbose;

void
msdag_onnx_set_log (MsdagLogFunction function, gboolean verbose)
{
  log_function = function;
  is_verbose = verbose;
}

void
msdag_onnx_log (MsdagLogLevel level, const char *format, ...)
{
  va_list arguments;

  if (log_function == NULL)
    return;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  log_function (level, text);
}

/* What the runtime calls information is a long list of its passes. */
static void
pass_log_on (void *data, unsigned level, const char *category, const char *id, const char *place,
    const char *message)
{
  msdag_onnx_log (level == MSDAG_LOG_INFO ? MSDAG_LOG_VERBOSE : MIN (level, MSDAG_LOG_ERROR),
      "%s: %s", place, message);
}

/* Its messages name its own source files and functions, and run over several lines. */
static char *
tidy_message (const char *message)
{
  g_autoptr (GRegex) source = g_regex_new (
      "/\\S+\\.(cc|h|cu):\\d+ [^\\n(]*\\((?:[^()\\n]|\\([^()\\n]*\\))*\\)( const)?( \\[with .*\\])?"
      "|\\[ONNXRuntimeError\\] : \\d+ : \\w+ :|^Load model from .* failed:",
      0, 0, NULL);
  g_autoptr (GRegex) spaces = g_regex_new ("\\s+", 0, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (message, -1);
  g_autofree char *bare = g_regex_replace_literal (source, valid, -1, 0, "", 0, NULL);
  char *text =
      g_strstrip (g_regex_replace_literal (spaces, bare ? bare : valid, -1, 0, " ", 0, NULL));

  if (g_str_has_suffix (text, "."))
    text[strlen (text) - 1] = '\0';
  return text;
}

gboolean
msdag_onnx_check (OrtStatus *status, GError **error)
{
  if (status == NULL)
    return TRUE;
  g_autofree char *text = tidy_message (msdag_ort.GetErrorMessage (status));
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_DEVICE, "%s.", text);
  msdag_ort.ReleaseStatus (status);
  return FALSE;
}

/* In a folder, the library's name ends with its version. */
static char *
find_in_folder (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
    if (g_str_has_prefix (name, LIBRARY))
      return g_build_filename (folder, name, NULL);
  return g_build_filename (folder, LIBRARY, NULL);
}

static void *
open_given (const char *given, GError **error)
{
  g_autofree char *path =
      g_file_test (given, G_FILE_TEST_IS_DIR) ? find_in_folder (given) : g_strdup (given);
  /* It finds its providers by its own path, perhaps after the program has changed its folder. */
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  void *library = dlopen (g_file_test (whole, G_FILE_TEST_EXISTS) ? whole : path, RTLD_NOW);

  if (library == NULL)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "ONNX Runtime cannot be loaded from ORT_DYLIB_PATH (%s). " REMEDY, dlerror ());
  return library;
}

static void *
open_installed (GError **error)
{
  void *library = dlopen (LIBRARY ".1", RTLD_NOW);

  for (int minor = NEWEST_MINOR_VERSION; !library && minor >= MSDAG_ORT_API_VERSION; minor--) {
    g_autofree char *name = g_strdup_printf (LIBRARY ".1.%d", minor);
    library = dlopen (name, RTLD_NOW);
  }
  if (library == NULL && (library = dlopen (LIBRARY, RTLD_NOW)) == NULL)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "ONNX Runtime was not found (%s). " REMEDY, dlerror ());
  return library;
}

static gboolean
bind_functions (void *library, GError **error)
{
  const MsdagOrtBase *(*get_base) (void) = dlsym (library, "OrtGetApiBase");
  Dl_info found = { 0 };

  if (get_base == NULL) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "ORT_DYLIB_PATH names a library that is not ONNX Runtime. " REMEDY);
    return FALSE;
  }
  dladdr (get_base, &found);
  msdag_ort.path = found.dli_fname;
  msdag_ort.version = get_base ()->GetVersionString ();

  void *const *table = get_base ()->GetApi (MSDAG_ORT_API_VERSION);
  if (table == NULL) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "ONNX Runtime %s in %s is too old: 1.%d or later is needed. " REMEDY, msdag_ort.version,
        msdag_ort.path, MSDAG_ORT_API_VERSION);
    return FALSE;
  }
#define BIND(place, result, name, ...) msdag_ort.name = table[place];
  MSDAG_ORT_FUNCTIONS (BIND)
  return TRUE;
}

static void
load (void)
{
  const char *given = g_getenv ("ORT_DYLIB_PATH");

  /* Only this keeps its uploader from starting, which happens before any call could stop it. */
  if (g_strcmp0 (g_getenv ("ORT_DISABLE_TELEMETRY"), "1") != 0)
    g_setenv ("ORT_DISABLE_TELEMETRY", "1", TRUE);

  void *library = given && *given ? open_given (given, &load_error) : open_installed (&load_error);
  if (library == NULL || !bind_functions (library, &load_error))
    return;
  if (msdag_onnx_check (
          msdag_ort.CreateEnvWithCustomLogger (pass_log_on, NULL,
              is_verbose ? MSDAG_LOG_INFO : MSDAG_LOG_WARNING, "msdag", &msdag_ort.env),
          &load_error) &&
      msdag_onnx_check (msdag_ort.DisableTelemetryEvents (msdag_ort.env), &load_error)) {
    msdag_onnx_log (MSDAG_LOG_INFO, "ONNX Runtime %s, from %s", msdag_ort.version, msdag_ort.path);
    return;
  }
  g_prefix_error (&load_error, "ONNX Runtime did not start: ");
  load_error->code = MSDAG_ERROR_UNAVAILABLE;
}

gboolean
msdag_onnx_load (GError **error)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, load);
  if (load_error)
    g_propagate_error (error, g_error_copy (load_error));
  return !load_error;
}
