/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The runners of one model on one device, for a few sizes of batch. Any thread. */
#pragma once

#include "models/runner.h"

typedef struct MsdagRunnerPool MsdagRunnerPool;

/* It opens a device of its own, on the same hardware as `like`. On a GPU that is in the primary
 * context, the only one in which ONNX Runtime works. It has no runner yet. */
MsdagRunnerPool *msdag_runner_pool_new (
    const MsdagFitting *fitting, const MsdagDeviceInfo *like, gboolean as_graphs, GError **error);
void msdag_runner_pool_free (MsdagRunnerPool *pool);

/* Whether it was made from these arguments. */
gboolean msdag_runner_pool_suits (const MsdagRunnerPool *pool, const MsdagFitting *fitting,
    const MsdagDeviceInfo *like, gboolean as_graphs);
MsdagDevice *msdag_runner_pool_get_device (const MsdagRunnerPool *pool);
/* Loads runners for batches of up to `items`, as far as that pays and the model allows. It fails
 * only if there is none at all. A load that fails is tried again if `make_room` frees anything. */
gboolean msdag_runner_pool_grow (
    MsdagRunnerPool *pool, gint64 items, gboolean (*make_room) (void), GError **error);
/* The smallest that takes `items`, or else the largest. */
MsdagRunner *msdag_runner_pool_pick (MsdagRunnerPool *pool, gint64 items);
