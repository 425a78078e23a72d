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
} MsdagExit;

/* argv[0] is the subcommand's name. Each returns a MsdagExit. */
int msdag_command_doctor (int argc, char **argv);
int msdag_command_ops (int argc, char **argv);
int msdag_command_plan (int argc, char **argv);
int msdag_command_simulate (int argc, char **argv);

typedef struct {
  const char *operand; /* its name in the help; in square brackets if it may be left out; or NULL */
  const char *summary, *details;
} MsdagUsage;

/* Reads the options and the one operand, as bytes. --help prints and exits. */
gboolean msdag_command_parse (const MsdagUsage *usage, const GOptionEntry *entries, int argc,
    char **argv, char **operand, GError **error);
/* These leave `value` alone when `text` is NULL. `choices` ends with NULL. */
gboolean msdag_option_choose (
    const char *option, const char *text, const char *const *choices, guint *value, GError **error);
gboolean msdag_option_count (
    const char *option, const char *text, guint64 most, guint64 *value, GError **error);

/* Each prints, to standard error and to standard output, and returns the exit code. */
int msdag_command_fail (const GError *error);
int msdag_command_print (const char *text);
