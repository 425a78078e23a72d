/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts bytes: first in each block's shared memory, then into the total. */
#include <cstdint>

extern "C" __global__ void
count_levels (const std::uint8_t *pixels, size_t count, unsigned int *bins)
{
  extern __shared__ unsigned int own[];

  for (int i = threadIdx.x; i < 256; i += blockDim.x)
    own[i] = 0;
  __syncthreads ();
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    atomicAdd (&own[pixels[i]], 1u);
  __syncthreads ();
  for (int i = threadIdx.x; i < 256; i += blockDim.x)
    atomicAdd (&bins[i], own[i]);
}
