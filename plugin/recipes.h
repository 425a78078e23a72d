/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The graph that the user asks for, through `dag`, `location`, `params` and the child objects. */
#pragma once

#include "knobs.h"

#define MSDAG_DEFAULT_GRAPH "in"

/* A parsed graph with its knobs. Immutable, and counted by reference. */
struct MsdagRecipe {
  char *text, *location; /* one is NULL */
  gboolean allow_code;
  guint serial; /* later recipes have higher ones */
  MsdagGraph *graph;
  MsdagKnobs knobs;
};

MsdagRecipe *msdag_recipe_ref (MsdagRecipe *recipe);
void msdag_recipe_unref (MsdagRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagRecipe, msdag_recipe_unref)

/* While the element is stopped, parsing waits until the graph is needed, so that the order of
 * properties does not matter, and mistakes are reported at the start. */
typedef struct {
  GMutex lock;
  gboolean running;
  char *text, *location;
  gboolean stale;      /* they have not been parsed */
  GError *error;       /* why they do not parse */
  MsdagRecipe *wanted; /* the last that parsed */
  MsdagRecipe *proven; /* the last that compiled since the start, or NULL */
  char *params;        /* set while stopped, and not yet applied */
  GHashTable *missed;  /* names of children that were asked for in vain while stopped */
  guint serial;
} MsdagRecipes;

void msdag_recipes_init (MsdagRecipes *recipes);
void msdag_recipes_clear (MsdagRecipes *recipes);
void msdag_recipes_init_child_proxy (gpointer interface, gpointer data);

void msdag_recipes_set_source (MsdagBin *self, const char *text, const char *location);
char *msdag_recipes_get_source (MsdagBin *self, gboolean location);
void msdag_recipes_set_params (MsdagBin *self, const char *text);
char *msdag_recipes_get_params (MsdagBin *self);

/* The wanted recipe. NULL only while stopped, for a graph that does not parse. */
MsdagRecipe *msdag_recipes_get (MsdagBin *self);

/* Reads the graph and its files afresh. */
gboolean msdag_recipes_start (MsdagBin *self, GError **error);
void msdag_recipes_stop (MsdagBin *self);

void msdag_recipes_prove (MsdagBin *self, MsdagRecipe *recipe);
/* Goes back from a wanted recipe that failed with `error` to an earlier one that compiled, with a
 * warning. FALSE if there is none, or the wanted recipe is another by now. */
gboolean msdag_recipes_retreat (MsdagBin *self, MsdagRecipe *failed, const GError *error);
