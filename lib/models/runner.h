/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model that is ready on a device for batches of one size. It has a stream, and room for a
 * batch's input and outputs at fixed addresses. One thread at a time uses it, with the device
 * entered.
 *
 * Each size has a session of its own, since the CUDA provider plans every convolution again
 * whenever the shape changes. */
#pragma once

#include "device/device.h"
#include "models/fitting.h"

typedef struct MsdagRunner MsdagRunner;

typedef struct {
  const MsdagFitting *fitting;
  MsdagDevice *device;
  gboolean as_graph; /* on a GPU, if the model allows it */
  gboolean pads;     /* every run is of a full batch */
} MsdagRunnerSetup;

/* Slow, so several threads may each make one at once. */
MsdagRunner *msdag_runner_new (const MsdagRunnerSetup *setup, guint size, GError **error);
void msdag_runner_free (MsdagRunner *runner);

guint msdag_runner_get_size (const MsdagRunner *runner);
MsdagStream *msdag_runner_get_stream (const MsdagRunner *runner);

/* These queue work on its stream: copies of `count` items to and from `place` in the batch, and
 * between them the model, on the first `count` items. */
gboolean msdag_runner_put (
    MsdagRunner *runner, guint place, const guint8 *from, guint count, GError **error);
gboolean msdag_runner_run (MsdagRunner *runner, guint count, GError **error);
gboolean msdag_runner_get (
    MsdagRunner *runner, guint place, guint8 *to, guint count, GError **error);
