/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a test can set and see in the mock of the CUDA driver. */
#pragma once

typedef struct {
  int version, n_devices, architecture;
  int trapped; /* waits fail as after a kernel's trap */

  int pushes, depth, live_objects, edges;
  void *context;   /* in which the last call was made */
  char image[512]; /* the start of the last module */
} MockDriver;
