/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An application that makes CUDA calls of its own beside the element. */
#pragma once

#include "support.h"

typedef struct TestNeighbour TestNeighbour;

/* Gives this thread a context of its own, and starts a thread that allocates and synchronises in
 * the primary context, which is the element's. */
TestNeighbour *test_neighbour_start (void);
/* Fails unless this thread's context is still its own. */
void test_neighbour_check (TestNeighbour *self);
/* The same, and fails if a call on the other thread did. */
void test_neighbour_stop (TestNeighbour *self);
