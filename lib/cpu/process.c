/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* waitpid() gives no status in an application that ignores SIGCHLD or reaps every child. So the
 * program is the child of a shell, which prints its status after its output. */
#include "cpu/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL "/bin/sh"
#define STATUS_MARK "msdag-status="
#define SCRIPT "set +e; \"$@\"; echo " STATUS_MARK "$?"

/* Statuses that the shell makes up. */
#define CANNOT_EXECUTE 126
#define NOT_FOUND 127
#define SIGNAL_BASE 128

/* Returns an errno. It does not fork(), which is slow in a large process. */
static int
start_shell (const char *const *argv, char **environment, int output, pid_t *pid)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  sigset_t signals;

  g_strv_builder_add_many (builder, "sh", "-c", SCRIPT, "sh", NULL);
  g_strv_builder_addv (builder, (const char **) argv);
  g_auto (GStrv) words = g_strv_builder_end (builder);

  posix_spawn_file_actions_init (&files);
  posix_spawn_file_actions_adddup2 (&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2 (&files, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen (&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  /* The shell and the compiler wait for children too, so SIGCHLD must work as usual in them. */
  posix_spawnattr_init (&attributes);
  posix_spawnattr_setflags (&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  sigemptyset (&signals);
  posix_spawnattr_setsigmask (&attributes, &signals);
  sigaddset (&signals, SIGCHLD);
  posix_spawnattr_setsigdefault (&attributes, &signals);

  const int failure = posix_spawn (pid, SHELL, &files, &attributes, words, environment);
  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&files);
  return failure;
}

/* As one string: a zero byte becomes a space. */
static char *
read_all (int fd)
{
  GString *text = g_string_new (NULL);
  char bytes[4096];

  for (gssize count; (count = TEMP_FAILURE_RETRY (read (fd, bytes, sizeof bytes))) > 0;)
    for (gssize i = 0; i < count; i++)
      g_string_append_c (text, bytes[i] ? bytes[i] : ' ');
  return g_string_free (text, FALSE);
}

/* Takes `output`. Without a status in it, the shell itself was killed. */
static MsdagProcess
interpret (char *output)
{
  char *mark = g_strrstr (output, STATUS_MARK);

  if (!mark)
    return (MsdagProcess){ MSDAG_PROCESS_KILLED, 0, output };
  const int status = (int) strtol (mark + strlen (STATUS_MARK), NULL, 10);
  *mark = '\0';
  if (status > SIGNAL_BASE && status < SIGNAL_BASE + NSIG)
    return (MsdagProcess){ MSDAG_PROCESS_KILLED, status - SIGNAL_BASE, output };
  if (status == CANNOT_EXECUTE || status == NOT_FOUND)
    return (MsdagProcess){ MSDAG_PROCESS_NOT_STARTED, 0, output };
  return (MsdagProcess){ status == 0 ? MSDAG_PROCESS_SUCCEEDED : MSDAG_PROCESS_FAILED, 0, output };
}

static MsdagProcess
not_started (const char *culprit, int number)
{
  return (MsdagProcess){ MSDAG_PROCESS_NOT_STARTED, 0,
    g_strdup_printf ("%s: %s", culprit, g_strerror (number)) };
}

MsdagProcess
msdag_process_run (const char *const *argv, char **environment)
{
  int ends[2];
  pid_t pid;

  if (pipe2 (ends, O_CLOEXEC) != 0)
    return not_started ("pipe", errno);
  const int failure = start_shell (argv, environment, ends[1], &pid);
  close (ends[1]);
  char *output = failure ? NULL : read_all (ends[0]);
  close (ends[0]);
  if (failure)
    return not_started (SHELL, failure);
  /* This only clears the shell away, unless the application has done so. */
  TEMP_FAILURE_RETRY (waitpid (pid, NULL, 0));
  return interpret (output);
}

void
msdag_process_clear (MsdagProcess *process)
{
  g_clear_pointer (&process->output, g_free);
}
