/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic on exact rates. */
#include "base/ratio.h"

#include <math.h>

__extension__ typedef __int128 Wide;

#define LARGEST_TERM ((gint64) 1 << 62)

static MsdagRatio
reduce (Wide n, Wide d)
{
  Wide a = n < 0 ? -n : n, b = d;
  while (b != 0) {
    Wide rest = a % b;
    a = b;
    b = rest;
  }
  n /= MAX (a, 1);
  d /= MAX (a, 1);
  while (n > LARGEST_TERM || d > LARGEST_TERM) {
    n = MAX (n / 2, 1);
    d = MAX (d / 2, 1);
  }
  return (MsdagRatio){ (gint64) n, (gint64) d };
}

MsdagRatio
msdag_ratio (gint64 n, gint64 d)
{
  return reduce (n, d);
}

MsdagRatio
msdag_ratio_multiply (MsdagRatio a, MsdagRatio b)
{
  return reduce ((Wide) a.n * b.n, (Wide) a.d * b.d);
}

MsdagRatio
msdag_ratio_from_double (double value)
{
  MsdagRatio before = { 1, 0 }, best = { (gint64) MIN (value, (double) LARGEST_TERM), 1 };
  double rest = value - floor (value);

  /* Successive convergents of the continued fraction. */
  while (rest > 1e-15 && fabs (msdag_ratio_value (best) - value) > value * 4e-16) {
    double term = floor (1 / rest);
    Wide n = (Wide) term * best.n + before.n, d = (Wide) term * best.d + before.d;
    if (n > LARGEST_TERM || d > LARGEST_TERM)
      break;
    rest = 1 / rest - term;
    before = best;
    best = (MsdagRatio){ (gint64) n, (gint64) d };
  }
  return best;
}

gint64
msdag_scale_floor (gint64 i, gint64 p, gint64 q)
{
  Wide product = (Wide) i * p;
  if (q == 1)
    return (gint64) product;
  return (gint64) (product / q - (product % q < 0));
}

gint64
msdag_scale_ceil (gint64 i, gint64 p, gint64 q)
{
  return -msdag_scale_floor (-i, p, q);
}
