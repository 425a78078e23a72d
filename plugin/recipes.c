/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The graph that the user asks for, through `dag`, `location`, `params` and the child objects. */
#include "bin.h"

#define OLD_GRAPH_STAYS "The graph that was running carries on."

static void
clear_recipe (gpointer data)
{
  MsdagRecipe *recipe = data;

  msdag_knobs_clear (&recipe->knobs);
  msdag_graph_unref (recipe->graph);
  g_free (recipe->text);
  g_free (recipe->location);
}

MsdagRecipe *
msdag_recipe_ref (MsdagRecipe *recipe)
{
  return recipe ? g_atomic_rc_box_acquire (recipe) : NULL;
}

void
msdag_recipe_unref (MsdagRecipe *recipe)
{
  if (recipe)
    g_atomic_rc_box_release_full (recipe, clear_recipe);
}

void
msdag_recipes_init (MsdagRecipes *recipes)
{
  g_mutex_init (&recipes->lock);
  recipes->missed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  recipes->text = g_strdup (MSDAG_DEFAULT_GRAPH);
  recipes->stale = TRUE;
}

void
msdag_recipes_clear (MsdagRecipes *recipes)
{
  g_mutex_clear (&recipes->lock);
  g_free (recipes->text);
  g_free (recipes->location);
  g_free (recipes->params);
  g_hash_table_unref (recipes->missed);
  g_clear_error (&recipes->error);
  msdag_recipe_unref (recipes->wanted);
  msdag_recipe_unref (recipes->proven);
}

/* Returns the wanted recipe, for unlock() to compare with. */
static MsdagRecipe *
lock (MsdagBin *self)
{
  g_mutex_lock (&self->recipes.lock);
  return msdag_recipe_ref (self->recipes.wanted);
}

/* Signals each knob that `recipe` has and `other` lacks. */
static void
signal_knobs (MsdagBin *self, const MsdagRecipe *recipe, const MsdagRecipe *other,
    void (*signal) (GstChildProxy *, GObject *, const char *))
{
  for (guint i = 0; recipe && i < recipe->knobs.count; i++) {
    const char *name = recipe->knobs.params[i].name;
    if (!other || msdag_knobs_find (&other->knobs, name) != recipe->knobs.knobs[i])
      signal (GST_CHILD_PROXY (self), G_OBJECT (recipe->knobs.knobs[i]), name);
  }
}

static void
unlock (MsdagBin *self, MsdagRecipe *before)
{
  g_autoptr (MsdagRecipe) after = msdag_recipe_ref (self->recipes.wanted);

  g_mutex_unlock (&self->recipes.lock);
  if (after != before) {
    signal_knobs (self, before, after, gst_child_proxy_child_removed);
    signal_knobs (self, after, before, gst_child_proxy_child_added);
  }
  msdag_recipe_unref (before);
}

static void
store_source (MsdagRecipes *recipes, const char *text, const char *location)
{
  g_free (recipes->text);
  g_free (recipes->location);
  recipes->text = g_strdup (text || location ? text : MSDAG_DEFAULT_GRAPH);
  recipes->location = g_strdup (location);
}

static void
want (MsdagRecipes *recipes, MsdagRecipe *recipe)
{
  MsdagRecipe *old = recipes->wanted;

  recipes->wanted = msdag_recipe_ref (recipe);
  store_source (recipes, recipe->text, recipe->location);
  msdag_knobs_show_defaults (&recipe->knobs);
  msdag_recipe_unref (old);
}

static gboolean
parse (MsdagBin *self, GError **error)
{
  MsdagRecipes *recipes = &self->recipes;
  gboolean allow_code = msdag_settings_get (self).allow_code;
  MsdagGraph *graph = recipes->location ? msdag_graph_load (recipes->location, allow_code, error)
                                        : msdag_graph_parse (recipes->text, allow_code, error);
  if (!graph)
    return FALSE;

  g_autoptr (MsdagRecipe) recipe = g_atomic_rc_box_new0 (MsdagRecipe);
  recipe->text = g_strdup (recipes->text);
  recipe->location = g_strdup (recipes->location);
  recipe->allow_code = allow_code;
  recipe->serial = ++recipes->serial;
  recipe->graph = graph;
  msdag_knobs_init (&recipe->knobs, graph, recipes->wanted ? &recipes->wanted->knobs : NULL);
  want (recipes, recipe);
  return TRUE;
}

