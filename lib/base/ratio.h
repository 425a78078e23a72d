/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Exact rates, and the integer division that index arithmetic needs. */
#pragma once

#include <glib.h>

/* In lowest terms, with d > 0. */
typedef struct {
  gint64 n, d;
} MsdagRatio;

MsdagRatio msdag_ratio (gint64 n, gint64 d);
/* Exact while the result fits 62 bits; the nearest such ratio otherwise. */
MsdagRatio msdag_ratio_multiply (MsdagRatio a, MsdagRatio b);
/* The simplest ratio that equals a finite, non-negative `value` to double precision. */
MsdagRatio msdag_ratio_from_double (double value);

static inline double
msdag_ratio_value (MsdagRatio r)
{
  return (double) r.n / (double) r.d;
}

static inline gboolean
msdag_ratio_equal (MsdagRatio a, MsdagRatio b)
{
  return a.n == b.n && a.d == b.d;
}

/* floor (i p / q) and ceil (i p / q) for q > 0, with no overflow in the product. */
gint64 msdag_scale_floor (gint64 i, gint64 p, gint64 q);
gint64 msdag_scale_ceil (gint64 i, gint64 p, gint64 q);

static inline int
msdag_divide_up (int value, int step)
{
  return (value + step - 1) / step;
}

static inline gsize
msdag_round_up (gsize value, gsize step)
{
  return (value + step - 1) / step * step;
}

/* The smallest one that is at least `value`. */
static inline gint64
msdag_power_of_two (gint64 value)
{
  return value <= 1 ? 1 : (gint64) 1 << g_bit_storage (value - 1);
}
