/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Affine maps of the plane, and rectangles. */
#include "picture/affine.h"

#include <math.h>

void
msdag_affine_apply (const MsdagAffine *map, double *x, double *y)
{
  const double given_x = *x;

  *x = map->xx * given_x + map->xy * *y + map->x0;
  *y = map->yx * given_x + map->yy * *y + map->y0;
}

MsdagAffine
msdag_affine_invert (const MsdagAffine *map)
{
  const double area = map->xx * map->yy - map->xy * map->yx;
  MsdagAffine inverse = { map->yy / area, -map->xy / area, 0, -map->yx / area, map->xx / area, 0 };
  double x = -map->x0, y = -map->y0;

  msdag_affine_apply (&inverse, &x, &y);
  inverse.x0 = x;
  inverse.y0 = y;
  return inverse;
}

MsdagAffine
msdag_affine_compose (const MsdagAffine *outer, MsdagAffine inner)
{
  msdag_affine_apply (outer, &inner.x0, &inner.y0);
  return (MsdagAffine){
    outer->xx * inner.xx + outer->xy * inner.yx,
    outer->xx * inner.xy + outer->xy * inner.yy,
    inner.x0,
    outer->yx * inner.xx + outer->yy * inner.yx,
    outer->yx * inner.xy + outer->yy * inner.yy,
    inner.y0,
  };
}

MsdagRectangle
msdag_affine_bound (const MsdagAffine *map, MsdagRectangle rectangle)
{
  MsdagRectangle bound = { INFINITY, INFINITY, -INFINITY, -INFINITY };

  for (int corner = 0; corner < 4; corner++) {
    double x = corner % 2 ? rectangle.right : rectangle.left;
    double y = corner / 2 ? rectangle.bottom : rectangle.top;

    msdag_affine_apply (map, &x, &y);
    bound = (MsdagRectangle){ fmin (bound.left, x), fmin (bound.top, y), fmax (bound.right, x),
      fmax (bound.bottom, y) };
  }
  return bound;
}

MsdagRectangle
msdag_rectangle_intersect (MsdagRectangle a, MsdagRectangle b)
{
  return (MsdagRectangle){ fmax (a.left, b.left), fmax (a.top, b.top), fmin (a.right, b.right),
    fmin (a.bottom, b.bottom) };
}