static gboolean
apply_params (MsdagRecipes *recipes, GError **error)
{
  const MsdagRecipe *recipe = recipes->wanted;

  if (recipes->params && !msdag_knobs_parse (&recipe->knobs, recipe->graph, recipes->params, error))
    return FALSE;
  g_clear_pointer (&recipes->params, g_free);
  return TRUE;
}

/* Returns whether `wanted` is what the properties say. */
static gboolean
refresh (MsdagBin *self)
{
  MsdagRecipes *recipes = &self->recipes;

  if (recipes->stale) {
    recipes->stale = FALSE;
    g_clear_error (&recipes->error);
    if (parse (self, &recipes->error))
      apply_params (recipes, NULL);
  }
  return !recipes->error;
}

MsdagRecipe *
msdag_recipes_get (MsdagBin *self)
{
  MsdagRecipe *before = lock (self);
  MsdagRecipe *recipe = refresh (self) ? msdag_recipe_ref (self->recipes.wanted) : NULL;

  unlock (self, before);
  return recipe;
}

static void
post_warnings (MsdagBin *self, const MsdagRecipe *recipe)
{
  for (const char *const *text = msdag_graph_get_warnings (recipe->graph); *text; text++)
    msdag_post_warning (self, "%s", *text);
}

void
msdag_recipes_set_source (MsdagBin *self, const char *text, const char *location)
{
  MsdagRecipes *recipes = &self->recipes;
  g_autoptr (MsdagRecipe) next = NULL;
  g_autoptr (GError) error = NULL;
  MsdagRecipe *before = lock (self);

  store_source (recipes, text, location);
  if (!recipes->running)
    recipes->stale = TRUE;
  else if (parse (self, &error))
    next = msdag_recipe_ref (recipes->wanted);
  else
    want (recipes, recipes->wanted);
  unlock (self, before);

  if (error)
    msdag_post_setback (self, error, OLD_GRAPH_STAYS);
  if (next) {
    post_warnings (self, next);
    msdag_swap_request (self);
  }
}

char *
msdag_recipes_get_source (MsdagBin *self, gboolean location)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->recipes.lock);

  return g_strdup (location ? self->recipes.location : self->recipes.text);
}

void
msdag_recipes_set_params (MsdagBin *self, const char *text)
{
  MsdagRecipes *recipes = &self->recipes;
  g_autoptr (GError) error = NULL;
  MsdagRecipe *before = lock (self);

  /* Values that were set earlier get their chance before these replace the text. */
  if (recipes->params)
    refresh (self);
  g_free (recipes->params);
  recipes->params = g_strdup (text);
  if (!recipes->stale && !recipes->error)
    apply_params (recipes, recipes->running ? &error : NULL);
  if (recipes->running)
    g_clear_pointer (&recipes->params, g_free);
  unlock (self, before);

  if (error)
    msdag_post_setback (self, error, "No param has changed.");
}

char *
msdag_recipes_get_params (MsdagBin *self)
{
  MsdagRecipes *recipes = &self->recipes;
  MsdagRecipe *before = lock (self);
  gboolean applied = refresh (self) && !recipes->params && recipes->wanted->knobs.count > 0;
  char *text =
      applied ? msdag_knobs_to_string (&recipes->wanted->knobs) : g_strdup (recipes->params);

  unlock (self, before);
  return text;
}

