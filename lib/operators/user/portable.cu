/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame around the body of a portable kernel. */

#define MSDAG_FOURTH(first, second, third, fourth, ...) fourth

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
  VERBATIM;
#undef abs
#undef min
#undef max
  return 0;
}
