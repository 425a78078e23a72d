/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The matrix between two sets of primaries, by way of CIE XYZ. */
#include "picture/primaries.h"

#define WHITE 3

static const MsdagPrimaries bt709 = { { { 0.64, 0.33 }, { 0.30, 0.60 }, { 0.15, 0.06 },
    { 0.3127, 0.3290 } } };
/* From XYZ to the responses of the three kinds of cone. */
static const MsdagMatrix3 bradford = { {
    { 0.8951, 0.2664, -0.1614 },
    { -0.7502, 1.7135, 0.0367 },
    { 0.0389, -0.0685, 1.0296 },
} };

static MsdagMatrix3
multiply (MsdagMatrix3 a, MsdagMatrix3 b)
{
  MsdagMatrix3 result = { 0 };

  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++)
        result.m[i][j] += a.m[i][k] * b.m[k][j];
  return result;
}

static double
cofactor (const MsdagMatrix3 *a, int i, int j)
{
  const double *first = a->m[(i + 1) % 3], *second = a->m[(i + 2) % 3];
  return first[(j + 1) % 3] * second[(j + 2) % 3] - first[(j + 2) % 3] * second[(j + 1) % 3];
}

static MsdagMatrix3
invert (MsdagMatrix3 a)
{
  MsdagMatrix3 inverse;
  double determinant = 0;

  for (int j = 0; j < 3; j++)
    determinant += a.m[0][j] * cofactor (&a, 0, j);
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      inverse.m[j][i] = cofactor (&a, i, j) / determinant;
  return inverse;
}

/* The diagonal matrix of `a` times the white's XYZ, at a luminance of 1. */
static MsdagMatrix3
diagonal_of_white (MsdagMatrix3 a, const double *white)
{
  MsdagMatrix3 result = { 0 };

  for (int i = 0; i < 3; i++)
    result.m[i][i] =
        (a.m[i][0] * white[0] + a.m[i][1] * white[1] + a.m[i][2] * (1 - white[0] - white[1])) /
        white[1];
  return result;
}

/* From linear RGB to cone responses, each relative to its response to white. */
static MsdagMatrix3
to_cones (const MsdagPrimaries *given)
{
  const MsdagPrimaries *primaries = given->xy[WHITE][1] != 0 ? given : &bt709;
  const double *white = primaries->xy[WHITE];
  MsdagMatrix3 unscaled;

  for (int c = 0; c < 3; c++) {
    unscaled.m[0][c] = primaries->xy[c][0];
    unscaled.m[1][c] = primaries->xy[c][1];
    unscaled.m[2][c] = 1 - primaries->xy[c][0] - primaries->xy[c][1];
  }

  const MsdagMatrix3 to_xyz = multiply (unscaled, diagonal_of_white (invert (unscaled), white));
  return multiply (invert (diagonal_of_white (bradford, white)), multiply (bradford, to_xyz));
}

MsdagMatrix3
msdag_primaries_conversion (const MsdagPrimaries *from, const MsdagPrimaries *to)
{
  return multiply (invert (to_cones (to)), to_cones (from));
}
