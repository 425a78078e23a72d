/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the benchmark measures under each name that --job takes, and the targets for it. */
#pragma once

#include "bench.h"

typedef struct {
  const char *name;
  void (*run) (Bench *bench, const Job *job); /* with the job of that name, if there is one */
} Part;

/* Ends with a NULL name. */
extern const Part parts[];
