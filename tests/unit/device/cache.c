/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code cache, and compilers that are missing, refuse or die. */
#include "common.h"

#include "cuda/tools.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#define PROCESSES 8

/* Each spelling of a folder is new to the process's own cache, so only the disk can answer. */
static void
visit_cache_afresh (void)
{
  static int visits;
  g_autofree char *name = g_strdup_printf ("link-%d", visits++);

  g_mkdir (scratch_path ("cache"), 0700);
  g_assert_no_errno (symlink ("cache", scratch_path (name)));
  set_variable ("MSDAG_CACHE_DIR", scratch_path (name));
  set_variable ("MSDAG_CHECK_NVRTC", NULL);
}

static GPtrArray *
list_folder (const char *folder)
{
  GPtrArray *paths = keep (g_ptr_array_new_with_free_func (g_free), g_ptr_array_unref);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  return paths;
}

static void
check_run (const char *preamble, int factor, guint compiles)
{
  MsdagDevice *device = open_device ();

  g_assert_cmpint (measure_factor (device, load_kernel (device, preamble, "fold")), ==, factor);
  g_assert_cmpuint (msdag_device_get_compiles (device), ==, compiles);
}

static void
test_same_name (void)
{
  visit_cache_afresh ();
  check_run ("#define FACTOR 5", 5, 1);
  check_run ("#define FACTOR 7", 7, 1);
  /* The next modules take the places of these, and must not be taken for them. */
  free_all ();
  check_run ("#define FACTOR 7", 7, 0);
  visit_cache_afresh ();
  check_run ("#define FACTOR 5", 5, 0);
}

static void
test_included_files (void)
{
  static const char preamble[] = "#include \"outer.h\"";

  visit_cache_afresh ();
  g_mkdir (scratch_path ("deep"), 0700);
  write_scratch ("outer.h", "#ifndef OUTER\n#define OUTER\n # include \"deep/middle.h\"\n#endif\n");
  write_scratch ("deep/middle.h", "#include \"inner.h\"\n#include \"../outer.h\"\n");
  write_scratch ("deep/inner.h", "#define FACTOR 5\n");
  check_run (preamble, 5, 1);
  check_run (preamble, 5, 0);
  write_scratch ("deep/inner.h", "#define FACTOR 6\n");
  check_run (preamble, 6, 1);
  for (int i = 0; i < 2; i++)
    check_run ("#define NAME \"deep/inner.h\"\n#include NAME", 6, 1);
}

static void
test_damage (void)
{
  visit_cache_afresh ();
  check_run ("", 3, 1);
  const char *entry = list_folder (scratch_path ("cache"))->pdata[0];
  for (int damage = 0; damage < 3; damage++) {
    g_autofree char *bytes = NULL;
    gsize size;
    GStatBuf status;

    g_assert_no_errno (g_stat (entry, &status));
    g_assert_cmpint (status.st_mode & 0777, ==, 0600);
    OK (g_file_get_contents (entry, &bytes, &size, &failure));
    bytes[size / 2] = (char) (bytes[size / 2] ^ (damage == 0));
    OK (g_file_set_contents (entry, bytes, (gssize) size - (damage == 1), &failure));
    g_chmod (entry, damage == 2 ? 0666 : 0600);
    visit_cache_afresh ();
    check_run ("", 3, 1);
  }
  visit_cache_afresh ();
  check_run ("", 3, 0);
}

static void
test_no_folders (void)
{
  write_scratch ("file", "");
  set_variable ("MSDAG_CACHE_DIR", scratch_path ("file/cache"));
  set_variable ("TMPDIR", scratch_path ("file/tmp"));
  check_run ("", 3, 1);
  check_run ("", 3, 0);
}

static const char *
make_key (guint number)
{
  return keep (g_strdup_printf ("%064x", number), g_free);
}

static void
test_failed_write (void)
{
  if (!is_in_child ())
    return;
  GBytes *code = keep (g_bytes_new_take (g_malloc0 (9000), 9000), g_bytes_unref);
  struct rlimit limit;

  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &limit);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 4096, limit.rlim_max }));
  msdag_cache_write (scratch_path ("cache"), make_key (1), code);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));
  g_assert_cmpuint (list_folder (scratch_path ("cache"))->len, ==, 0);
}

