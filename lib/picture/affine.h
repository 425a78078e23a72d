/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Affine maps of the plane, and rectangles. */
#pragma once

#include "ir/description.h"

void msdag_affine_apply (const MsdagAffine *map, double *x, double *y);
MsdagAffine msdag_affine_invert (const MsdagAffine *map);
/* `inner` and then `outer`. */
MsdagAffine msdag_affine_compose (const MsdagAffine *outer, MsdagAffine inner);
/* The smallest rectangle that holds the mapped one. */
MsdagRectangle msdag_affine_bound (const MsdagAffine *map, MsdagRectangle rectangle);
/* It is empty if right <= left or bottom <= top. */
MsdagRectangle msdag_rectangle_intersect (MsdagRectangle a, MsdagRectangle b);
