/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model fitted to one shape of input, which gives each of its outputs a shape too.
 *
 * An item is one place along the batch axis. The results for an item lie together: each usable
 * output at its `offset`. */
#pragma once

#include "models/model.h"

typedef struct {
  MsdagTensor tensor; /* for the fitting's `input` */
  gboolean has_batch;
  const char *problem; /* NULL, or why it cannot be used, to follow its name in a sentence */
  gsize offset, bytes; /* for an item */
} MsdagFittedOutput;

typedef struct {
  MsdagModel *model;
  MsdagTensor input; /* with 1 for a batch axis that is free */
  gboolean has_batch;
  guint fixed_batch;               /* the items in every run, or 0 if the model leaves that free */
  gsize input_bytes, result_bytes; /* for an item */
  guint n_outputs;
  MsdagFittedOutput outputs[];
} MsdagFitting;

/* `input` is the model's with every length filled in, and with `has_batch` its first axis is the
 * batch. The result lasts as long as the model, and is the same for the same arguments. */
const MsdagFitting *msdag_model_fit (
    MsdagModel *model, const MsdagTensor *input, gboolean has_batch, GError **error);
