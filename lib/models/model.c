/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a model's description, and remembers it. */
#include "models/model.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static GMutex known_lock;
static GHashTable *known; /* MsdagModel by its real path */

static char *
read_version (const char *path, GError **error)
{
  struct stat file;
  const char *problem = stat (path, &file) != 0 || access (path, R_OK) != 0 ? g_strerror (errno)
      : !S_ISREG (file.st_mode)                                             ? "it is not a file"
      : file.st_size == 0                                                   ? "it is empty"
                                                                            : NULL;

  if (problem == NULL)
    return g_strdup_printf ("%ju %jd %jd.%ld", (uintmax_t) file.st_ino, (intmax_t) file.st_size,
        (intmax_t) file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  g_set_error (
      error, MSDAG_ERROR, MSDAG_ERROR_FILE, "Cannot read the model %s: %s.", path, problem);
  return NULL;
}

MsdagSession *
msdag_model_open (const MsdagModel *model, const MsdagSessionOptions *options, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (MsdagSession) session = msdag_session_new (model->path, options, &failure);
  g_autofree char *version = read_version (model->path, error);

  if (version == NULL)
    return NULL;
  if (!g_str_equal (version, model->version))
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "The model %s has changed since the graph was made.", model->path);
  else if (session == NULL)
    g_set_error (error, MSDAG_ERROR, options->cuda_stream ? MSDAG_ERROR_DEVICE : MSDAG_ERROR_FILE,
        "ONNX Runtime %s cannot load the model %s%s: %s%s", msdag_ort.version, model->path,
        options->cuda_stream ? " on the GPU" : "", failure->message,
        strstr (failure->message, "rotobuf") ? " The file is damaged, or is not an ONNX model."
                                             : "");
  else
    return g_steal_pointer (&session);
  return NULL;
}

static gboolean
take_input (MsdagModel *model, const GArray *inputs, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  if (inputs->len == 1) {
    model->input = g_array_index (inputs, MsdagTensor, 0);
    return TRUE;
  }
  for (guint i = 0; i < inputs->len; i++)
    g_string_append_printf (
        names, "%s'%s'", i > 0 ? ", " : ": ", g_array_index (inputs, MsdagTensor, i).name);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
      "The model must have one input, but %s has %u%s.", model->name, inputs->len, names->str);
  return FALSE;
}

static gboolean
describe (MsdagModel *model, GError **error)
{
  g_autoptr (MsdagSession) session =
      msdag_model_open (model, &(MsdagSessionOptions){ MSDAG_ORT_OPTIMIZE_NOTHING }, error);
  g_autoptr (GArray) inputs = session ? msdag_session_list (session, FALSE, error) : NULL;

  if (inputs == NULL || !take_input (model, inputs, error) ||
      (model->outputs = msdag_session_list (session, TRUE, error)) == NULL)
    return FALSE;
  if (model->outputs->len == 0)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, "%s has no output.", model->name);
  return model->outputs->len > 0;
}

static void
model_clear (gpointer data)
{
  MsdagModel *model = data;

  g_free (model->path);
  g_free (model->name);
  g_free (model->version);
  g_clear_pointer (&model->outputs, g_array_unref);
  g_ptr_array_unref (model->fittings);
  g_mutex_clear (&model->lock);
}

MsdagModel *
msdag_model_ref (MsdagModel *model)
{
  return g_atomic_rc_box_acquire (model);
}

void
msdag_model_unref (MsdagModel *model)
{
  g_atomic_rc_box_release_full (model, model_clear);
}

static MsdagModel *
model_new (const char *path, const char *version, GError **error)
{
  MsdagModel *model = g_atomic_rc_box_new0 (MsdagModel);

  /* Not the real path: weights in other files are looked for beside the name that was given. */
  model->path = g_canonicalize_filename (path, NULL);
  model->name = g_filename_display_basename (path);
  model->version = g_strdup (version);
  model->fittings = g_ptr_array_new_with_free_func (g_free);
  g_mutex_init (&model->lock);
  if (!describe (model, error))
    g_clear_pointer (&model, msdag_model_unref);
  return model;
}

static gboolean
is_current (const MsdagModel *model, const char *version)
{
  g_autofree char *own = model != NULL ? read_version (model->path, NULL) : NULL;

  return own != NULL && g_str_equal (own, version) && g_str_equal (model->version, version);
}

MsdagModel *
msdag_model_get (const char *path, GError **error)
{
  g_autofree char *version = read_version (path, error);
  char real[PATH_MAX];

  if (version == NULL || !msdag_onnx_load (error))
    return NULL;

  const char *key = realpath (path, real) != NULL ? real : path;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&known_lock);
  if (known == NULL)
    known =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) msdag_model_unref);

  MsdagModel *model = g_hash_table_lookup (known, key);
  if (!is_current (model, version)) {
    if ((model = model_new (path, version, error)) == NULL)
      return NULL;
    g_hash_table_replace (known, g_strdup (key), model);
  }
  return msdag_model_ref (model);
}
