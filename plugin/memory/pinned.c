/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pinned blocks as GStreamer memory, and the allocator and pool that upstream is offered. */
#include "memory/pinned.h"

#include <gst/video/video.h>

#include "base/ratio.h"
#include "common/messages.h"

#define LARGEST_CARVED ((gsize) 512 << 10)
#define SMALLEST_SLAB ((gsize) 256 << 10)
#define LARGEST_SLAB ((gsize) 4 << 20)
#define LEAST_ALIGNMENT 16
#define BLOCK_ALIGNMENT 256

typedef struct {
  GstMemory memory;
  MsdagBlock *block;
  guint8 *data;
} Pinned;

typedef struct {
  GstAllocator allocator;
  MsdagOpenBackend *backend; /* NULL in the allocator of get_owner() */
  /* Under the object lock. */
  MsdagBlock *slab;
  gsize used;
} MsdagPinnedAllocator;

typedef GstAllocatorClass MsdagPinnedAllocatorClass;
GType msdag_pinned_allocator_get_type (void);
G_DEFINE_TYPE (MsdagPinnedAllocator, msdag_pinned_allocator, GST_TYPE_ALLOCATOR)

/* The allocator that all pinned memory refers to. If memory referred to its element's allocator, a
 * buffer that is kept for long would keep all of that element's idle blocks too. */
