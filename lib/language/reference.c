/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists the operators, from their descriptors and from the comments of the standard library. */
#include "language/reference.h"

#include "language/program.h"

#include <string.h>

static void
add_operators (GArray *entries, const MsdagOperatorGroup *group)
{
  for (const MsdagOperator *const *table = group->tables; *table != NULL; table++) {
    for (const MsdagOperator *op = *table; op->name != NULL; op++) {
      MsdagReferenceEntry entry = { group->title, op->name, op->arguments, op->summary,
        op->example };
      if (msdag_name_is_public (op->name))
        g_array_append_val (entries, entry);
    }
  }
}

/* Reads the section's title and the comment that stand before a def. */
static MsdagReferenceEntry
describe_def (const MsdagRoutine *routine)
{
  g_autofree char *before = g_strndup (routine->program->source.text, routine->offset);
  g_auto (GStrv) lines = g_strsplit (before, "\n", -1);
  g_autoptr (GString) summary = g_string_new (NULL);
  g_autofree char *arguments = msdag_routine_describe_formals (routine);
  const char *group = "", *example = NULL;

  for (char **line = lines; line[1] != NULL; line++) {
    if (g_str_has_prefix (*line, "## ")) {
      group = *line + strlen ("## ");
    } else if (g_str_has_prefix (*line, "# example: ")) {
      example = *line + strlen ("# example: ");
    } else if (g_str_has_prefix (*line, "# ")) {
      g_string_append (summary, *line + (summary->len > 0 ? 1 : 2));
    } else {
      g_string_truncate (summary, 0);
      example = NULL;
    }
  }
  return (MsdagReferenceEntry){ g_intern_string (group), routine->name, g_intern_string (arguments),
    g_intern_string (summary->str), g_intern_string (example) };
}

static GArray *
list_entries (void)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (MsdagReferenceEntry));
  const GPtrArray *defs = msdag_library_standard ()->routines;

  for (const MsdagOperatorGroup *const *group = msdag_operator_groups; *group != NULL; group++) {
    add_operators (entries, *group);
    for (guint i = 0; i < defs->len; i++) {
      MsdagReferenceEntry entry = describe_def (defs->pdata[i]);
      if (msdag_name_is_public (entry.name) && strcmp (entry.group, (*group)->title) == 0)
        g_array_append_val (entries, entry);
    }
  }
  return entries;
}

const MsdagReferenceEntry *
msdag_reference_entries (guint *n_entries)
{
  static GArray *entries;

  if (g_once_init_enter (&entries))
    g_once_init_leave (&entries, list_entries ());
  *n_entries = entries->len;
  return (const MsdagReferenceEntry *) entries->data;
}
