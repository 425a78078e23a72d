/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads {"tasks": [{"name", "cost"}, ...], "edges": [{"from", "to", "transfer"}, ...]}. */
#include "base/json.h"
#include "schedule/reader.h"

#include <json-glib/json-glib.h>

#define MAX_KEYS 3

/* JSON-GLib's nodes keep neither their lines nor repeated keys, so its signals note them here. */
typedef struct {
  MsdagTaskReader *reader;
  GHashTable *lines;    /* from JsonNode */
  GHashTable *repeated; /* nodes that replaced an earlier one with the same key */
  GArray *open;         /* Bracket, the innermost last */
  guint closed_line;    /* where the list or object that ended last began */
  guint error_line;
  GHashTable *numbers; /* of tasks, by name */
} Document;

typedef struct {
  guint line, n_keys;
} Bracket;

typedef struct {
  const char *noun;
  const char *keys[MAX_KEYS + 1];
  guint n_required;       /* the first keys */
  gboolean takes_remarks; /* single values under any key, once it has all its own */
  const char *advice;
} Form;

static const Form graph_form = { "a task graph", { "tasks", "edges" }, 1, TRUE,
  "it takes \"tasks\" and \"edges\"" };
static const Form task_form = { "a task", { "name", "cost" }, 2, FALSE,
  "it takes \"name\" and \"cost\", and what it waits for goes in \"edges\"" };
static const Form edge_form = { "an edge", { "from", "to", "transfer" }, 2, FALSE,
  "it takes \"from\", \"to\" and \"transfer\"" };

#define FAIL(document, node, ...)                                                                  \
  msdag_task_reader_fail ((document)->reader, get_line (document, node), __VA_ARGS__)

static guint
get_line (const Document *document, JsonNode *node)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (document->lines, node));
}

static void
note_line (JsonParser *parser, JsonNode *node, Document *document)
{
  const gboolean has_brackets = JSON_NODE_HOLDS_OBJECT (node) || JSON_NODE_HOLDS_ARRAY (node);
  const guint line = has_brackets ? document->closed_line : json_parser_get_current_line (parser);

  g_hash_table_insert (document->lines, node, GUINT_TO_POINTER (line));
}

static void
on_start (JsonParser *parser, Document *document)
{
  g_array_append_vals (document->open, &(Bracket){ json_parser_get_current_line (parser) }, 1);
}

static void
on_end (JsonParser *parser, gpointer list_or_object, Document *document)
{
  document->closed_line = g_array_index (document->open, Bracket, document->open->len - 1).line;
  g_array_set_size (document->open, document->open->len - 1);
}

static void
on_element (JsonParser *parser, JsonArray *list, int index, Document *document)
{
  note_line (parser, json_array_get_element (list, index), document);
}

static void
on_member (JsonParser *parser, JsonObject *object, const char *key, Document *document)
{
  Bracket *bracket = &g_array_index (document->open, Bracket, document->open->len - 1);
  JsonNode *node = json_object_get_member (object, key);

  note_line (parser, node, document);
  /* A new node may have the address of one that was replaced. */
  g_hash_table_remove (document->repeated, node);
  if (json_object_get_size (object) == bracket->n_keys)
    g_hash_table_add (document->repeated, node);
  bracket->n_keys = json_object_get_size (object);
}

static void
on_error (JsonParser *parser, gpointer error, Document *document)
{
  document->error_line = json_parser_get_current_line (parser);
}

