/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A box blur through a tile in shared memory, with the edge repeated. */
#include <cuda_runtime.h>

#include "include/tile.h"

__global__ void
tiled_blur (const float *__restrict__ src, float *__restrict__ dst, int width, int height)
{
  __shared__ float tile[TILE + 2 * RADIUS][TILE + 2 * RADIUS];
  const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

  for (int j = threadIdx.y; j < TILE + 2 * RADIUS; j += TILE)
    for (int i = threadIdx.x; i < TILE + 2 * RADIUS; i += TILE)
      tile[j][i] = src[min (max (top + j - RADIUS, 0), height - 1) * width +
          min (max (left + i - RADIUS, 0), width - 1)];
  __syncthreads ();

  const int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x >= width || y >= height)
    return;
  float sum = 0;
  for (int j = 0; j <= 2 * RADIUS; j++)
    for (int i = 0; i <= 2 * RADIUS; i++)
      sum += tile[threadIdx.y + j][threadIdx.x + i];
  dst[y * width + x] = sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
}
