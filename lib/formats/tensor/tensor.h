/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element types and the dimensions of tensors. */
#pragma once

#include "ir/ir.h"

#define MSDAG_N_TENSOR_TYPES 6

typedef struct {
  const char *name;       /* NNStreamer's */
  const char *short_name; /* the graph language's */
  MsdagType stored;
  int scale, lo, hi; /* for integers; `scale` is otherwise 0 */
} MsdagTensorType;

/* The first is the default. */
extern const MsdagTensorType msdag_tensor_types[MSDAG_N_TENSOR_TYPES];

/* Returns NULL for any other name, such as that of a video format. */
const MsdagTensorType *msdag_tensor_type_find (const char *name);

/* Sets `rank` and `dimensions` to the axes that `shape` has, heeding `channels_first`. */
void msdag_tensor_set_dimensions (MsdagSpec *spec, MsdagShape shape);

/* Whether a report has an item for each sample of a signal, so that its messages need a bound. */
gboolean msdag_report_watches_samples (const MsdagOutput *report);

/* Lays out one dense plane, of `header` elements and then those that the dimensions count. */
gboolean msdag_tensor_lay_out (MsdagSpec *spec, MsdagType type, int header, GError **error);
