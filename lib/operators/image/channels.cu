/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that makes colour channels. */

STAGE (rgba)
{
  return c < 3 ? in0 () : in1 ();
}

/* The border is mirrored, since a repeated edge pixel would be of the wrong colour. Columns are
 * mirrored by weight, which leaves the loads of a row consecutive. */
STAGE (demosaic)
{
  const int above = max_int (y - 1, 1 - y), below = min_int (y + 1, 2 * SIZE_Y - 3 - y);
  const float west = in0 (x = x - 1, c = 0), east = in0 (x = x + 1, c = 0);
  const float west_pair = in0 (y = above, x = x - 1, c = 0) + in0 (y = below, x = x - 1, c = 0);
  const float east_pair = in0 (y = above, x = x + 1, c = 0) + in0 (y = below, x = x + 1, c = 0);
  const float from_west = 0.5f * ((x > 0) + (x == SIZE_X - 1)), from_east = 1 - from_west;

  const float centre = in0 (c = 0);
  const float across = fmaf (from_west, west, from_east * east);
  const float down = 0.5f * (in0 (y = above, c = 0) + in0 (y = below, c = 0));
  const float corners = 0.5f * fmaf (from_west, west_pair, from_east * east_pair);

  /* 1 if this row, or this column, has red samples; for the blue channel, blue ones. They are
   * floats since gcc does not vectorise the choices below on narrow integers. */
  const float row_has = (y + RED_Y + (c != 2)) & 1, column_has = (x + RED_X + (c != 2)) & 1;
  const float green = row_has == column_has ? 0.5f * (across + down) : centre;
  const float in_row = column_has > 0.5f ? centre : across;
  const float between_rows = column_has > 0.5f ? down : corners;

  return c == 1 ? green : row_has > 0.5f ? in_row : between_rows;
}
