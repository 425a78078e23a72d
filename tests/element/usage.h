/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this process holds. Other processes, on the same GPU too, do not count. */
#pragma once

#include "support.h"

#define MIB ((gint64) 1 << 20)

typedef struct {
  gint64 device, pinned; /* of all elements */
  gint64 heap;           /* without those two, which on the CPU are part of it */
  gint64 resident;
  gint64 on_gpu; /* as the driver counts it, or 0 if it cannot tell this process from others */
  gint64 descriptors, threads;
} TestUsage;

TestUsage test_usage (void);
void test_print_usage (const char *when, const TestUsage *usage);
/* Fails if more is held now than `before`, but for `slack` bytes of heap and what allocators keep
 * in hand. */
void test_check_flat (const TestUsage *before, gint64 slack);
