/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for interlaced pictures. */

/* Keeps the frame's first field. A missing pixel is the mean of those above and below it, but may
 * differ from the second field's only by as much as the picture has changed since the last frame.
 * So a still picture keeps all its rows. Read 1 has the frame's MsdagFrameFields. */
STAGE (deinterlace)
{
  const int fields = in1 (), kept_parity = !(fields & TOP_FIRST) ^ SWAPPED;
  const int above = y > 0 ? y - 1 : y + 1, below = y < SIZE_Y - 1 ? y + 1 : y - 1;
  const i64 last = t > 0 ? t - 1 : 0;
  const float next = in0 (), up = in0 (y = above), down = in0 (y = below);
  const float previous = in0 (t = last);

  const float missing_change = fabsf (next - previous);
  const float kept_change =
      fabsf (up - in0 (t = last, y = above)) + fabsf (down - in0 (t = last, y = below));
  const float motion = 0.5f * (missing_change > kept_change ? missing_change : kept_change);
  const float in_space = 0.5f * (up + down), in_time = 0.5f * (next + previous);
  const float low = in_time - motion, high = in_time + motion;
  const float guess = t == 0 ? in_space : in_space < low ? low : in_space > high ? high : in_space;
  return (fields & INTERLACED) && (y & 1) != kept_parity ? guess : next;
}