/* Returns the root, which the parser owns. */
static JsonNode *
parse (Document *document, JsonParser *parser, const char *text)
{
  g_autofree char *screened = g_strdup (text);
  g_autoptr (GError) error = NULL;
  guint unclosed;

  if (!msdag_json_screen (
          screened, "a task graph must be an object: {\"tasks\": ...}", &unclosed, &error)) {
    msdag_task_reader_fail (document->reader, unclosed, "%s", error->message);
    return NULL;
  }
  g_signal_connect (parser, "object-start", G_CALLBACK (on_start), document);
  g_signal_connect (parser, "array-start", G_CALLBACK (on_start), document);
  g_signal_connect (parser, "object-end", G_CALLBACK (on_end), document);
  g_signal_connect (parser, "array-end", G_CALLBACK (on_end), document);
  g_signal_connect (parser, "array-element", G_CALLBACK (on_element), document);
  g_signal_connect (parser, "object-member", G_CALLBACK (on_member), document);
  g_signal_connect (parser, "error", G_CALLBACK (on_error), document);
  if (json_parser_load_from_data (parser, screened, -1, &error)) {
    note_line (parser, json_parser_get_root (parser), document);
    return json_parser_get_root (parser);
  }
  if (unclosed > 0 && document->error_line >= unclosed)
    msdag_task_reader_fail (document->reader, unclosed, "the file ends, but a bracket is open");
  else
    msdag_task_reader_fail (
        document->reader, document->error_line, "%s", msdag_json_explain (error));
  return NULL;
}

static gboolean
is_note (const char *key)
{
  static const char *const notes[] = { "note", "notes", "comment", "description", "label", "title",
    NULL };

  return *key == '_' || g_strv_contains (notes, key);
}

/* A key that is passed over might have been meant to change the schedule, so only notes are. */
static gboolean
find_members (Document *document, JsonNode *node, const Form *form, JsonNode **found)
{
  gboolean takes_remarks = form->takes_remarks;
  JsonObjectIter members;
  JsonNode *member;
  const char *key;

  if (!JSON_NODE_HOLDS_OBJECT (node))
    return FAIL (document, node, "%s must be an object: {\"%s\": ...}", form->noun, form->keys[0]);

  JsonObject *object = json_node_get_object (node);
  for (guint k = 0; form->keys[k]; k++) {
    found[k] = json_object_get_member (object, form->keys[k]);
    takes_remarks &= found[k] != NULL;
  }

  json_object_iter_init_ordered (&members, object);
  while (json_object_iter_next_ordered (&members, &key, &member)) {
    const gboolean is_single = JSON_NODE_HOLDS_VALUE (member) || JSON_NODE_HOLDS_NULL (member);

    if (!g_strv_contains (form->keys, key)) {
      if (!is_note (key) && !(takes_remarks && is_single))
        return FAIL (document, member,
            "%s has an unknown \"%s\"; %s. A key that starts with _ is passed over", form->noun,
            key, form->advice);
    } else if (g_hash_table_contains (document->repeated, member)) {
      return FAIL (document, member, "%s has \"%s\" twice", form->noun, key);
    }
  }

  for (guint k = 0; k < form->n_required; k++)
    if (!found[k])
      return FAIL (document, node, "%s has no \"%s\"", form->noun, form->keys[k]);
  return TRUE;
}

static gboolean
is_number (JsonNode *node)
{
  const GType type = json_node_get_value_type (node);
  return type == G_TYPE_INT64 || type == G_TYPE_DOUBLE;
}

/* For a message or a name. Unlike json_to_string(), it writes 0.1 as that. */
static char *
spell (JsonNode *node)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (JSON_NODE_HOLDS_OBJECT (node) || JSON_NODE_HOLDS_ARRAY (node))
    return g_strdup ("a list or an object");
  if (json_node_get_value_type (node) != G_TYPE_DOUBLE)
    return json_to_string (node, FALSE);
  return g_strdup (g_ascii_formatd (digits, sizeof digits, "%.15g", json_node_get_double (node)));
}

static gboolean
read_time (Document *document, JsonNode *node, const char *key, double *time)
{
  *time = is_number (node) ? json_node_get_double (node) : -1;
  if (*time >= 0 && *time <= MSDAG_MAX_TASK_TIME)
    return TRUE;

  g_autofree char *found = spell (node);
  return FAIL (document, node, "a %s must be a number from 0 to 1e15, not %s", key, found);
}

