/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles a graph that is set while playing, away from the streaming thread. */
#include "bin.h"

static gboolean
is_ready (MsdagBin *self, const MsdagRecipe *recipe)
{
  GST_OBJECT_LOCK (self);
  gboolean ready = self->swap.ready && self->swap.ready->recipe == recipe;
  GST_OBJECT_UNLOCK (self);
  return ready;
}

static MsdagSetup *
compile_wanted (MsdagBin *self)
{
  g_autoptr (MsdagRecipe) recipe = msdag_recipes_get (self);
  g_autoptr (MsdagSetup) current = msdag_bin_get_setup (self);
  g_autoptr (GError) error = NULL;

  if (!current || current->recipe == recipe || is_ready (self, recipe))
    return NULL;

  g_autoptr (GstCaps) caps = current->input.caps ? gst_caps_ref (current->input.caps) : NULL;
  g_clear_pointer (&current, msdag_setup_unref);
  MsdagSetup *setup = msdag_setup_new (self, recipe, caps, TRUE, &error);
  if (!setup)
    msdag_recipes_retreat (self, recipe, error);
  return setup;
}

static void
work (gpointer element, gpointer unused)
{
  MsdagBin *self = element;

  GST_OBJECT_LOCK (self);
  self->swap.begun = self->swap.asked;
  GST_OBJECT_UNLOCK (self);

  MsdagSetup *setup = compile_wanted (self), *overtaken = NULL;
  GST_OBJECT_LOCK (self);
  if (setup) {
    overtaken = self->swap.ready;
    self->swap.ready = setup;
    self->attention = TRUE;
  }
  self->swap.done = self->swap.begun;
  g_cond_broadcast (&self->swap.progress);
  GST_OBJECT_UNLOCK (self);
  msdag_setup_unref (overtaken);
}

void
msdag_swap_start (MsdagBin *self)
{
  GST_OBJECT_LOCK (self);
  self->swap.worker = g_thread_pool_new (work, NULL, 1, FALSE, NULL);
  self->swap.asked = self->swap.begun = self->swap.done = 0;
  GST_OBJECT_UNLOCK (self);
}

void
msdag_swap_stop (MsdagBin *self)
{
  GST_OBJECT_LOCK (self);
  GThreadPool *worker = g_steal_pointer (&self->swap.worker);
  GST_OBJECT_UNLOCK (self);
  if (worker)
    g_thread_pool_free (worker, TRUE, TRUE);

  GST_OBJECT_LOCK (self);
  MsdagSetup *unused = g_steal_pointer (&self->swap.ready);
  GST_OBJECT_UNLOCK (self);
  msdag_setup_unref (unused);
}

void
msdag_swap_request (MsdagBin *self)
{
  GST_OBJECT_LOCK (self);
  if (self->swap.worker) {
    if (self->swap.asked++ == self->swap.begun)
      g_thread_pool_push (self->swap.worker, self, NULL);
    self->attention = TRUE;
  }
  GST_OBJECT_UNLOCK (self);
}

static MsdagSetup *
take_ready (MsdagBin *self, gboolean wait)
{
  GST_OBJECT_LOCK (self);
  /* Not for later requests, which might never let up. */
  const guint64 asked = self->swap.asked;
  while (wait && self->swap.done < asked)
    g_cond_wait (&self->swap.progress, GST_OBJECT_GET_LOCK (self));
  MsdagSetup *ready = g_steal_pointer (&self->swap.ready);
  GST_OBJECT_UNLOCK (self);
  return ready;
}

void
msdag_swap_cancel (MsdagBin *self)
{
  msdag_setup_unref (take_ready (self, TRUE));
}

MsdagSetup *
msdag_swap_take (MsdagBin *self, gboolean wait)
{
  g_autoptr (MsdagSetup) next = take_ready (self, wait);

  if (!next || next->recipe->serial <= self->setup->recipe->serial)
    return NULL;
  if (msdag_caps_equal (next->input.caps, self->setup->input.caps))
    return g_steal_pointer (&next);
  msdag_swap_request (self);
  return NULL;
}
