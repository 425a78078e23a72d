/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Short kernels, for each way of passing an array. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

__global__ void
swap_and_dim (const uchar4 *src, size_t pitch, uchar4 *dst, int w, int h, uint8_t divisor)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < w && y < h) {
    const uchar4 p = ((const uchar4 *) ((const char *) src + y * pitch))[x];
    dst[y * w + x] = make_uchar4 (p.z / divisor, p.y, p.x, p.w);
  }
}

__global__ void
halve (int w, int h, const float *src, int src_w, float *dst)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < w && y < h)
    dst[y * w + x] = src[2 * y * src_w + 2 * x];
}

__global__ void
stamp (float *image, int w, float level)
{
  for (int x = threadIdx.x; x < w; x += blockDim.x)
    image[x] += level;
}

__global__ void
invert (unsigned char *bytes, int count)
{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;

  if (i < count)
    bytes[i] = UINT8_MAX - bytes[i];
}

__global__ void
running_sum (const float *samples, const float *weights, int length, double *sum, float *sums)
{
  for (int i = 0; i < length; i++)
    sums[i] = *sum += samples[2 * i] * weights[0] + samples[2 * i + 1] * weights[1];
}

__global__ void
give_up (float *image)
{
  if (image[0] < INFINITY)
    __trap ();
}
