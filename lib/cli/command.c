/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a subcommand's arguments, and turns its outcome into an exit code. */
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>

static const char exit_codes[] =
    "Exit status: 0 done, 1 a mistake in the input, 2 a mistake in the command line,\n"
    "3 a file could not be read or written, 4 a limit was passed, 5 an internal fault.\n";

gboolean
msdag_command_parse (const MsdagUsage *usage, const GOptionEntry *entries, int argc, char **argv,
    char **operand, GError **error)
{
  g_auto (GStrv) operands = NULL;
  const GOptionEntry remaining[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, usage->operand },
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

  if (!usage->operand) {
    if (operands)
      g_set_error (
          error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "'%s' is not an option", operands[0]);
    return !operands;
  }
  if (!operands && usage->operand[0] != '[') {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "%s is missing", usage->operand);
    return FALSE;
  }
  if (operands && operands[1]) {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
        "'%s' is one argument too many; put quotes around text with spaces", operands[1]);
    return FALSE;
  }
  *operand = operands ? g_strdup (operands[0]) : NULL;
  return TRUE;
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
