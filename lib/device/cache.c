/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names code by all that went into it, and remembers what this process has compiled or read. */
#include "device/cache.h"

#include <pthread.h>
#include <string.h>

#define MAX_REMEMBERED 64
#define MAX_MESSAGE_BYTES 4000

typedef struct {
  char *name;
  GBytes *code; /* NULL while a thread fetches it */
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t fetched = PTHREAD_COND_INITIALIZER;
static GPtrArray *entries; /* the most recently used last */

typedef struct {
  GChecksum *sum;
  GHashTable *seen;
  const char *include_dir;
  gboolean complete; /* FALSE when a macro names an included file */
} Digest;

static void digest_text (Digest *digest, const char *text, const char *folder);

static void
add_string (Digest *digest, const char *text)
{
  g_checksum_update (digest->sum, (const guchar *) text, (gssize) strlen (text) + 1);
}

static void
digest_file (Digest *digest, const char *folder, const char *name)
{
  if (!folder && !g_path_is_absolute (name))
    return;
  g_autofree char *given = g_build_filename (g_path_is_absolute (name) ? "" : folder, name, NULL);
  char *path = realpath (given, NULL);
  g_autofree char *text = NULL;

  if (!path || !g_hash_table_add (digest->seen, path) ||
      !g_file_test (given, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents (given, &text, NULL, NULL))
    return;
  g_autofree char *parent = g_path_get_dirname (given);
  add_string (digest, name);
  digest_text (digest, text, parent);
}

/* Follows every #include, in a comment or a dead branch too, into every place it might look. */
static void
digest_text (Digest *digest, const char *text, const char *folder)
{
  add_string (digest, text);
  for (const char *at = text; (at = strchr (at, '#'));) {
    at += 1 + strspn (at + 1, " \t");
    if (strncmp (at, "include", strlen ("include")) != 0)
      continue;
    at += strlen ("include");
    at += strspn (at, " \t");
    if (*at != '"' && *at != '<') {
      digest->complete = FALSE;
      continue;
    }
    g_autofree char *name = g_strndup (at + 1, strcspn (at + 1, "\">\n"));
    digest_file (digest, folder, name);
    digest_file (digest, digest->include_dir, name);
  }
}

/* NULL when what the source includes cannot be known. */
static char *
make_key (const MsdagCompiler *compiler, const MsdagSource *source)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  Digest digest = { sum, seen, source->include_dir, TRUE };

  add_string (&digest, MSDAG_VERSION);
  add_string (&digest, compiler->identity);
  add_string (&digest, source->include_dir ? "with headers" : "alone");
  digest_text (&digest, source->text, NULL);
  return digest.complete ? g_strdup (g_checksum_get_string (sum)) : NULL;
}

static void
free_entry (gpointer data)
{
  Entry *entry = data;
  g_clear_pointer (&entry->code, g_bytes_unref);
  g_free (entry->name);
  g_free (entry);
}

static gboolean
has_name (gconstpointer entry, gconstpointer name)
{
  return g_str_equal (((const Entry *) entry)->name, name);
}

static GBytes *
copy_bytes (GBytes *bytes)
{
  return g_bytes_new (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* Returns the code, or else an entry that the caller must settle. */
static GBytes *
recall (const char *name, Entry **claimed)
{
  GBytes *code = NULL;
  guint index;

  pthread_mutex_lock (&lock);
  if (!entries)
    entries = g_ptr_array_new_with_free_func (free_entry);
  while (!code && g_ptr_array_find_with_equal_func (entries, name, has_name, &index)) {
    const Entry *entry = entries->pdata[index];
    if (entry->code) {
      code = copy_bytes (entry->code);
      g_ptr_array_add (entries, g_ptr_array_steal_index (entries, index));
    } else {
      pthread_cond_wait (&fetched, &lock);
    }
  }
  if (!code) {
    *claimed = g_new0 (Entry, 1);
    (*claimed)->name = g_strdup (name);
    g_ptr_array_add (entries, *claimed);
  }
  pthread_mutex_unlock (&lock);
  return code;
}

static void
settle (Entry *entry, GBytes *code)
{
  pthread_mutex_lock (&lock);
  if (code)
    entry->code = copy_bytes (code);
  else
    g_ptr_array_remove (entries, entry);
  while (entries->len > MAX_REMEMBERED && ((Entry *) entries->pdata[0])->code)
    g_ptr_array_remove_index (entries, 0);
  pthread_cond_broadcast (&fetched);
  pthread_mutex_unlock (&lock);
}

GBytes *
msdag_cache_compile (
    const MsdagCompiler *compiler, const MsdagSource *source, gboolean *compiled, GError **error)
{
  g_autofree char *key = make_key (compiler, source);

  *compiled = !key;
  if (!key)
    return compiler->compile (compiler, source, error);

  g_autofree char *folder = msdag_cache_get_folder ();
  g_autofree char *name = g_build_filename (folder, key, NULL);
  Entry *entry = NULL;
  GBytes *code = recall (name, &entry);
  if (code)
    return code;

  gboolean lasting = TRUE;
  code = msdag_cache_read (folder, key);
  if (!code) {
    *compiled = TRUE;
    code = compiler->compile (compiler, source, error);
    /* An included file may have been saved meanwhile. */
    g_autofree char *key_now = make_key (compiler, source);
    lasting = code && g_strcmp0 (key, key_now) == 0;
    if (lasting)
      msdag_cache_write (folder, key, code);
  }
  settle (entry, lasting ? code : NULL);
  return code;
}

void
msdag_compiler_set_error (GError **error, const char *compiler, const char *messages)
{
  const gsize length = strlen (messages);
  g_autofree char *start = g_utf8_make_valid (messages, (gssize) MIN (length, MAX_MESSAGE_BYTES));

  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_COMPILE, "%s could not compile the kernels:\n%s%s",
      compiler, g_strchomp (start), length > MAX_MESSAGE_BYTES ? " ..." : "");
}
