/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A running mean and variance for each pixel, and how far a frame lies from them. */
#include <math.h>

__global__ void
background (const float *frame, float2 *model, float *distance, int n, float rate)
{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;

  if (i >= n)
    return;
  const float2 old = model[i];
  const float change = frame[i] - old.x;
  distance[i] = fabsf (change) / sqrtf (old.y + 0.01f);
  model[i] = make_float2 (old.x + rate * change, old.y + rate * (change * change - old.y));
}
