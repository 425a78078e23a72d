/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes files under temporary names, and keeps outputs off the inputs. */
#include "cli/run/target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NUMBER "%(0[1-9])?d"

struct MsdagClaims {
  GMutex lock;
  GArray *inputs;      /* struct stat */
  GHashTable *outputs; /* resolved paths */
};

struct MsdagTarget {
  char *name;
  gboolean numbered;
  MsdagClaims *claims;
  char *folder;
  FILE *file;
  guint opened;
  GPtrArray *drafts, *paths; /* each temporary file, and the name that it will get */
};

MsdagClaims *
msdag_claims_new (void)
{
  MsdagClaims *claims = g_new0 (MsdagClaims, 1);

  g_mutex_init (&claims->lock);
  claims->inputs = g_array_new (FALSE, FALSE, sizeof (struct stat));
  claims->outputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return claims;
}

void
msdag_claims_free (MsdagClaims *claims)
{
  g_mutex_clear (&claims->lock);
  g_array_unref (claims->inputs);
  g_hash_table_unref (claims->outputs);
  g_free (claims);
}

void
msdag_claims_add_input (MsdagClaims *claims, const char *path)
{
  struct stat status;

  if (stat (path, &status) == 0 && S_ISREG (status.st_mode))
    g_array_append_val (claims->inputs, status);
}

/* `old` is the file that has this path now, or NULL. */
static gboolean
claim (MsdagClaims *claims, const char *path, const struct stat *old, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&claims->lock);
  const char *conflict = NULL;

  for (guint i = 0; old && i < claims->inputs->len; i++) {
    const struct stat *input = &g_array_index (claims->inputs, struct stat, i);

    if (input->st_dev == old->st_dev && input->st_ino == old->st_ino)
      conflict = "is an input, and would be overwritten";
  }
  if (!g_hash_table_add (claims->outputs, g_strdup (path)))
    conflict = "is given for two outputs";
  if (conflict)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s %s; choose another name",
        path, conflict);
  return conflict == NULL;
}

gboolean
msdag_claims_add_output (MsdagClaims *claims, const char *path, GError **error)
{
  struct stat status;

  return claim (claims, path, stat (path, &status) == 0 ? &status : NULL, error);
}

MsdagTarget *
msdag_target_new (const char *name, gboolean numbered, MsdagClaims *claims)
{
  MsdagTarget *target = g_new0 (MsdagTarget, 1);

  target->name = g_strdup (name);
  target->numbered = numbered;
  target->claims = claims;
  target->folder = g_get_current_dir ();
  target->drafts = g_ptr_array_new_with_free_func (g_free);
  target->paths = g_ptr_array_new_with_free_func (g_free);
  return target;
}

void
msdag_target_free (MsdagTarget *target)
{
  if (!target)
    return;
  if (target->file && target->file != stdout)
    fclose (target->file);
  for (guint i = 0; i < target->drafts->len; i++)
    unlink (target->drafts->pdata[i]);
  g_ptr_array_unref (target->drafts);
  g_ptr_array_unref (target->paths);
  g_free (target->folder);
  g_free (target->name);
  g_free (target);
}

gboolean
msdag_target_has_number (const char *name)
{
  return g_regex_match_simple (NUMBER, name, G_REGEX_RAW, 0);
}

gboolean
msdag_target_fail (const MsdagTarget *target, GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, "Cannot write %s: %s",
      target->file == stdout ? "the output" : target->name, g_strerror (errno));
  return FALSE;
}

static gboolean
write_number (const GMatchInfo *match, GString *path, gpointer number)
{
  g_autofree char *digits = g_match_info_fetch (match, 1);

  g_string_append_printf (path, "%0*u", digits && *digits ? digits[1] - '0' : 0, *(guint *) number);
  return TRUE;
}

/* Absolute, and with links followed, so that a link to a file stays one. */
static char *
find_next_path (MsdagTarget *target)
{
  g_autoptr (GRegex) number = g_regex_new (NUMBER, G_REGEX_RAW, 0, NULL);
  g_autofree char *name = target->numbered
      ? g_regex_replace_eval (number, target->name, -1, 0, 0, write_number, &target->opened, NULL)
      : g_strdup (target->name);
  g_autofree char *path =
      g_build_filename (g_path_is_absolute (name) ? "" : target->folder, name, NULL);
  g_autofree char *folder = g_path_get_dirname (path), *base = g_path_get_basename (path);
  g_autofree char *real_folder = realpath (folder, NULL);
  char *real = realpath (path, NULL);

  return real ? real : g_build_filename (real_folder ? real_folder : folder, base, NULL);
}

static FILE *
open_draft (MsdagTarget *target, const char *path, const struct stat *old)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *draft = g_build_filename (folder, ".msdag-XXXXXX", NULL);

  if (old && access (path, W_OK) != 0)
    return NULL;
  const int descriptor = g_mkstemp_full (draft, O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return NULL;
  if (old)
    fchmod (descriptor, old->st_mode & 0777);
  g_ptr_array_add (target->drafts, g_steal_pointer (&draft));
  g_ptr_array_add (target->paths, g_strdup (path));
  return fdopen (descriptor, "wb");
}

FILE *
msdag_target_open (MsdagTarget *target, GError **error)
{
  const gboolean is_stdout = g_str_equal (target->name, "-");
  g_autofree char *path = is_stdout ? g_strdup ("Standard output") : find_next_path (target);
  struct stat status;
  const gboolean exists = (is_stdout ? fstat (STDOUT_FILENO, &status) : stat (path, &status)) == 0;
  const gboolean is_special = !is_stdout && exists && !S_ISREG (status.st_mode);

  if (!msdag_target_close (target, error) ||
      (!is_special && !claim (target->claims, path, exists ? &status : NULL, error)))
    return NULL;
  target->opened++;
  if (is_stdout)
    target->file = stdout;
  else
    target->file =
        is_special ? fopen (path, "wbe") : open_draft (target, path, exists ? &status : NULL);
  if (!target->file)
    msdag_target_fail (target, error);
  return target->file;
}

gboolean
msdag_target_close (MsdagTarget *target, GError **error)
{
  FILE *file = g_steal_pointer (&target->file);

  return !file || (file == stdout ? fflush (file) : fclose (file)) == 0 ||
      msdag_target_fail (target, error);
}

gboolean
msdag_target_commit (MsdagTarget *target, GError **error)
{
  for (guint i = 0; i < target->drafts->len; i++)
    if (rename (target->drafts->pdata[i], target->paths->pdata[i]) != 0)
      return msdag_target_fail (target, error);
  g_ptr_array_set_size (target->drafts, 0);
  return TRUE;
}
