/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the calls of `previous` that name a node which is not defined yet. */
#include "language/ahead.h"

typedef struct {
  guint count;
  guint statement; /* 1 + the index of the last */
} Definitions;

GHashTable *
msdag_ahead_list_nodes (const GArray *statements, GHashTable *predefined)
{
  GHashTable *nodes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  for (guint i = 0; i < statements->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (statements, i);

    if (statement->name == NULL || statement->routine != NULL)
      continue;

    Definitions *known = g_hash_table_lookup (nodes, statement->name);
    if (known == NULL) {
      g_hash_table_insert (nodes, (gpointer) statement->name, known = g_new0 (Definitions, 1));
      known->count = g_hash_table_contains (predefined, statement->name);
    }
    /* An output or a report does not take a name over. */
    if (known->count == 0 || !msdag_statement_is_named_output (statement))
      *known = (Definitions){ known->count + 1, i + 1 };
  }
  return nodes;
}

/* The step that gives the call its first formal argument, of those in `arguments`; or NULL. */
static MsdagStep *
find_node_argument (const MsdagStep *call, MsdagStep *const *arguments)
{
  for (guint i = 0; i < call->count; i++) {
    const char *label = call->labels != NULL ? call->labels[i].name : NULL;

    if (label != NULL ? g_str_equal (label, "y") : i == 0)
      return arguments[i];
  }
  return NULL;
}

gboolean
msdag_ahead_mark (const MsdagProgram *program, GHashTable *nodes, MsdagStatement *statement,
    MsdagCode code, guint undefined, GError **error)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_sized_new (16); /* the step that made each value */

  for (guint i = code.begin; i < code.end; i++) {
    MsdagStep *step = msdag_program_step (program, i);
    const guint first = stack->len - step->count;
    MsdagStep *name = step->kind == MSDAG_STEP_CALL && g_strcmp0 (step->text, "previous") == 0
        ? find_node_argument (step, (MsdagStep **) stack->pdata + first)
        : NULL;
    const Definitions *node = name != NULL && name->kind == MSDAG_STEP_NAME
        ? g_hash_table_lookup (nodes, name->text)
        : NULL;

    if (node != NULL && node->statement > undefined) {
      if (node->count > 1)
        return msdag_place_fail (msdag_program_place (program, name->offset), error,
            MSDAG_ERROR_GRAPH,
            "'%s' is defined more than once, so previous(%s) could mean either; "
            "give each definition a name of its own",
            name->text, name->text);
      step->is_ahead = name->is_ahead = TRUE;
      step->slot = name->slot = node->statement - 1;
      statement->needs = MAX (statement->needs, node->statement);
    }
    g_ptr_array_set_size (stack, (int) (step->chains ? stack->len : first + 1));
    stack->pdata[first] = step;
  }
  return TRUE;
}
