/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pinned blocks as GStreamer memory, and the allocator and pool that upstream is offered. */
#pragma once

#include "memory/backend.h"

/* Memory for `size` bytes at `data`, which keeps `block` and so outlives the element. */
GstMemory *msdag_pinned_wrap (MsdagBlock *block, guint8 *data, gsize size);
/* The block behind memory from any msdagbin, with the first byte in `data`; else NULL. */
MsdagBlock *msdag_pinned_peek (GstMemory *memory, guint8 **data);

/* Small allocations follow each other in a slab, so that neighbours upload as one copy. */
GstAllocator *msdag_pinned_allocator_new (MsdagOpenBackend *backend);
/* A video pool that uses `allocator`, whatever its configuration says. */
GstBufferPool *msdag_pinned_pool_new (GstAllocator *allocator);
