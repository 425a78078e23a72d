/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A magnitude that is only compared with a number needs no square root. */
#pragma once

#include "ir/stage.h"

/* If a float32 `comparison` tests hypot, or the abs of a complex value, against a constant, makes
 * it test the sum of the squares. Every result stays the same. With `equal_is_less`, a magnitude
 * that equals the constant has the result of a smaller one. */
void msdag_threshold_skip_root (MsdagStage *comparison, gboolean equal_is_less);
