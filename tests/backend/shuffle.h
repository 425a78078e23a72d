/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU back end, made to behave as badly as a GPU may, so that a missing wait shows. */
#pragma once

#include "device/backend.h"

/* Its seed is the value of MSDAG_CPU_SHUFFLE, which must be set when it opens. */
extern const MsdagBackendTable test_shuffled_backend;