/* A launch line waits for ever, in silence, for the child of a misspelt `level::value`. */
static void
warn_of_missed_children (MsdagBin *self, const MsdagRecipe *recipe)
{
  g_mutex_lock (&self->recipes.lock);
  GList *names = g_hash_table_get_keys (self->recipes.missed);
  g_hash_table_steal_all (self->recipes.missed);
  g_mutex_unlock (&self->recipes.lock);

  for (const GList *at = names; at; at = at->next) {
    const char *name = at->data;
    if (!msdag_knobs_find (&recipe->knobs, name))
      msdag_post_warning (
          self, "The graph has no param '%s', so %s::value sets nothing.", name, name);
  }
  g_list_free_full (names, g_free);
}

gboolean
msdag_recipes_start (MsdagBin *self, GError **error)
{
  MsdagRecipes *recipes = &self->recipes;
  g_autoptr (MsdagRecipe) recipe = NULL;
  MsdagRecipe *before = lock (self);

  /* A pipe, such as /dev/stdin, can be read only once. */
  if (!recipes->location || recipes->error ||
      g_file_test (recipes->location, G_FILE_TEST_IS_REGULAR) ||
      !g_file_test (recipes->location, G_FILE_TEST_EXISTS) ||
      (before && before->allow_code != msdag_settings_get (self).allow_code))
    recipes->stale = TRUE;
  if (!refresh (self))
    g_propagate_error (error, g_error_copy (recipes->error));
  else if (apply_params (recipes, error))
    recipe = msdag_recipe_ref (recipes->wanted);
  recipes->running = recipe != NULL;
  unlock (self, before);

  if (recipe) {
    post_warnings (self, recipe);
    warn_of_missed_children (self, recipe);
  }
  return recipe != NULL;
}

void
msdag_recipes_stop (MsdagBin *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->recipes.lock);

  self->recipes.running = FALSE;
  g_clear_pointer (&self->recipes.proven, msdag_recipe_unref);
}

void
msdag_recipes_prove (MsdagBin *self, MsdagRecipe *recipe)
{
  MsdagRecipes *recipes = &self->recipes;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&recipes->lock);

  if (!recipes->proven || recipes->proven->serial < recipe->serial) {
    msdag_recipe_unref (recipes->proven);
    recipes->proven = msdag_recipe_ref (recipe);
  }
}

gboolean
msdag_recipes_retreat (MsdagBin *self, MsdagRecipe *failed, const GError *error)
{
  MsdagRecipes *recipes = &self->recipes;
  MsdagRecipe *before = lock (self);
  gboolean possible = recipes->wanted == failed && recipes->proven && recipes->proven != failed;

  if (possible)
    want (recipes, recipes->proven);
  unlock (self, before);
  if (possible)
    msdag_post_setback (self, error, OLD_GRAPH_STAYS);
  return possible;
}

static guint
count_children (GstChildProxy *proxy)
{
  g_autoptr (MsdagRecipe) recipe = msdag_recipes_get ((MsdagBin *) proxy);

  return recipe ? recipe->knobs.count : 0;
}

static GObject *
get_child (GstChildProxy *proxy, guint index)
{
  g_autoptr (MsdagRecipe) recipe = msdag_recipes_get ((MsdagBin *) proxy);

  return recipe && index < recipe->knobs.count ? gst_object_ref (recipe->knobs.knobs[index]) : NULL;
}

static GObject *
find_child (GstChildProxy *proxy, const char *name)
{
  MsdagBin *self = (MsdagBin *) proxy;
  g_autoptr (MsdagRecipe) recipe = msdag_recipes_get (self);
  MsdagKnob *knob = recipe ? msdag_knobs_find (&recipe->knobs, name) : NULL;

  g_mutex_lock (&self->recipes.lock);
  if (!knob && !self->recipes.running)
    g_hash_table_add (self->recipes.missed, g_strdup (name));
  g_mutex_unlock (&self->recipes.lock);
  return knob ? gst_object_ref (knob) : NULL;
}

void
msdag_recipes_init_child_proxy (gpointer interface, gpointer data)
{
  GstChildProxyInterface *proxy = interface;

  proxy->get_children_count = count_children;
  proxy->get_child_by_index = get_child;
  proxy->get_child_by_name = find_child;
}
