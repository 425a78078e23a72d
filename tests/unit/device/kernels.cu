/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Kernels for both back ends. Each works on arrays of LENGTH integers. */

#define LENGTH 1000

#ifdef __CUDACC__

#define KERNEL(name) extern "C" __global__ void name (int *a, const int *b)
#define EACH(i)                                                                                    \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < LENGTH; i += gridDim.x * blockDim.x)

/* It has a C++ name, and needs more than 48 KiB of shared memory. */
__global__ void
reverse (int *a, const int *b, short spacing)
{
  extern __shared__ int tile[];
  EACH (i)
    tile[i * spacing] = b[i];
  __syncthreads ();
  EACH (i)
    a[i] = tile[(LENGTH - 1 - i) * spacing];
}

KERNEL (trap)
{
  __trap ();
}

#else

#define KERNEL(name) void name (int *a, const int *b, int part, int parts)
#define EACH(i) for (int i = LENGTH * part / parts; i < LENGTH * (part + 1) / parts; i++)

#endif

#ifndef FACTOR
#define FACTOR 3
#endif

/* Two of these on one array give another result in the other order. */
KERNEL (fold)
{
  EACH (i)
    a[i] = a[i] * FACTOR + b[i];
}

/* 0 when the product is rounded before the sum; not when they are fused. */
KERNEL (rounding)
{
  EACH (i) {
    const float x = 1.0f + (float) b[i] / 4096;
    a[i] = (int) ((x * x - (1.0f + (float) b[i] / 2048)) * 16777216.0f);
  }
}