static void
test_bound (void)
{
  GBytes *code = keep (g_bytes_new_static ("code", 4), g_bytes_unref);
  const char *folder = scratch_path (""), *users = write_scratch ("notes.txt", ""), *paths[3];

  for (guint i = 0; i < 3; i++) {
    paths[i] = write_scratch (keep (g_strconcat (make_key (i), ".code", NULL), g_free), "");
    g_assert_no_errno (truncate (paths[i], MSDAG_CACHE_DISK_BYTES * 2 / 5));
    g_assert_no_errno (utimes (paths[i], (struct timeval[]){ { 9 - i }, { 9 - i } }));
  }
  msdag_cache_write (folder, make_key (3), code);
  g_assert_true (
      g_bytes_equal (code, keep (msdag_cache_read (folder, make_key (3)), g_bytes_unref)));
  for (guint i = 0; i < 3; i++)
    g_assert_cmpint (g_file_test (paths[i], G_FILE_TEST_EXISTS), ==, i < 2);
  g_assert_true (g_file_test (users, G_FILE_TEST_EXISTS));
}

static void
test_processes (void)
{
  const char *given = g_getenv ("MSDAG_TEST_FACTOR");
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  const char *argv[] = { program, "-p", g_test_get_path (), NULL };
  GPid children[PROCESSES];

  if (given) {
    MsdagDevice *device = open_device ();
    const char *preamble = keep (g_strconcat ("#define FACTOR ", given, NULL), g_free);
    g_assert_cmpint (
        measure_factor (device, load_kernel (device, preamble, "fold")), ==, *given - '0');
    return;
  }
  visit_cache_afresh ();
  for (int i = 0; i < PROCESSES; i++) {
    set_variable ("MSDAG_TEST_FACTOR", i % 2 ? "5" : "7");
    OK (g_spawn_async (NULL, (char **) argv, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, &children[i],
        &failure));
  }
  for (int i = 0, status; i < PROCESSES; i++) {
    g_assert_no_errno (waitpid (children[i], &status, 0));
    g_assert_cmpint (status, ==, 0);
  }
  g_assert_cmpuint (list_folder (scratch_path ("cache"))->len, ==, 2);
  check_run ("#define FACTOR 5", 5, 0);
  check_run ("#define FACTOR 7", 7, 0);
}

static void
test_mistake (void)
{
  const char *source = make_source ("#define FACTOR misspelt (1)\n#line 700 \"mine.msdag\"");

  FAILS (msdag_module_new (open_device (), source, NULL, &failure), MSDAG_ERROR_COMPILE,
      "*mine.msdag?7??*");
}

static void
test_no_compiler (void)
{
  const MsdagDeviceOptions cpu = { MSDAG_BACKEND_CPU };

  set_variable ("CC", "no-such-compiler -m64");
  FAILS (msdag_device_open (&cpu, &failure), MSDAG_ERROR_UNAVAILABLE,
      "*no-such-compiler*apt install gcc*");
  set_variable ("CC", NULL);
  set_variable ("PATH", scratch_path (""));
  FAILS (
      msdag_device_open (&cpu, &failure), MSDAG_ERROR_UNAVAILABLE, "*C compiler*apt install gcc*");
}

static void
use_compiler_script (const char *commands)
{
  const char *script =
      keep (g_strconcat ("#!/bin/sh\n[ \"$1\" = --version ] && exit\n", commands, NULL), g_free);

  visit_cache_afresh ();
  g_mkdir (scratch_path ("tmp"), 0700);
  set_variable ("TMPDIR", scratch_path ("tmp"));
  set_variable ("CC", write_scratch ("compiler", script));
}

static void
test_killed_compiler (void)
{
  if (!needs_backend (MSDAG_BACKEND_CPU))
    return;
  use_compiler_script ("echo half > \"$TMPDIR/generated.so\"; kill -9 $$");
  FAILS (msdag_module_new (open_device (), make_source (""), NULL, &failure), MSDAG_ERROR_COMPILE,
      "The C compiler*killed by signal 9*");
  g_assert_cmpuint (list_folder (scratch_path ("cache"))->len, ==, 0);
  g_assert_cmpuint (list_folder (scratch_path ("tmp"))->len, ==, 0);
}

static void
reap_children (int number)
{
  const int saved = errno;

  while (waitpid (-1, NULL, WNOHANG) > 0)
    ;
  errno = saved;
}

