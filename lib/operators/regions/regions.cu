/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that reads regions. */

/* As MsdagRegionChannel. */
enum {
  REGION_LEFT,
  REGION_TOP,
  REGION_RIGHT,
  REGION_BOTTOM,
  REGION_SCORE,
  REGION_CLASS,
  REGION_LABEL,
  REGION_COUNT
};

/* As MsdagRoute. */
typedef struct {
  double left, top, right, bottom;
  double xx, xy, x0, yx, yy, y0;
} RegionRoute;

/* Each class's colour, as a 1 and then two bits each of red, green and blue. */
DEVICE u8
region_ink (u32 kind)
{
  const u64 inks = 0x4e787c4b734f704cull;

  return (u8) (inks >> kind % 8 * 8);
}

/* Read 0 is the host's list, which lasts only as long as its batch. */
STAGE (given_regions)
{
  EACH_GROUP (g, COUNT) {
    const i64 t = FIRST + g;
    const int found = in0 (n = 0), count = min_int (found, MOST);

    EACH_THREAD (n, 1 + count * FIELDS) {
      out () = n == 0 ? count : in0 ();
      if (n == 0 && found > MOST)
        COUNT_OVERFLOW ();
    }
  }
}

/* Read 0 is a list: see ir/regions.h. */
STAGE (unpack_regions)
{
  const int count = in0 (n = 0);

  return c == REGION_COUNT ? count
      : n < count          ? bits_float (in0 (n = 1 + n * REGION_COUNT + c))
                           : 0;
}

STAGE (count_regions)
{
  return in0 (c = REGION_COUNT, n = 0);
}

/* The upright box around the mapped one. Read 1 is the share of its size by which each side moves
 * out first. A box takes the route of the topmost part that has its centre, or else of the one that
 * has most of it. With no route, it becomes empty. */
STAGE (land)
{
  if (c > REGION_BOTTOM)
    return in0 ();

  const RegionRoute routes[N_ROUTES] = { ROUTES };
  const double left = in0 (c = REGION_LEFT), right = in0 (c = REGION_RIGHT);
  const double top = in0 (c = REGION_TOP), bottom = in0 (c = REGION_BOTTOM);
  const double centre_x = (left + right) / 2, centre_y = (top + bottom) / 2;
  double across = 0, down = 0, shift = 0, best = 0;

  UNROLL
  for (int k = 0; k < N_ROUTES; k++) {
    const RegionRoute route = routes[k];
    const double shared = centre_x >= route.left && centre_x < route.right &&
            centre_y >= route.top && centre_y < route.bottom
        ? (double) INFINITY
        : fmax (fmin (right, route.right) - fmax (left, route.left), 0.0) *
            fmax (fmin (bottom, route.bottom) - fmax (top, route.top), 0.0);

    if (shared > 0 && shared >= best) {
      best = shared;
      across = c % 2 ? route.yx : route.xx;
      down = c % 2 ? route.yy : route.xy;
      shift = c % 2 ? route.y0 : route.x0;
    }
  }

  const double middle = across * centre_x + down * centre_y + shift;
  const double reach =
      (fabs (across) * (right - left) + fabs (down) * (bottom - top)) * fmax (0.5 + in1 (), 0.0);

  return best == 0 ? 0
                   : fmin (fmax (c < 2 ? middle - reach : middle + reach, c % 2 ? TOP : LEFT),
                         c % 2 ? BOTTOM : RIGHT);
}

/* A group clears a BAND of rows, and paints the regions that cross it, with the best on top. So a
 * pixel costs the same however many regions lie elsewhere. */
STAGE (paint)
{
  SHARED int corners[in0_SIZE_N][4];
  SHARED u8 inks[in0_SIZE_N];

  EACH_GROUP (g, COUNT * BANDS) {
    const i64 t = FIRST + g / BANDS;
    const int first = g % BANDS * BAND, end = min_int (first + BAND, SIZE_Y);
    const int count = (int) in0 (c = REGION_COUNT, n = 0);

    EACH_THREAD (i, 4 * count) {
      const float edge = in0 (c = i % 4, n = i / 4);
      const float whole = i % 4 < 2 ? floorf (edge + SLIVER) : ceilf (edge - SLIVER);

      corners[i / 4][i % 4] = edge == in0 (c = (i + 2) % 4, n = i / 4) ? 0 : (int) whole;
    }
    EACH_THREAD (n, count)
      inks[n] = IN_COLOUR ? region_ink ((u32) in0 (c = REGION_CLASS)) : 1;
    for (int y = first; y < end; y++)
      EACH_THREAD (x, SIZE_X)
        out () = 0;
    BARRIER ();
    for (int k = count - 1; k >= 0; k--) {
      const int left = corners[k][REGION_LEFT], width = corners[k][REGION_RIGHT] - left;
      const int top = corners[k][REGION_TOP], bottom = corners[k][REGION_BOTTOM];
      const u8 ink = inks[k];

      if (top >= end || bottom <= first)
        continue;
      for (int y = max_int (top, first); y < min_int (bottom, end); y++) {
        if (y < top + THICKNESS || y >= bottom - THICKNESS || width <= 2 * THICKNESS) {
          EACH_THREAD (i, width)
            out (x = left + i) = ink;
        } else {
          EACH_THREAD (i, 2 * THICKNESS)
            out (x = left + (i < THICKNESS ? i : i + width - 2 * THICKNESS)) = ink;
        }
      }
      BARRIER ();
    }
    BARRIER ();
  }
}

/* Read 1 has the inks. On a picture that is not in colour they are white, and they are opaque. */
STAGE (draw)
{
  const int ink = in1 (), level = SIZE_C < 3 || c > 2 ? 3 : ink >> (4 - 2 * min_int (c, 2)) & 3;
  const float under = in0 ();

  return ink != 0 ? level * (1.0f / 3) * (c > 2 ? 1 : WHITE) : under;
}

/* A crop repeats its own edge, as a picture that is resized does. Where there is no region, the
 * place lies outside the frame. */
STAGE (crop_place)
{
  const float first = in0 (c = REGION_LEFT + ALONG_Y), end = in0 (c = REGION_RIGHT + ALONG_Y);
  const float step = (end - first) / (ALONG_Y ? SIZE_Y : SIZE_X);
  const float place = first + ((ALONG_Y ? y : x) + 0.5f) * step - 0.5f;

  return n < in0 (c = REGION_COUNT) && end > first
      ? fminf (fmaxf (fminf (place, end - 1), first), LAST)
      : -2.0f;
}

/* Read 1 has the scores. Of equal ones the first counts. */
STAGE (classify)
{
  if (c < REGION_SCORE || c == REGION_COUNT)
    return in0 ();
  if (c == REGION_LABEL || n >= in0 (c = REGION_COUNT))
    return 0;

  float best = -INFINITY;
  int kind = 0;

  for (int k = 0; k < in1_SIZE_C; k++) {
    const float score = in1 (c = k);

    kind = score > best ? k : kind;
    best = fmaxf (best, score);
  }
  return c == REGION_SCORE ? best : kind;
}
