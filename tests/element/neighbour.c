/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An application that makes CUDA calls of its own beside the element. */
#include "neighbour.h"

#include <gmodule.h>

#define BYTES ((gsize) 1 << 20)
#define PAUSE (2 * G_TIME_SPAN_MILLISECOND)

struct TestNeighbour {
  int (*init) (unsigned flags);
  int (*create) (gpointer *context, unsigned flags, int device);
  int (*destroy) (gpointer context);
  int (*get_current) (gpointer *context);
  int (*set_current) (gpointer context);
  int (*retain_primary) (gpointer *context, int device);
  int (*release_primary) (int device);
  int (*allocate) (guint64 *address, gsize size);
  int (*fill) (guint64 address, unsigned value, gsize count);
  int (*download) (gpointer to, guint64 from, gsize size);
  int (*release) (guint64 address);
  int (*synchronize) (void);

  gpointer own;
  GThread *thread;
  atomic_uint rounds;
  atomic_bool stop;
};

static void
load_driver (TestNeighbour *self)
{
  const struct {
    const char *name;
    gpointer function;
  } symbols[] = {
    { "cuInit", &self->init },
    { "cuCtxCreate_v2", &self->create },
    { "cuCtxDestroy_v2", &self->destroy },
    { "cuCtxGetCurrent", &self->get_current },
    { "cuCtxSetCurrent", &self->set_current },
    { "cuDevicePrimaryCtxRetain", &self->retain_primary },
    { "cuDevicePrimaryCtxRelease_v2", &self->release_primary },
    { "cuMemAlloc_v2", &self->allocate },
    { "cuMemsetD32_v2", &self->fill },
    { "cuMemcpyDtoH_v2", &self->download },
    { "cuMemFree_v2", &self->release },
    { "cuCtxSynchronize", &self->synchronize },
  };
  GModule *library = g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL);

  for (guint i = 0; i < G_N_ELEMENTS (symbols); i++)
    fail_unless (library && g_module_symbol (library, symbols[i].name, symbols[i].function),
        "no %s", symbols[i].name);
}

static gboolean
do_round (TestNeighbour *self, unsigned value)
{
  unsigned read = ~value;
  guint64 memory;

  return self->allocate (&memory, BYTES) == 0 && self->fill (memory, value, BYTES / 4) == 0 &&
      self->synchronize () == 0 && self->download (&read, memory, sizeof read) == 0 &&
      self->release (memory) == 0 && read == value;
}

static gpointer
work (gpointer data)
{
  TestNeighbour *self = data;
  gpointer primary = NULL, current = NULL;
  gboolean ok = self->retain_primary (&primary, 0) == 0 && self->set_current (primary) == 0;

  for (; !self->stop; g_usleep (PAUSE)) {
    ok = ok && do_round (self, self->rounds) && self->get_current (&current) == 0 &&
        current == primary;
    self->rounds++;
  }
  self->set_current (NULL);
  self->release_primary (0);
  return GINT_TO_POINTER (ok);
}

TestNeighbour *
test_neighbour_start (void)
{
  TestNeighbour *self = g_new0 (TestNeighbour, 1);

  load_driver (self);
  fail_unless (self->init (0) == 0 && self->create (&self->own, 0, 0) == 0);
  self->thread = g_thread_new ("neighbour", work, self);
  TEST_AWAIT (self->rounds > 0);
  return self;
}

void
test_neighbour_check (TestNeighbour *self)
{
  gpointer current = NULL;

  fail_unless (self->get_current (&current) == 0 && current == self->own);
}

void
test_neighbour_stop (TestNeighbour *self)
{
  test_neighbour_check (self);
  self->stop = TRUE;
  fail_unless (g_thread_join (self->thread), "the application's own CUDA calls went wrong");
  self->destroy (self->own);
  g_free (self);
}
