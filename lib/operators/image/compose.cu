/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that lays one picture over another, as Porter and Duff's "over". */

/* Read 1 where read 0 is not 0. */
STAGE (within)
{
  const float alpha = in1 ();
  return in0 () > 0 ? alpha : 0;
}

/* Read 0 is the upper picture's alpha, and read 1 the lower one's. */
STAGE (overlay_alpha)
{
  const float above = to_unit (in0 ()), below = in1 ();
  return above < 1 ? fmaf (above, 1 - below, below) : 1;
}

/* The upper picture's share of the colour, from the same reads. */
STAGE (cover)
{
  const float above = to_unit (in0 ()), below = to_unit (in1 ());
  return above > 0 && above < 1 ? above / fmaf (above, 1 - below, below) : above;
}

/* Read 1 is that share, and read 2 the upper picture. What does not show has no effect. */
STAGE (overlay)
{
  const float below = in0 (), cover = in1 (), above = in2 ();
  return cover > 0 ? (cover < 1 ? fmaf (cover, above - below, below) : above) : below;
}
