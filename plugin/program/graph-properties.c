/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The graph that the user asks for, through `dag`, `location`, `params` and the child objects. */
#include "program/graph-properties.h"

#include "common/messages.h"

#define OLD_GRAPH_STAYS "The graph that was running carries on."

void
msdag_graph_properties_init (
    MsdagGraphProperties *self, GstElement *element, MsdagSettingsStore *settings)
{
  self->element = element;
  self->settings = settings;
  g_mutex_init (&self->lock);
  self->missed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->text = g_strdup (MSDAG_DEFAULT_GRAPH);
  self->stale = TRUE;
}

void
msdag_graph_properties_clear (MsdagGraphProperties *self)
{
  g_mutex_clear (&self->lock);
  g_free (self->text);
  g_free (self->location);
  g_free (self->params);
  g_hash_table_unref (self->missed);
  g_clear_error (&self->error);
  msdag_parsed_graph_unref (self->wanted);
  msdag_parsed_graph_unref (self->compiled_last);
}

/* Returns the wanted graph, so that unlock() can tell which child objects came and went. */
static MsdagParsedGraph *
lock (MsdagGraphProperties *self)
{
  g_mutex_lock (&self->lock);
  return msdag_parsed_graph_ref (self->wanted);
}

/* Emits `signal` for each child object that `parsed` has and `other` lacks. */
static void
signal_children (MsdagGraphProperties *self, const MsdagParsedGraph *parsed,
    const MsdagParsedGraph *other, void (*signal) (GstChildProxy *, GObject *, const char *))
{
  for (guint i = 0; parsed && i < parsed->params.count; i++) {
    const char *name = parsed->params.params[i].name;
    if (!other || msdag_param_set_find (&other->params, name) != parsed->params.objects[i])
      signal (GST_CHILD_PROXY (self->element), G_OBJECT (parsed->params.objects[i]), name);
  }
}

static void
unlock (MsdagGraphProperties *self, MsdagParsedGraph *before)
{
  g_autoptr (MsdagParsedGraph) after = msdag_parsed_graph_ref (self->wanted);

  g_mutex_unlock (&self->lock);
  if (after != before) {
    signal_children (self, before, after, gst_child_proxy_child_removed);
    signal_children (self, after, before, gst_child_proxy_child_added);
  }
  msdag_parsed_graph_unref (before);
}

static void
store_source (MsdagGraphProperties *self, const char *text, const char *location)
{
  g_free (self->text);
  g_free (self->location);
  self->text = g_strdup (text || location ? text : MSDAG_DEFAULT_GRAPH);
  self->location = g_strdup (location);
}

static void
want (MsdagGraphProperties *self, MsdagParsedGraph *parsed)
{
  MsdagParsedGraph *old = self->wanted;

  self->wanted = msdag_parsed_graph_ref (parsed);
  store_source (self, parsed->text, parsed->location);
  msdag_param_set_show_defaults (&parsed->params);
  msdag_parsed_graph_unref (old);
}

static gboolean
parse (MsdagGraphProperties *self, GError **error)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_parsed_graph_new (self->text, self->location,
      msdag_settings_get (self->settings).allow_code, ++self->serial, self->wanted, error);

  if (parsed)
    want (self, parsed);
  return parsed != NULL;
}

static gboolean
apply_params (MsdagGraphProperties *self, GError **error)
{
  const MsdagParsedGraph *parsed = self->wanted;

  if (self->params && !msdag_param_set_parse (&parsed->params, parsed->graph, self->params, error))
    return FALSE;
  g_clear_pointer (&self->params, g_free);
  return TRUE;
}

/* Returns whether `wanted` is what the properties say. */
static gboolean
refresh (MsdagGraphProperties *self)
{
  if (self->stale) {
    self->stale = FALSE;
    g_clear_error (&self->error);
    if (parse (self, &self->error))
      apply_params (self, NULL);
  }
  return !self->error;
}

MsdagParsedGraph *
msdag_graph_properties_get (MsdagGraphProperties *self)
{
  MsdagParsedGraph *before = lock (self);
  MsdagParsedGraph *parsed = refresh (self) ? msdag_parsed_graph_ref (self->wanted) : NULL;

  unlock (self, before);
  return parsed;
}

static void
post_warnings (MsdagGraphProperties *self, const MsdagParsedGraph *parsed)
{
  for (const char *const *text = msdag_graph_get_warnings (parsed->graph); *text; text++)
    msdag_post_warning (self->element, "%s", *text);
}

