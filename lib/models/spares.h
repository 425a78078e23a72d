/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a GPU's model loaded for a while after its last client has gone. Any thread.
 *
 * A load takes seconds, and cuDNN never gives back about 75 KiB for each handle that a session
 * opens. So a camera that keeps coming back must not load its model each time. */
#pragma once

#include "models/pool.h"

/* Takes the pool over, and returns at once. */
void msdag_spares_keep (MsdagRunnerPool *pool);
/* One that msdag_runner_pool_new() made from the same arguments, or NULL. */
MsdagRunnerPool *msdag_spares_take (
    const MsdagFitting *fitting, const MsdagDeviceInfo *like, gboolean as_graphs);
/* Unloads them all, to make room. FALSE if there were none. */
gboolean msdag_spares_unload (void);
