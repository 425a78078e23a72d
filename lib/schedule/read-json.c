/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads {"tasks": [{"name", "cost"}, ...], "edges": [{"from", "to", "transfer"}, ...]}. */
#include "schedule/json.h"

#define MAX_KEYS 3

typedef struct {
  const char *noun;
  const char *keys[MAX_KEYS + 1];
  guint n_required; /* the first keys */
} Form;

static const Form graph_form = { "a task graph", { "tasks", "edges" }, 1 };
static const Form task_form = { "a task", { "name", "cost" }, 2 };
static const Form edge_form = { "an edge", { "from", "to", "transfer" }, 2 };

/* Other members are passed over, unless one of them could be a missing key misspelt. */
static gboolean
find_members (
    MsdagTaskReader *reader, const MsdagJson *object, const Form *form, const MsdagJson **found)
{
  const MsdagJson *unknown = NULL;

  if (object->kind != MSDAG_JSON_OBJECT)
    return msdag_task_reader_fail (
        reader, object->line, "%s must be an object: {\"%s\": ...}", form->noun, form->keys[0]);

  for (const MsdagJson *member = object->first; member; member = member->next) {
    guint k = 0;

    while (form->keys[k] && !g_str_equal (form->keys[k], member->key))
      k++;
    if (!form->keys[k])
      unknown = member;
    else if (found[k])
      return msdag_task_reader_fail (
          reader, member->line, "%s has \"%s\" twice", form->noun, member->key);
    else
      found[k] = member;
  }

  for (guint k = 0; form->keys[k]; k++) {
    if (!found[k] && unknown)
      return msdag_task_reader_fail (reader, unknown->line,
          "%s has no \"%s\", but has an unknown \"%s\"", form->noun, form->keys[k], unknown->key);
    if (!found[k] && k < form->n_required)
      return msdag_task_reader_fail (
          reader, object->line, "%s has no \"%s\"", form->noun, form->keys[k]);
  }
  return TRUE;
}

static gboolean
read_time (MsdagTaskReader *reader, const MsdagJson *value, const char *key, double *time)
{
  const char *quote = value->kind == MSDAG_JSON_STRING ? "\"" : "";

  *time = value->kind == MSDAG_JSON_NUMBER ? g_ascii_strtod (value->text, NULL) : -1;
  if (*time >= 0 && *time <= MSDAG_MAX_TASK_TIME)
    return TRUE;
  return msdag_task_reader_fail (reader, value->line,
      "a %s must be a number from 0 to 1e15, not %s%s%s", key, quote,
      value->text ? value->text : "a list or an object", quote);
}

static gboolean
check_name (MsdagTaskReader *reader, const MsdagJson *value)
{
  g_assert (value != NULL);
  return value->kind == MSDAG_JSON_STRING || value->kind == MSDAG_JSON_NUMBER ||
      msdag_task_reader_fail (reader, value->line, "\"%s\" must be a string", value->key);
}

static gboolean
check_list (MsdagTaskReader *reader, const MsdagJson *value)
{
  g_assert (value != NULL);
  return value->kind == MSDAG_JSON_ARRAY ||
      msdag_task_reader_fail (reader, value->line, "\"%s\" must be a list: [...]", value->key);
}

static gboolean
read_costs (MsdagTaskReader *reader, const char *name, const MsdagJson *list)
{
  g_autoptr (GArray) costs = g_array_new (FALSE, FALSE, sizeof (double));
  guint n_processors = msdag_task_graph_count_processors (reader->graph);

  for (const MsdagJson *member = list->first; member; member = member->next) {
    double cost;

    if (!read_time (reader, member, "cost", &cost))
      return FALSE;
    g_array_append_val (costs, cost);
  }
  if (costs->len == 0)
    return msdag_task_reader_fail (reader, list->line, "task '%s' has no cost", name);
  if (n_processors > 0 && costs->len != n_processors)
    return msdag_task_reader_fail (reader, list->line,
        "task '%s' has costs for %u processors, but earlier tasks for %u", name, costs->len,
        n_processors);
  msdag_task_graph_set_costs (reader->graph, (const double *) costs->data, costs->len);
  return TRUE;
}

static gboolean
read_task (MsdagTaskReader *reader, const MsdagJson *task, GHashTable *numbers)
{
  const MsdagJson *members[MAX_KEYS] = { NULL };
  double cost = 0;

  if (!find_members (reader, task, &task_form, members) || !check_name (reader, members[0]))
    return FALSE;

  g_assert (members[0] != NULL && members[1] != NULL);
  char *name = members[0]->text;
  gboolean is_list = members[1]->kind == MSDAG_JSON_ARRAY;
  if (!is_list && !read_time (reader, members[1], "cost", &cost))
    return FALSE;

  guint number = msdag_task_graph_add_task (reader->graph, name, cost);
  if (!g_hash_table_insert (numbers, name, GUINT_TO_POINTER (number)))
    return msdag_task_reader_fail (reader, members[0]->line, "two tasks are named '%s'", name);
  return !is_list || read_costs (reader, name, members[1]);
}

static gboolean
find_task (MsdagTaskReader *reader, const MsdagJson *name, GHashTable *numbers, guint *task)
{
  gpointer number;

  if (!check_name (reader, name))
    return FALSE;
  if (!g_hash_table_lookup_extended (numbers, name->text, NULL, &number))
    return msdag_task_reader_fail (reader, name->line, "no task is named '%s'", name->text);
  *task = GPOINTER_TO_UINT (number);
  return TRUE;
}

static gboolean
read_edge (MsdagTaskReader *reader, const MsdagJson *edge, GHashTable *numbers)
{
  const MsdagJson *members[MAX_KEYS] = { NULL };
  guint from = 0, to = 0;
  double transfer = 0;

  if (!find_members (reader, edge, &edge_form, members) ||
      !find_task (reader, members[0], numbers, &from) ||
      !find_task (reader, members[1], numbers, &to) ||
      (members[2] && !read_time (reader, members[2], "transfer", &transfer)))
    return FALSE;
  msdag_task_reader_add_edge (reader, edge->line, from, to, transfer);
  return TRUE;
}

gboolean
msdag_task_reader_read_json (MsdagTaskReader *reader, const char *text)
{
  g_autoptr (MsdagJson) root = msdag_json_parse (reader, text);
  g_autoptr (GHashTable) numbers = g_hash_table_new (g_str_hash, g_str_equal);
  const MsdagJson *lists[MAX_KEYS] = { NULL };

  if (!root || !find_members (reader, root, &graph_form, lists) || !check_list (reader, lists[0]) ||
      (lists[1] && !check_list (reader, lists[1])))
    return FALSE;

  for (const MsdagJson *task = lists[0]->first; task; task = task->next)
    if (!read_task (reader, task, numbers))
      return FALSE;
  for (const MsdagJson *edge = lists[1] ? lists[1]->first : NULL; edge; edge = edge->next)
    if (!read_edge (reader, edge, numbers))
      return FALSE;
  return TRUE;
}
