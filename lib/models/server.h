/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Shares a model among all who use it on one device, and joins their items into batches.
 *
 * There is no thread and no timeout. A client joins the queue once its input is complete, so no
 * batch ever waits for an input. Whichever waiting client finds the model free launches all that is
 * queued, for the others too. */
#pragma once

#include "device/device.h"
#include "models/fitting.h"

typedef struct MsdagModelClient MsdagModelClient;

/* For up to `capacity` items at a time. Slow if the model, or a larger batch, must be loaded;
 * other clients go on meanwhile. */
MsdagModelClient *msdag_model_client_new (const MsdagFitting *fitting, MsdagDevice *device,
    gint64 capacity, gboolean as_graph, GError **error);
/* Once its streams are empty. */
void msdag_model_client_free (MsdagModelClient *client);

/* Runs the model after what is queued on `stream`, and before what is queued on it next. On a GPU
 * it returns once the work is launched, and on the CPU once it is done. */
gboolean msdag_model_client_run (MsdagModelClient *client, MsdagStream *stream, const guint8 *items,
    guint8 *results, gint64 count, GError **error);
