/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame around the body of a portable kernel. */

#define MSDAG_FOURTH(first, second, third, fourth, ...) fourth

#ifdef __CUDACC__
#define MSDAG_UNROLL_ON_GPU _Pragma ("unroll")
#else
#define MSDAG_UNROLL_ON_GPU
#endif

/* The body may hide any short name, so its reads go by these copies of the indices. */
STAGE (kernel)
{
  const i64 msdag_t = t;
  const int msdag_y = y, msdag_x = x, msdag_c = c, msdag_n = n;
  const int width = SIZE_X, height = SIZE_Y;
#ifndef __CUDACC__
/* As in CUDA. C's own abs would cut a float to an integer. */
#define abs(value)                                                                                 \
  _Generic((value) + 0, float : fabsf, double : fabs, default : __builtin_abs) (value)
#define min(a, b) _Generic((a) + (b), float : fminf, double : fmin, default : min_int) (a, b)
#define max(a, b) _Generic((a) + (b), float : fmaxf, double : fmax, default : max_int) (a, b)
#endif
  READS;
  {
    /* A patch also computes places beyond the frame, but the body is never told of one. */
    const int y = IN_A_PATCH ? EDGE (ORIGIN_Y + msdag_y, SIZE_Y) : msdag_y;
    const int x = IN_A_PATCH ? EDGE (ORIGIN_X + msdag_x, SIZE_X) : msdag_x;
    VERBATIM;
  }
#undef abs
#undef min
#undef max
  return 0;
}