gboolean
msdag_graph_properties_set_source (
    MsdagGraphProperties *self, const char *text, const char *location)
{
  g_autoptr (MsdagParsedGraph) next = NULL;
  g_autoptr (GError) error = NULL;
  MsdagParsedGraph *before = lock (self);

  store_source (self, text, location);
  if (!self->running)
    self->stale = TRUE;
  else if (parse (self, &error))
    next = msdag_parsed_graph_ref (self->wanted);
  else
    want (self, self->wanted);
  unlock (self, before);

  if (error)
    msdag_post_error_as_warning (self->element, error, OLD_GRAPH_STAYS);
  if (next)
    post_warnings (self, next);
  return next != NULL;
}

char *
msdag_graph_properties_get_source (MsdagGraphProperties *self, gboolean location)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_strdup (location ? self->location : self->text);
}

void
msdag_graph_properties_set_params (MsdagGraphProperties *self, const char *text)
{
  g_autoptr (GError) error = NULL;
  MsdagParsedGraph *before = lock (self);

  /* Apply the values that were set earlier, since `text` is about to replace them. */
  if (self->params)
    refresh (self);
  g_free (self->params);
  self->params = g_strdup (text);
  if (!self->stale && !self->error)
    apply_params (self, self->running ? &error : NULL);
  if (self->running)
    g_clear_pointer (&self->params, g_free);
  unlock (self, before);

  if (error)
    msdag_post_error_as_warning (self->element, error, "No param has changed.");
}

char *
msdag_graph_properties_get_params (MsdagGraphProperties *self)
{
  MsdagParsedGraph *before = lock (self);
  gboolean applied = refresh (self) && !self->params && self->wanted->params.count > 0;
  char *text =
      applied ? msdag_param_set_to_string (&self->wanted->params) : g_strdup (self->params);

  unlock (self, before);
  return text;
}

/* For a misspelt `levl::value`, a launch line waits for that child for ever and says nothing. */
static void
warn_of_missed_children (MsdagGraphProperties *self, const MsdagParsedGraph *parsed)
{
  g_mutex_lock (&self->lock);
  GList *names = g_hash_table_get_keys (self->missed);
  g_hash_table_steal_all (self->missed);
  g_mutex_unlock (&self->lock);

  for (const GList *at = names; at; at = at->next) {
    const char *name = at->data;
    if (!msdag_param_set_find (&parsed->params, name))
      msdag_post_warning (
          self->element, "The graph has no param '%s', so %s::value sets nothing.", name, name);
  }
  g_list_free_full (names, g_free);
}

gboolean
msdag_graph_properties_start (MsdagGraphProperties *self, GError **error)
{
  g_autoptr (MsdagParsedGraph) parsed = NULL;
  MsdagParsedGraph *before = lock (self);

  /* A pipe, such as /dev/stdin, can be read only once. */
  if (!self->location || self->error || g_file_test (self->location, G_FILE_TEST_IS_REGULAR) ||
      !g_file_test (self->location, G_FILE_TEST_EXISTS) ||
      (before && before->allow_code != msdag_settings_get (self->settings).allow_code))
    self->stale = TRUE;
  if (!refresh (self))
    g_propagate_error (error, g_error_copy (self->error));
  else if (apply_params (self, error))
    parsed = msdag_parsed_graph_ref (self->wanted);
  self->running = parsed != NULL;
  unlock (self, before);

  if (parsed) {
    post_warnings (self, parsed);
    warn_of_missed_children (self, parsed);
  }
  return parsed != NULL;
}

void
msdag_graph_properties_stop (MsdagGraphProperties *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->running = FALSE;
  g_clear_pointer (&self->compiled_last, msdag_parsed_graph_unref);
}

void
msdag_graph_properties_note_compiled (MsdagGraphProperties *self, MsdagParsedGraph *parsed)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->compiled_last || self->compiled_last->serial < parsed->serial) {
    msdag_parsed_graph_unref (self->compiled_last);
    self->compiled_last = msdag_parsed_graph_ref (parsed);
  }
}

void
msdag_graph_properties_revert (
    MsdagGraphProperties *self, MsdagParsedGraph *failed, const GError *error)
{
  MsdagParsedGraph *before = lock (self);
  gboolean possible =
      self->wanted == failed && self->compiled_last && self->compiled_last != failed;

  if (possible)
    want (self, self->compiled_last);
  unlock (self, before);
  if (possible)
    msdag_post_error_as_warning (self->element, error, OLD_GRAPH_STAYS);
}

GObject *
msdag_graph_properties_find_child (MsdagGraphProperties *self, const char *name)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (self);
  MsdagParamObject *child = parsed ? msdag_param_set_find (&parsed->params, name) : NULL;

  g_mutex_lock (&self->lock);
  if (!child && !self->running)
    g_hash_table_add (self->missed, g_strdup (name));
  g_mutex_unlock (&self->lock);
  return child ? gst_object_ref (child) : NULL;
}
