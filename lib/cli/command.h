/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The subcommands, and what they share: arguments, exit codes and output. */
#pragma once

#include "base/error.h"

typedef enum {
  MSDAG_EXIT_OK,
  MSDAG_EXIT_REFUSED, /* a wrong graph, task graph or name; for doctor, something is missing */
  MSDAG_EXIT_USAGE,
  MSDAG_EXIT_FILE,
  MSDAG_EXIT_LIMIT,
  MSDAG_EXIT_INTERNAL,
  MSDAG_EXIT_INTERRUPTED = 130, /* as a shell reports Ctrl-C */
} MsdagExit;

/* argv[0] is the subcommand's name. Each returns a MsdagExit. */
int msdag_command_doctor (int argc, char **argv);
int msdag_command_ops (int argc, char **argv);
int msdag_command_plan (int argc, char **argv);
int msdag_command_run (int argc, char **argv);
int msdag_command_simulate (int argc, char **argv);

typedef struct {
  /* Their names in the help, in square brackets for one that may be left out; or NULL. */
  const char *operands;
  const char *summary, *details;
} MsdagUsage;

/* Reads the options and the operands, as bytes. --help prints and exits. */
gboolean msdag_command_parse (const MsdagUsage *usage, const GOptionEntry *entries, int argc,
    char **argv, char **values, GError **error);
/* Whether the operand GRAPH is a file's name, and not a graph's text. */
gboolean msdag_command_names_file (const char *graph);
/* These leave `value` alone when `text` is NULL. `choices` ends with NULL. */
gboolean msdag_option_choose (
    const char *option, const char *text, const char *const *choices, guint *value, GError **error);
gboolean msdag_option_count (
    const char *option, const char *text, guint64 most, guint64 *value, GError **error);

/* Each prints, to standard error and to standard output, and returns the exit code. */
int msdag_command_fail (const GError *error);
int msdag_command_print (const char *text);
