/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for interlaced pictures. */

/* Keeps the frame's first field. A missing pixel is the mean of those above and below it, but may
 * differ from the second field's only by as much as the picture has changed since the last frame.
 * So a still picture keeps all its rows. Read 1 has the frame's MsdagFrameFields, and LAST_ROWS
 * reads the same three rows of the last frame. A frame that is repeated says nothing of motion. */
STAGE (deinterlace)
{
  const int fields = in1 (), kept_parity = !(fields & TOP_FIRST) ^ SWAPPED;
  const int row = y + ORIGIN_Y, is_top = row == 0, is_bottom = row == SIZE_Y - 1;
  const float now[] = { in0 (y = y - 1), in0 (), in0 (y = y + 1) }, last[] = LAST_ROWS;
  const float next = now[1], up = is_top ? now[2] : now[0], down = is_bottom ? now[0] : now[2];
  const float previous = last[1], last_up = is_top ? last[2] : last[0];
  const float last_down = is_bottom ? last[0] : last[2];

  const float missing_change = fabsf (next - previous);
  const float kept_change = fabsf (up - last_up) + fabsf (down - last_down);
  const float motion = 0.5f * (missing_change > kept_change ? missing_change : kept_change);
  const float in_space = 0.5f * (up + down), in_time = 0.5f * (next + previous);
  const float low = in_time - motion, high = in_time + motion;
  const float below_high = in_space > high ? high : in_space;
  const float held = in_space < low ? low : below_high;
  const float guess = (t == 0) | ((fields & REPEATED) != 0) ? in_space : held;
  return ((fields & INTERLACED) != 0) & ((row & 1) != kept_parity) ? guess : next;
}
