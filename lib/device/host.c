/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Asks the operating system about this machine. */
#include "device/host.h"

#include "device/backend.h"

#include <glib/gstdio.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

static guint64 host_memory;
static char *model, *features;
static pthread_once_t cpu_once = PTHREAD_ONCE_INIT;

gint64
msdag_clock_now (void)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

guint
msdag_host_count_cores (void)
{
  cpu_set_t allowed;
  if (sched_getaffinity (getpid (), sizeof allowed, &allowed) != 0)
    return g_get_num_processors ();
  return CPU_COUNT (&allowed);
}

static void
read_memory (void)
{
  static const char *const container_limits[] = { "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes" };

  host_memory = (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);
  for (gsize i = 0; i < G_N_ELEMENTS (container_limits); i++) {
    g_autofree char *text = NULL;
    if (g_file_get_contents (container_limits[i], &text, NULL, NULL) && g_ascii_isdigit (*text))
      host_memory = MIN (host_memory, g_ascii_strtoull (text, NULL, 10));
  }
}

guint64
msdag_host_get_memory (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, read_memory);
  return host_memory;
}

static void
read_cpu_info (void)
{
  static const char *const lasting[] = { "vendor_id", "cpu family", "model", "model name", "flags",
    "Features", "CPU implementer", "CPU part", "isa", "cpu", NULL };
  GString *text = g_string_new (NULL);
  FILE *file = fopen ("/proc/cpuinfo", "re");
  char line[8192];

  while (file && fgets (line, sizeof line, file) && line[0] != '\n') {
    g_auto (GStrv) pair = g_strsplit (line, ":", 2);
    if (!pair[0] || !pair[1] || !g_strv_contains (lasting, g_strstrip (pair[0])))
      continue;
    g_string_append (text, line);
    if (!model && g_str_equal (pair[0], "model name"))
      model = g_strdup (g_strstrip (pair[1]));
  }
  if (file)
    fclose (file);
  /* If the CPU is unknown, machines that share a home folder must not share compiled code. */
  if (text->len == 0)
    g_string_append (text, g_get_host_name ());
  features = g_string_free (text, FALSE);
}

const char *
msdag_host_get_model (void)
{
  pthread_once (&cpu_once, read_cpu_info);
  return model ? model : "CPU";
}

const char *
msdag_host_get_features (void)
{
  pthread_once (&cpu_once, read_cpu_info);
  return features;
}

gpointer
msdag_host_alloc (gsize size, GError **error)
{
  gpointer memory = NULL;

  /* Linux would grant more memory than it has, and kill the process once that is used. */
  if (size <= msdag_host_get_memory () &&
      posix_memalign (&memory, MSDAG_ALIGNMENT, MAX (size, 1)) == 0)
    return memory;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY,
      "Cannot allocate %" G_GSIZE_FORMAT " bytes of host memory.", size);
  return NULL;
}

char *
msdag_host_identify_file (const char *path)
{
  GStatBuf status = { 0 };
  g_stat (path, &status);
  return g_strdup_printf ("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, path,
      (gint64) status.st_size, (gint64) status.st_mtime);
}
