/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The matrix between two sets of primaries. */
#pragma once

#include "ir/spec.h"

typedef struct {
  double m[3][3];
} MsdagMatrix3;

/* Takes linear RGB in `from` to linear RGB in `to`. White stays white, by Bradford's adaptation. */
MsdagMatrix3 msdag_primaries_conversion (const MsdagPrimaries *from, const MsdagPrimaries *to);
