/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a test can set and see in the mock of the CUDA driver. */
#pragma once

/* What the GPU gives a block, and what every function takes and allows. */
#define MOCK_SHARED_BYTES 65536
#define MOCK_FIXED_SHARED_BYTES 1000
#define MOCK_THREADS 640

typedef struct {
  int version, n_devices, architecture;
  int second_architecture; /* of GPU 1 */
  int integrated;
  int trapped; /* waits fail as after a kernel's trap */

  int pushes, depth, live_objects, edges;
  void *context;   /* in which the last call was made */
  char image[512]; /* the start of the last module */
} MockDriver;
