/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that makes colour channels. */

STAGE (rgba)
{
  return c < 3 ? in0 () : in1 ();
}

/* The border is mirrored, since a repeated edge pixel would be of the wrong colour. Columns are
 * mirrored by value, which leaves the loads of a row consecutive. */
STAGE (demosaic)
{
  const int above = y > 0 ? y - 1 : y + 1, below = y < SIZE_Y - 1 ? y + 1 : y - 1;
  const float west = in0 (x = x - 1, c = 0), east = in0 (x = x + 1, c = 0);
  const float west_pair = in0 (y = above, x = x - 1, c = 0) + in0 (y = below, x = x - 1, c = 0);
  const float east_pair = in0 (y = above, x = x + 1, c = 0) + in0 (y = below, x = x + 1, c = 0);
  const int first = x == 0, last = x == SIZE_X - 1;

  const float centre = in0 (c = 0);
  const float across = 0.5f * ((first ? east : west) + (last ? west : east));
  const float down = 0.5f * (in0 (y = above, c = 0) + in0 (y = below, c = 0));
  const float corners = 0.25f * ((first ? east_pair : west_pair) + (last ? west_pair : east_pair));

  /* Whether this row and this column have red samples; for the blue channel, blue ones. */
  const int row_has = ((y ^ RED_Y) & 1) == (c == 2), column_has = ((x ^ RED_X) & 1) == (c == 2);
  const float green = row_has == column_has ? 0.5f * (across + down) : centre;
  const float in_row = column_has ? centre : across, between_rows = column_has ? down : corners;

  return c == 1 ? green : row_has ? in_row : between_rows;
}
