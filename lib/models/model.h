/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a model's file says of its input and outputs. A process keeps that for each file until the
 * file changes, since a graph is expanded many times. No weights are kept. Any thread. */
#pragma once

#include "models/session.h"

typedef struct {
  char *path;    /* absolute */
  char *name;    /* for messages */
  char *version; /* changes when the file does */
  MsdagTensor input;
  GArray *outputs; /* MsdagTensor */

  GMutex lock; /* for `fittings` */
  GPtrArray *fittings;
} MsdagModel;

/* A new reference. All paths to the same file give the same model. */
MsdagModel *msdag_model_get (const char *path, GError **error);
MsdagModel *msdag_model_ref (MsdagModel *model);
void msdag_model_unref (MsdagModel *model);

/* Fails if the file is no longer the one that was described. */
MsdagSession *msdag_model_open (
    const MsdagModel *model, const MsdagSessionOptions *options, GError **error);
