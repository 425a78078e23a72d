/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a Standard Task Graph: the number of tasks, and then `id cost count predecessors...` for
 * each of them and for a dummy first and last one. */
#include "schedule/reader.h"

#include <string.h>

typedef struct {
  guint line, id;
  double cost;
} Row;

typedef struct {
  guint line, from, to;
} Link;

typedef struct {
  MsdagTaskReader *reader;
  guint line;
  guint n_tasks; /* with the dummies; 0 before the first line */
  GArray *rows, *links;
} Stg;

static gboolean
read_whole (Stg *stg, const char *word, const char *meaning, guint most, guint *value)
{
  guint64 number;

  if (!g_ascii_string_to_unsigned (word, 10, 0, most, &number, NULL))
    return msdag_task_reader_fail (stg->reader, stg->line,
        "%s must be a whole number from 0 to %u, not '%s'", meaning, most, word);
  *value = (guint) number;
  return TRUE;
}

static gboolean
read_cost (Stg *stg, const char *word, double *cost)
{
  char *end;

  *cost = g_ascii_strtod (word, &end);
  if (*end == '\0' && *cost >= 0 && *cost <= MSDAG_MAX_TASK_TIME)
    return TRUE;
  return msdag_task_reader_fail (stg->reader, stg->line,
      "a cost must be a number from 0 to 1e15%s, not '%s'",
      strchr (word, ',') ? ", with a decimal point and no comma" : "", word);
}

static gboolean
read_count (Stg *stg, char **words, guint n_words)
{
  guint count = 0;

  if (n_words > 1)
    return msdag_task_reader_fail (stg->reader, stg->line,
        "a task graph begins with '{' (JSON) or with the number of tasks alone (STG), not with "
        "'%s %s'; put '#' before a title",
        words[0], words[1]);
  if (!read_whole (stg, words[0], "the number of tasks", G_MAXINT, &count))
    return FALSE;
  stg->n_tasks = count + 2;
  return TRUE;
}

static gboolean
read_row (Stg *stg, char **words, guint n_words)
{
  Row row = { stg->line };
  guint count = 0;

  if (n_words < 3)
    return msdag_task_reader_fail (stg->reader, stg->line,
        "expected a task's id, cost and number of predecessors, with spaces between them");
  if (!read_whole (stg, words[0], "by the count of tasks, an id", stg->n_tasks - 1, &row.id) ||
      !read_cost (stg, words[1], &row.cost) ||
      !read_whole (stg, words[2], "the number of predecessors", G_MAXINT, &count))
    return FALSE;
  if (count != n_words - 3)
    return msdag_task_reader_fail (stg->reader, stg->line,
        "task %u says that it has %u predecessors, but lists %u", row.id, count, n_words - 3);

  for (guint i = 3; i < n_words; i++) {
    Link link = { stg->line, .to = row.id };

    if (!read_whole (stg, words[i], "a predecessor", stg->n_tasks - 1, &link.from))
      return FALSE;
    g_array_append_val (stg->links, link);
  }
  g_array_append_val (stg->rows, row);
  return TRUE;
}

/* Cuts `line` into words where it is. */
static gboolean
read_line (Stg *stg, char *line)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new ();
  gboolean in_word = FALSE;

  for (char *at = line, *next; *at; at = next) {
    gboolean is_space = g_unichar_isspace (g_utf8_get_char (at));

    next = g_utf8_next_char (at);
    if (is_space)
      *at = '\0';
    else if (!in_word)
      g_ptr_array_add (words, at);
    in_word = !is_space;
  }
  if (words->len == 0)
    return TRUE;
  return (stg->n_tasks ? read_row : read_count) (stg, (char **) words->pdata, words->len);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  guint first = ((const Row *) a)->id, second = ((const Row *) b)->id;

  return (first > second) - (first < second);
}

static gboolean
build_graph (Stg *stg, guint last_line)
{
  guint id = 0;

  g_array_sort (stg->rows, compare_ids);
  for (; id < stg->rows->len; id++) {
    const Row *row = &g_array_index (stg->rows, Row, id);
    char name[16];

    if (row->id < id)
      return msdag_task_reader_fail (
          stg->reader, row->line, "task %u is already on line %u", row->id, row[-1].line);
    if (row->id > id)
      break;
    g_snprintf (name, sizeof name, "%u", id);
    msdag_task_graph_add_task (stg->reader->graph, name, row->cost);
  }
  if (id < stg->n_tasks)
    return msdag_task_reader_fail (stg->reader, last_line,
        "task %u is missing; with a dummy first and last task, a count of %u means ids 0 to %u", id,
        stg->n_tasks - 2, stg->n_tasks - 1);

  for (guint i = 0; i < stg->links->len; i++) {
    Link link = g_array_index (stg->links, Link, i);
    msdag_task_reader_add_edge (stg->reader, link.line, link.from, link.to, 0);
  }
  return TRUE;
}

gboolean
msdag_task_reader_read_stg (MsdagTaskReader *reader, const char *text)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (Link));
  g_autofree char *copy = g_strdup (text);
  Stg stg = { reader, .rows = rows, .links = links };
  guint last_line = 1;

  for (char *rest = copy; rest;) {
    char *comment = strsep (&rest, "\n"), *line = strsep (&comment, "#");

    stg.line++;
    last_line = *line ? stg.line : last_line;
    if (!read_line (&stg, line))
      return FALSE;
    if (comment && stg.n_tasks > 0 && rows->len == stg.n_tasks)
      break;
  }
  if (stg.n_tasks == 0)
    return msdag_task_reader_fail (reader, 1, "the file has no task graph in it");
  return build_graph (&stg, last_line);
}
