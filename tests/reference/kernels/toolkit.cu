/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels that use the toolkit's headers. */
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>
#include <stdint.h>

namespace cg = cooperative_groups;

/* One warp for each row: the sum of its values, each rounded to a half, times the root of 2. */
__global__ void
sum_halves (const float *src, size_t w, float *sums)
{
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32> (cg::this_thread_block ());
  float sum = 0;

  for (uint64_t x = warp.thread_rank (); x < w; x += warp.size ())
    sum += __half2float (__float2half_rn (src[blockIdx.x * w + min (x, w)]));
  sum = cg::reduce (warp, sum, cg::plus<float> ());
  if (warp.thread_rank () == 0)
    sums[blockIdx.x] = sum * CUDART_SQRT_TWO_F;
}