/* Each script leaves a whole object behind, so only its status tells that it failed. */
static void
check_failing_compilers (void)
{
  static const char copy[] = "cp \"${0%/*}/made.so\" \"$TMPDIR/generated.so\" && ";
  static const struct {
    const char *ending, *pattern;
  } cases[] = {
    { "echo bad luck; exit 1", "*could not compile the kernels:\nbad luck" },
    { "kill -9 $$", "*killed by signal 9*" },
    { "kill -9 $PPID", "*was killed. *" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    use_compiler_script (keep (g_strconcat (copy, cases[i].ending, NULL), g_free));
    FAILS (msdag_module_new (open_device (), make_source (""), NULL, &failure), MSDAG_ERROR_COMPILE,
        cases[i].pattern);
  }
}

static void
test_child_signals (void)
{
  const struct sigaction hosts[] = {
    { .sa_handler = SIG_IGN },
    { .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT },
    { .sa_handler = reap_children },
  };

  if (!needs_backend (MSDAG_BACKEND_CPU) || !is_in_child ())
    return;
  for (guint i = 0; i < G_N_ELEMENTS (hosts); i++) {
    struct sigaction now;

    g_assert_no_errno (sigaction (SIGCHLD, &hosts[i], NULL));
    use_compiler_script ("cc \"$@\" && cp \"$TMPDIR/generated.so\" \"${0%/*}/made.so\"");
    check_run (keep (g_strdup_printf ("#define FACTOR %u", i + 4), g_free), (int) i + 4, 1);
    check_failing_compilers ();
    g_assert_no_errno (sigaction (SIGCHLD, NULL, &now));
    g_assert_true (now.sa_handler == hosts[i].sa_handler);
    g_assert_cmpint (now.sa_flags & SA_NOCLDWAIT, ==, hosts[i].sa_flags);
  }
}

static void
test_broken_compiler (void)
{
  set_variable ("CC", write_scratch ("compiler", "#!/no/such/interpreter\n"));
  FAILS (msdag_device_open (&(MsdagDeviceOptions){ MSDAG_BACKEND_CPU }, &failure),
      MSDAG_ERROR_UNAVAILABLE, "Cannot run the C compiler*/compiler*apt install gcc*");
  g_assert_cmpint (waitpid (-1, NULL, WNOHANG), ==, -1);
}

static void
test_full_scratch (void)
{
  if (!needs_backend (MSDAG_BACKEND_CPU))
    return;
  use_compiler_script ("case $TMPDIR in \"${0%/*}\"/*) echo No space left on device; exit 1; esac\n"
                       "exec cc \"$@\"");
  check_run ("", 3, 1);
}

static void
test_nvrtc_check (void)
{
  g_autofree char *nvrtc = msdag_cuda_describe_nvrtc (0, NULL);

  if (!nvrtc) {
    g_test_skip ("needs NVRTC");
    return;
  }
  set_variable ("MSDAG_CHECK_NVRTC", "1");
  MsdagDevice *device = open_with ((MsdagDeviceOptions){ MSDAG_BACKEND_CPU });
  g_mkdir (scratch_path ("deep"), 0700);
  write_scratch ("factor.h", "#include \"deep/middle.h\"\n");
  write_scratch ("deep/middle.h", "#include \"inner.h\"\n");
  write_scratch ("deep/inner.h", "#define FACTOR 9\n");
  g_assert_cmpint (
      measure_factor (device, load_kernel (device, "#include \"factor.h\"", "fold")), ==, 9);
  FAILS (msdag_module_new (device, "int class;", NULL, &failure), MSDAG_ERROR_COMPILE,
      "NVRTC*generated.cu(1)*");
}

void
add_cache_tests (void)
{
  add_test ("/cache/kernels-of-one-name-stay-apart", test_same_name);
  add_test ("/cache/an-edited-include-is-noticed", test_included_files);
  add_test ("/cache/damaged-or-open-entries-are-rebuilt", test_damage);
  add_test ("/cache/works-without-its-folders", test_no_folders);
  add_test ("/cache/a-failed-write-leaves-nothing", test_failed_write);
  add_test ("/cache/the-oldest-entries-go", test_bound);
  add_test ("/cache/eight-processes-fill-it", test_processes);
  add_test ("/compiler/mistakes-have-the-users-line", test_mistake);
  add_test ("/compiler/missing-is-named", test_no_compiler);
  add_test ("/compiler/killed-is-one-error", test_killed_compiler);
  add_test ("/compiler/status-is-known-whatever-becomes-of-sigchld", test_child_signals);
  add_test ("/compiler/one-that-cannot-start-is-named", test_broken_compiler);
  add_test ("/compiler/moves-on-from-a-full-disk", test_full_scratch);
  add_test ("/compiler/nvrtc-checks-cpu-sources", test_nvrtc_check);
}
