/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a program and learns how it ended, whatever the application does with SIGCHLD. */
#pragma once

#include "base/error.h"

typedef enum {
  MSDAG_PROCESS_SUCCEEDED,
  MSDAG_PROCESS_FAILED,
  MSDAG_PROCESS_KILLED,
  MSDAG_PROCESS_NOT_STARTED,
} MsdagProcessEnd;

typedef struct {
  MsdagProcessEnd end;
  int signal;   /* that killed it, or 0 if that is not known */
  char *output; /* all that it printed, or why it did not start */
} MsdagProcess;

/* Returns when the program has ended. Its standard input is empty. */
MsdagProcess msdag_process_run (const char *const *argv, char **environment);
void msdag_process_clear (MsdagProcess *process);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagProcess, msdag_process_clear)