static GstAllocator *
get_owner (void)
{
  static GstAllocator *owner;

  if (g_once_init_enter (&owner)) {
    GstAllocator *allocator = msdag_pinned_allocator_new (NULL);
    GST_OBJECT_FLAG_SET (allocator, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    g_once_init_leave (&owner, allocator);
  }
  return owner;
}

/* Takes `block`. */
static GstMemory *
memory_new (MsdagBlock *block, guint8 *data, GstMemory *parent, const GstAllocationParams *params,
    gsize size)
{
  Pinned *pinned = g_new (Pinned, 1);

  gst_memory_init (&pinned->memory, params->flags, get_owner (), parent,
      params->prefix + size + params->padding, params->align, params->prefix, size);
  pinned->block = block;
  pinned->data = data;
  return &pinned->memory;
}

GstMemory *
msdag_pinned_wrap (MsdagBlock *block, guint8 *data, gsize size)
{
  static const GstAllocationParams plain;

  return memory_new (msdag_block_ref (block), data, NULL, &plain, size);
}

MsdagBlock *
msdag_pinned_peek (GstMemory *memory, guint8 **data)
{
  if (!memory || memory->allocator != get_owner ())
    return NULL;
  if (data)
    *data = ((Pinned *) memory)->data + memory->offset;
  return ((Pinned *) memory)->block;
}

static gpointer
map_memory (GstMemory *memory, gsize size, GstMapFlags flags)
{
  return ((Pinned *) memory)->data;
}

static void
unmap_memory (GstMemory *memory)
{
}

static GstMemory *
share_memory (GstMemory *memory, gssize offset, gssize size)
{
  const Pinned *pinned = (Pinned *) memory;
  gsize shared = size < 0 ? memory->size - offset : (gsize) size;
  GstAllocationParams params = {
    .flags = GST_MINI_OBJECT_FLAGS (memory) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
    .align = memory->align,
    .prefix = memory->offset + offset,
    .padding = memory->maxsize - memory->offset - offset - shared,
  };

  return memory_new (msdag_block_ref (pinned->block), pinned->data,
      memory->parent ? memory->parent : memory, &params, shared);
}

static void
free_memory (GstAllocator *allocator, GstMemory *memory)
{
  msdag_block_unref (((Pinned *) memory)->block);
  g_free (memory);
}

static MsdagBlock *
new_block (MsdagPinnedAllocator *self, gsize size)
{
  g_autoptr (GError) error = NULL;
  MsdagBlock *block = msdag_block_new (self->backend->blocks, size, FALSE, &error);

  if (!block)
    GST_CAT_WARNING_OBJECT (msdag_memory_debug, self, "%s", error->message);
  else if (!block->pinned)
    GST_CAT_INFO_OBJECT (
        msdag_memory_debug, self, "%zu bytes could not be pinned, so they will be staged", size);
  return block;
}

/* Returns a reference to the slab, or NULL if it is too full. `fresh`, unless it is NULL, is
 * taken as the new slab first. */
static MsdagBlock *
cut (MsdagPinnedAllocator *self, MsdagBlock *fresh, gsize size, gsize alignment, guint8 **data)
{
  MsdagBlock *old = NULL, *block = NULL;

  GST_OBJECT_LOCK (self);
  if (fresh) {
    old = self->slab;
    self->slab = fresh;
    self->used = 0;
  }
  gsize start = msdag_round_up (self->used, alignment);
  if (self->slab && start + size <= self->slab->size) {
    block = msdag_block_ref (self->slab);
    *data = block->data + start;
    self->used = start + size;
  }
  GST_OBJECT_UNLOCK (self);
  g_clear_pointer (&old, msdag_block_unref);
  return block;
}

static MsdagBlock *
take_bytes (MsdagPinnedAllocator *self, gsize size, gsize alignment, guint8 **data)
{
  gsize slab_size = CLAMP ((gsize) 64 << g_bit_storage (size), SMALLEST_SLAB, LARGEST_SLAB);
  MsdagBlock *block;

  /* Under a tight limit, the engine needs the pinned memory more than a slab does. */
  if (size < LARGEST_CARVED && alignment <= BLOCK_ALIGNMENT &&
      slab_size <= self->backend->memory_limit / 16) {
    if ((block = cut (self, NULL, size, alignment, data)))
      return block;
    block = new_block (self, slab_size);
    return block ? cut (self, block, size, alignment, data) : NULL;
  }
  block = new_block (self, MAX (size, 1) + (alignment > BLOCK_ALIGNMENT ? alignment : 0));
  if (block)
    *data = block->data + (-(guintptr) block->data & (alignment - 1));
  return block;
}

static GstMemory *
allocate (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  MsdagPinnedAllocator *self = (MsdagPinnedAllocator *) allocator;
  gsize alignment = MAX (params->align + 1, LEAST_ALIGNMENT);
  gsize total = params->prefix + size + params->padding;
  guint8 *data = NULL;
  MsdagBlock *block = self->backend ? take_bytes (self, total, alignment, &data) : NULL;

  if (!block)
    return gst_allocator_alloc (NULL, size, params);
  if (params->flags & GST_MEMORY_FLAG_ZERO_PREFIXED)
    memset (data, 0, params->prefix);
  if (params->flags & GST_MEMORY_FLAG_ZERO_PADDED)
    memset (data + params->prefix + size, 0, params->padding);
  return memory_new (block, data, NULL, params, size);
}

static void
finalize_allocator (GObject *object)
{
  MsdagPinnedAllocator *self = (MsdagPinnedAllocator *) object;

  g_clear_pointer (&self->slab, msdag_block_unref);
  msdag_open_backend_unref (self->backend);
  G_OBJECT_CLASS (msdag_pinned_allocator_parent_class)->finalize (object);
}

static void
msdag_pinned_allocator_class_init (MsdagPinnedAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize_allocator;
  klass->alloc = allocate;
  klass->free = free_memory;
}

static void
msdag_pinned_allocator_init (MsdagPinnedAllocator *self)
{
  self->allocator.mem_type = "MsdagPinned";
  self->allocator.mem_map = map_memory;
  self->allocator.mem_unmap = unmap_memory;
  self->allocator.mem_share = share_memory;
}

GstAllocator *
msdag_pinned_allocator_new (MsdagOpenBackend *backend)
{
  MsdagPinnedAllocator *self = g_object_new (msdag_pinned_allocator_get_type (), NULL);

  self->backend = msdag_open_backend_ref (backend);
  return gst_object_ref_sink (self);
}

typedef struct {
  GstVideoBufferPool pool;
  GstAllocator *allocator;
} MsdagPinnedPool;

typedef GstVideoBufferPoolClass MsdagPinnedPoolClass;
GType msdag_pinned_pool_get_type (void);
G_DEFINE_TYPE (MsdagPinnedPool, msdag_pinned_pool, GST_TYPE_VIDEO_BUFFER_POOL)

static gboolean
configure_pool (GstBufferPool *pool, GstStructure *config)
{
  GstAllocationParams params;

  gst_allocation_params_init (&params);
  gst_buffer_pool_config_get_allocator (config, NULL, &params);
  gst_buffer_pool_config_set_allocator (config, ((MsdagPinnedPool *) pool)->allocator, &params);
  return GST_BUFFER_POOL_CLASS (msdag_pinned_pool_parent_class)->set_config (pool, config);
}

static void
finalize_pool (GObject *object)
{
  gst_object_unref (((MsdagPinnedPool *) object)->allocator);
  G_OBJECT_CLASS (msdag_pinned_pool_parent_class)->finalize (object);
}

static void
msdag_pinned_pool_class_init (MsdagPinnedPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize_pool;
  GST_BUFFER_POOL_CLASS (klass)->set_config = configure_pool;
}

static void
msdag_pinned_pool_init (MsdagPinnedPool *self)
{
}

GstBufferPool *
msdag_pinned_pool_new (GstAllocator *allocator)
{
  MsdagPinnedPool *self = g_object_new (msdag_pinned_pool_get_type (), NULL);

  self->allocator = gst_object_ref (allocator);
  return gst_object_ref_sink (self);
}
