/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Host memory for one element: pinned within a budget, counted by reference, and used again. Any
 * thread may call these. A block keeps its pool and the device alive. */
#pragma once

#include "device/device.h"

typedef struct MsdagBlockPool MsdagBlockPool;

typedef struct {
  guint8 *data; /* aligned to 256 bytes; zeros when new, old contents when used again */
  gsize size;   /* at least what was asked for */
  gboolean pinned;
} MsdagBlock;

/* At most `limit` bytes are ever pinned, idle blocks included. On an integrated GPU, what the
 * device has allocated counts too. If that grows past the limit, blocks are freed as they come
 * back. */
MsdagBlockPool *msdag_block_pool_new (MsdagDevice *device, guint64 limit);
/* Frees idle blocks and the owner's reference. Blocks still out are freed as they come back. */
void msdag_block_pool_close (MsdagBlockPool *pool);
/* Frees idle blocks, and those now out as they come back: for when sizes change. */
void msdag_block_pool_trim (MsdagBlockPool *pool);
guint64 msdag_block_pool_get_pinned (MsdagBlockPool *pool);

/* Past the limit, or when pinning fails, idle blocks are freed first. If that is not enough, the
 * block is ordinary memory, or with `must_pin` an error that names the bytes and memory-limit. */
MsdagBlock *msdag_block_new (MsdagBlockPool *pool, gsize size, gboolean must_pin, GError **error);
MsdagBlock *msdag_block_ref (MsdagBlock *block);
void msdag_block_unref (MsdagBlock *block);
/* Whether `device` can copy from the block asynchronously, whichever pool it came from. */
gboolean msdag_block_is_pinned_for (const MsdagBlock *block, const MsdagDevice *device);
