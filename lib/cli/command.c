/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a subcommand's arguments, and turns its outcome into an exit code. */
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char exit_codes[] =
    "Exit status: 0 done, 1 a mistake in the input, 2 a mistake in the command line,\n"
    "3 a file could not be read or written, 4 a limit was exceeded, 5 an internal fault.\n";

gboolean
msdag_command_parse (const MsdagUsage *usage, const GOptionEntry *entries, int argc, char **argv,
    char **values, GError **error)
{
  g_auto (GStrv) operands = NULL;
  const GOptionEntry remaining[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, usage->operands },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autofree char *description = g_strconcat (usage->details, "\n\n", exit_codes, NULL);

  g_option_context_set_summary (context, usage->summary);
  g_option_context_set_description (context, description);
  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_add_main_entries (context, remaining, NULL);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  if (!usage->operands) {
    if (operands)
      g_set_error (
          error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "'%s' is not an option", operands[0]);
    return !operands;
  }

  g_auto (GStrv) names = g_strsplit (usage->operands, " ", -1);
  const guint given = operands ? g_strv_length (operands) : 0, most = g_strv_length (names);
  if (given < most && names[given][0] != '[') {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "%s is missing", names[given]);
    return FALSE;
  }
  if (given > most) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
        "'%s' is one argument too many; put quotes around text with spaces", operands[most]);
    return FALSE;
  }
  for (guint i = 0; i < most; i++)
    values[i] = i < given ? g_strdup (operands[i]) : NULL;
  return TRUE;
}

/* A mistyped file name should be reported as that, and not as a mistake in a graph. */
gboolean
msdag_command_names_file (const char *graph)
{
  return (g_str_has_suffix (graph, ".msdag") && !strchr (graph, '#')) ||
      (g_file_test (graph, G_FILE_TEST_EXISTS) && !g_str_equal (graph, "in"));
}

gboolean
msdag_option_choose (
    const char *option, const char *text, const char *const *choices, guint *value, GError **error)
{
  if (!text)
    return TRUE;
  for (guint i = 0; choices[i]; i++) {
    if (g_str_equal (text, choices[i])) {
      *value = i;
      return TRUE;
    }
  }

  g_autofree char *list = g_strjoinv (", ", (char **) choices);
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--%s takes one of %s; not '%s'",
      option, list, text);
  return FALSE;
}

gboolean
msdag_option_count (
    const char *option, const char *text, guint64 most, guint64 *value, GError **error)
{
  if (!text || g_ascii_string_to_unsigned (text, 10, 0, most, value, NULL))
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "--%s takes a whole number from 0 to %" G_GUINT64_FORMAT "; not '%s'", option, most, text);
  return FALSE;
}

int
msdag_command_fail (const GError *error)
{
  if (error->domain == G_OPTION_ERROR) {
    fprintf (
        stderr, "%s: %s\nTry '%s --help'.\n", g_get_prgname (), error->message, g_get_prgname ());
    return MSDAG_EXIT_USAGE;
  }

  fprintf (stderr, "%s\n", error->message);
  switch (error->domain == MSDAG_ERROR ? error->code : MSDAG_ERROR_INTERNAL) {
    case MSDAG_ERROR_FILE:
      return MSDAG_EXIT_FILE;
    case MSDAG_ERROR_LIMIT:
    case MSDAG_ERROR_MEMORY:
      return MSDAG_EXIT_LIMIT;
    case MSDAG_ERROR_INTERNAL:
      return MSDAG_EXIT_INTERNAL;
    default:
      return MSDAG_EXIT_REFUSED;
  }
}

int
msdag_command_print (const char *text)
{
  if (fputs (text, stdout) != EOF && fflush (stdout) == 0)
    return MSDAG_EXIT_OK;
  fprintf (stderr, "Cannot write the output: %s\n", g_strerror (errno));
  return MSDAG_EXIT_FILE;
}
