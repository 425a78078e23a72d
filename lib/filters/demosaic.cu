/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for Bayer mosaics. */

#define BY_MASK(mask, set, clear) ((clear) ^ (((set) ^ (clear)) & (mask)))

/* The neighbours on both sides of a pixel, which may be the first or the last of its axis. */
DEVICE float
mirrored_sum (float before, float after, int is_first, int is_last)
{
  return (is_first ? after : before) + (is_last ? before : after);
}

/* The border is mirrored, since a repeated edge pixel would be of the wrong colour. That is done by
 * choosing among the values, which leaves each access at a constant offset. */
STAGE (demosaic)
{
  const int top = ORIGIN_Y + y == 0, bottom = ORIGIN_Y + y == SIZE_Y - 1;
  const int left = ORIGIN_X + x == 0, right = ORIGIN_X + x == SIZE_X - 1;
  const float west_pair =
      mirrored_sum (in0 (y = y - 1, x = x - 1), in0 (y = y + 1, x = x - 1), top, bottom);
  const float east_pair =
      mirrored_sum (in0 (y = y - 1, x = x + 1), in0 (y = y + 1, x = x + 1), top, bottom);

  const float centre = in0 ();
  const float across = 0.5f * mirrored_sum (in0 (x = x - 1), in0 (x = x + 1), left, right);
  const float down = 0.5f * mirrored_sum (in0 (y = y - 1), in0 (y = y + 1), top, bottom);
  const float corners = 0.25f * mirrored_sum (west_pair, east_pair, left, right);

  /* 1 if this row, or this column, has red samples; for the blue channel, blue ones. They are
   * floats since gcc does not vectorise the choices below on narrow integers. */
  const float row_has = (y + RED_Y + (c != 2)) & 1, column_has = (x + RED_X + (c != 2)) & 1;
  const float green = row_has == column_has ? 0.5f * (across + down) : centre;
  const float in_row = column_has > 0.5f ? centre : across;
  const float between_rows = column_has > 0.5f ? down : corners;

  return c == 1 ? green : row_has > 0.5f ? in_row : between_rows;
}

/* Four times that, for integers. The choices are masks, which keep a vector's elements narrow. */
STAGE (demosaic_sums)
{
  const int above = max_int (y - 1, 1 - y), below = min_int (y + 1, 2 * SIZE_Y - 3 - y);
  const int west = batch_->inner || x > 0 ? x - 1 : x + 1;
  const int east = batch_->inner || x < SIZE_X - 1 ? x + 1 : x - 1;

  const TYPE centre = 4 * in0 (c = 0), across = in0 (x = west, c = 0) + in0 (x = east, c = 0);
  const TYPE down = in0 (y = above, c = 0) + in0 (y = below, c = 0);
  const TYPE corners = in0 (y = above, x = west, c = 0) + in0 (y = below, x = west, c = 0) +
      in0 (y = above, x = east, c = 0) + in0 (y = below, x = east, c = 0);

  const TYPE red_row = ((y + RED_Y) & 1) - 1, red_column = (((TYPE) x + RED_X) & 1) - 1;
  const TYPE row_has = c == 2 ? ~red_row : red_row, column_has = c == 2 ? ~red_column : red_column;
  const TYPE in_row = BY_MASK (column_has, centre, (TYPE) (2 * across));
  const TYPE between_rows = BY_MASK (column_has, (TYPE) (2 * down), corners);

  return c == 1 ? BY_MASK (red_row ^ red_column, centre, (TYPE) (across + down))
                : BY_MASK (row_has, in_row, between_rows);
}
