/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The msdag command: finds the subcommand. */
#include "cli/command.h"

#include <locale.h>

static const struct {
  const char *name, *summary;
  int (*run) (int argc, char **argv);
} commands[] = {
  { "doctor", "Check what the back ends need, and measure the bus", msdag_command_doctor },
  { "ops", "List the operators, or describe one", msdag_command_ops },
  { "plan", "Check a graph, and show its kernels, streams and memory", msdag_command_plan },
  { "run", "Run a graph on a file or a stream", msdag_command_run },
  { "simulate", "Schedule a task graph with MS-DAG, HEFT or in series", msdag_command_simulate },
};

static int
print_help (void)
{
  g_autoptr (GString) help = g_string_new ("Usage:\n  msdag COMMAND [OPTION...]\n\nCommands:\n");

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (help, "  %-10s %s\n", commands[i].name, commands[i].summary);
  g_string_append (help,
      "\nOptions:\n"
      "  -h, --help Show this; after a command, show its options and exit status\n"
      "  --version  Show the version\n");
  return msdag_command_print (help->str);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  /* Only the character set follows the locale: numbers are written the same everywhere. */
  setlocale (LC_CTYPE, "");

  for (guint i = 0; argc > 1 && i < G_N_ELEMENTS (commands); i++) {
    if (g_str_equal (argv[1], commands[i].name)) {
      g_autofree char *name = g_strconcat ("msdag ", argv[1], NULL);
      g_set_prgname (name);
      return commands[i].run (argc - 1, argv + 1);
    }
  }

  g_set_prgname ("msdag");
  if (argc < 2)
    g_set_error (&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "COMMAND is missing");
  else if (g_strv_contains ((const char *const[]){ "--help", "-h", "help", NULL }, argv[1]))
    return print_help ();
  else if (g_str_equal (argv[1], "--version"))
    return msdag_command_print ("msdag " MSDAG_VERSION "\n");
  else
    g_set_error (&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "'%s' is not a command", argv[1]);
  return msdag_command_fail (error);
}