/* A string or a number, as text. NULL after a failure. */
static char *
read_name (Document *document, JsonNode *node, const char *key)
{
  if (is_number (node))
    return spell (node);
  if (json_node_get_value_type (node) == G_TYPE_STRING)
    return json_node_dup_string (node);
  FAIL (document, node, "\"%s\" must be a string", key);
  return NULL;
}

static gboolean
read_costs (Document *document, const char *name, JsonNode *node)
{
  JsonArray *list = json_node_get_array (node);
  const guint n_costs = json_array_get_length (list);
  const guint n_processors = msdag_task_graph_count_processors (document->reader->graph);
  g_autofree double *costs = g_new (double, n_costs);

  for (guint i = 0; i < n_costs; i++)
    if (!read_time (document, json_array_get_element (list, i), "cost", &costs[i]))
      return FALSE;
  if (n_costs == 0)
    return FAIL (document, node, "task '%s' has no cost", name);
  if (n_processors > 0 && n_costs != n_processors)
    return FAIL (document, node, "task '%s' has costs for %u processors, but earlier tasks for %u",
        name, n_costs, n_processors);
  msdag_task_graph_set_costs (document->reader->graph, costs, n_costs);
  return TRUE;
}

static gboolean
read_task (Document *document, JsonNode *task)
{
  JsonNode *members[MAX_KEYS] = { NULL };
  g_autofree char *name = NULL;
  double cost = 0;

  if (!find_members (document, task, &task_form, members) ||
      !(name = read_name (document, members[0], "name")))
    return FALSE;

  const gboolean is_list = JSON_NODE_HOLDS_ARRAY (members[1]);
  if (!is_list && !read_time (document, members[1], "cost", &cost))
    return FALSE;

  const guint number = msdag_task_graph_add_task (document->reader->graph, name, cost);
  if (!g_hash_table_insert (document->numbers, g_strdup (name), GUINT_TO_POINTER (number)))
    return FAIL (document, members[0], "two tasks are named '%s'", name);
  return !is_list || read_costs (document, name, members[1]);
}

static gboolean
find_task (Document *document, JsonNode *node, const char *key, guint *task)
{
  g_autofree char *name = read_name (document, node, key);
  gpointer number;

  if (!name)
    return FALSE;
  if (!g_hash_table_lookup_extended (document->numbers, name, NULL, &number))
    return FAIL (document, node, "no task is named '%s'", name);
  *task = GPOINTER_TO_UINT (number);
  return TRUE;
}

static gboolean
read_edge (Document *document, JsonNode *edge)
{
  JsonNode *members[MAX_KEYS] = { NULL };
  guint from = 0, to = 0;
  double transfer = 0;

  if (!find_members (document, edge, &edge_form, members) ||
      !find_task (document, members[0], "from", &from) ||
      !find_task (document, members[1], "to", &to) ||
      (members[2] && !read_time (document, members[2], "transfer", &transfer)))
    return FALSE;
  msdag_task_reader_add_edge (document->reader, get_line (document, edge), from, to, transfer);
  return TRUE;
}

static gboolean
read_list (Document *document, JsonNode *node, const char *key,
    gboolean (*read_element) (Document *document, JsonNode *element))
{
  if (!JSON_NODE_HOLDS_ARRAY (node))
    return FAIL (document, node, "\"%s\" must be a list: [...]", key);

  JsonArray *list = json_node_get_array (node);
  for (guint i = 0; i < json_array_get_length (list); i++)
    if (!read_element (document, json_array_get_element (list, i)))
      return FALSE;
  return TRUE;
}

gboolean
msdag_task_reader_read_json (MsdagTaskReader *reader, const char *text)
{
  g_autoptr (GHashTable) lines = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) repeated = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (Bracket));
  Document document = { reader, lines, repeated, open, .numbers = numbers };
  g_autoptr (JsonParser) parser = json_parser_new ();
  JsonNode *root = parse (&document, parser, text), *lists[MAX_KEYS] = { NULL };

  return root && find_members (&document, root, &graph_form, lists) &&
      read_list (&document, lists[0], "tasks", read_task) &&
      (!lists[1] || read_list (&document, lists[1], "edges", read_edge));
}
