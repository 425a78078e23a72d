/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the device tests on the back end that MSDAG_TEST_BACKEND names. */
#include "common.h"

#include <ftw.h>
#include <gio/gio.h>
#include <stdio.h>

typedef struct {
  gpointer object;
  GDestroyNotify free;
} Kept;

typedef struct {
  MsdagDevice *device;
  gpointer memory;
  gboolean pinned;
} Allocation;

GError *failure;
static GArray *kept;
static GHashTable *former_values;
static char *scratch;

void
expect_failure (MsdagError code, const char *pattern)
{
  g_assert_error (failure, MSDAG_ERROR, (int) code);
  if (!g_pattern_match_simple (pattern, failure->message))
    g_error ("'%s' does not match '%s'", failure->message, pattern);
  g_clear_error (&failure);
}

gpointer
keep (gpointer object, gpointer free_func)
{
  OK (object);
  g_array_append_vals (kept, &(Kept){ object, free_func }, 1);
  return object;
}

void
free_all (void)
{
  for (; kept->len > 0; g_array_set_size (kept, kept->len - 1)) {
    const Kept *last = &g_array_index (kept, Kept, kept->len - 1);
    last->free (last->object);
  }
  g_assert_cmpuint (msdag_device_get_memory_use ().device, ==, 0);
  g_assert_cmpuint (msdag_device_get_memory_use ().pinned, ==, 0);
}

static gboolean
put_variable (gpointer name, gpointer value, gpointer unused)
{
  return (value ? setenv (name, value, TRUE) : unsetenv (name)) == 0;
}

void
set_variable (const char *name, const char *value)
{
  if (!g_hash_table_contains (former_values, name))
    g_hash_table_insert (former_values, (gpointer) name, g_strdup (g_getenv (name)));
  put_variable ((gpointer) name, (gpointer) value, NULL);
}

const char *
scratch_path (const char *name)
{
  if (!scratch)
    OK (scratch = g_dir_make_tmp ("msdag-test-XXXXXX", &failure));
  g_autofree char *path = g_build_filename (scratch, name, NULL);
  return g_intern_string (path);
}

const char *
write_scratch (const char *name, const char *text)
{
  OK (g_file_set_contents_full (scratch_path (name), text, -1, 0, 0700, &failure));
  g_assert_no_errno (truncate (scratch_path (name), (off_t) strlen (text)));
  return scratch_path (name);
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

static void
run_test (gconstpointer test)
{
  ((GTestFunc) test) ();
  free_all ();
  g_hash_table_foreach_remove (former_values, put_variable, NULL);
  if (scratch)
    nftw (scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  g_clear_pointer (&scratch, g_free);
}

void
add_test (const char *path, GTestFunc test)
{
  g_test_add_data_func (path, test, run_test);
}

gboolean
is_in_child (void)
{
  if (g_test_subprocess ())
    return TRUE;
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
  return FALSE;
}

gboolean
needs_backend (MsdagBackend backend)
{
  if (tested_backend () != backend)
    g_test_skip (backend == MSDAG_BACKEND_CUDA ? "needs MSDAG_TEST_BACKEND=cuda"
                                               : "only for the CPU back end");
  return tested_backend () == backend;
}

MsdagDevice *
open_with (MsdagDeviceOptions options)
{
  return keep (msdag_device_open (&options, &failure), msdag_device_unref);
}

MsdagDevice *
open_device (void)
{
  return open_with ((MsdagDeviceOptions){ tested_backend (), .threads = 4 });
}

MsdagStream *
new_stream (MsdagDevice *device, const char *name)
{
  return keep (msdag_stream_new (device, name, &failure), msdag_stream_free);
}

MsdagEvent *
new_event (MsdagDevice *device)
{
  return keep (msdag_event_new (device, TRUE, &failure), msdag_event_free);
}

static void
free_allocation (Allocation *allocation)
{
  (allocation->pinned ? msdag_device_free_pinned : msdag_device_free) (
      allocation->device, allocation->memory);
  g_free (allocation);
}

static gpointer
keep_memory (Allocation allocation)
{
  OK (allocation.memory);
  g_assert_cmpuint (GPOINTER_TO_SIZE (allocation.memory) % 256, ==, 0);
  keep (g_memdup2 (&allocation, sizeof allocation), free_allocation);
  return allocation.memory;
}

gpointer
new_memory (MsdagDevice *device, gsize size)
{
  return keep_memory ((Allocation){ device, msdag_device_alloc (device, size, &failure), FALSE });
}

gpointer
new_pinned (MsdagDevice *device, gsize size)
{
  return keep_memory (
      (Allocation){ device, msdag_device_alloc_pinned (device, size, &failure), TRUE });
}

int *
new_ramp (MsdagDevice *device, int first, int step)
{
  int *values = new_pinned (device, LENGTH * sizeof (int));

  for (int i = 0; i < LENGTH; i++)
    values[i] = first + i * step;
  return values;
}

void
assert_ramp (const int *values, int first, int step)
{
  for (int i = 0; i < LENGTH; i++)
    g_assert_cmpint (values[i], ==, first + i * step);
}

const char *
make_source (const char *preamble)
{
  g_autoptr (GBytes) text = g_resources_lookup_data ("/test/kernels.cu", 0, NULL);
  return keep (g_strconcat (preamble, "\n", g_bytes_get_data (text, NULL), NULL), g_free);
}

MsdagFunction *
load_kernel (MsdagDevice *device, const char *preamble, const char *name)
{
  MsdagModule *module =
      keep (msdag_module_new (device, make_source (preamble), scratch_path (""), &failure),
          msdag_module_free);
  MsdagFunction *function;

  OK (function = msdag_module_get_function (module, name, &failure));
  return function;
}

MsdagLaunch
make_launch (MsdagFunction *function, gpointer a, gconstpointer b)
{
  gpointer *cells = keep (g_new (gpointer, 4), g_free);

  cells[0] = &cells[2];
  cells[1] = &cells[3];
  cells[2] = a;
  cells[3] = (gpointer) b;
  return (MsdagLaunch){ function, "kernel", { 7, 1, 1 }, { 64, 1, 1 }, 0, cells };
}

void
copy_bytes (MsdagStream *stream, MsdagCopyKind kind, gpointer to, gconstpointer from, gsize size)
{
  OK (msdag_stream_copy (stream, kind, &(MsdagCopy){ to, from, size, 1 }, &failure));
}

int
measure_factor (MsdagDevice *device, MsdagFunction *fold)
{
  MsdagStream *stream = new_stream (device, "compute");
  int *values = new_ramp (device, 0, 1);
  const MsdagLaunch launch = make_launch (fold, values, new_ramp (device, 5, 0));

  OK (msdag_stream_launch (stream, &launch, &failure));
  OK (msdag_stream_finish (stream, &failure));
  assert_ramp (values, 5, values[1] - 5);
  return values[1] - 5;
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  former_values = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  add_stream_tests ();
  add_float_mode_tests ();
  add_worker_tests ();
  add_block_tests ();
  add_fft_tests ();
  add_fault_tests ();
  add_trace_tests ();
  add_cache_tests ();
  add_driver_tests ();
  return g_test_run ();
}
