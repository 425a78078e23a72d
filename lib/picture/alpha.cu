/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for alpha. */

/* Read 1 is the alpha. */
STAGE (rgba)
{
  return c < 3 ? in0 () : in1 ();
}

/* The colours times alpha, and then alpha as one more channel. A transparent pixel keeps a weight
 * too small to show beside any other, so a mean of only such pixels is their plain mean. */
STAGE (premultiply)
{
  const float alpha = in1 (), weight = alpha > 1e-18f ? alpha : 1e-18f;
  return c < SIZE_C - 1 ? in0 () * weight : weight;
}

/* The channels share one division. */
STAGE (unpremultiply)
{
  return in0 () * (1 / in0 (c = in0_SIZE_C - 1));
}

/* Where all pixels were transparent, the weight is only that small one. */
STAGE (alpha_from_weight)
{
  const float weight = in0 (c = in0_SIZE_C - 1);
  return fabsf (weight) < 1e-17f ? 0 : weight;
}

/* Negative weights can cancel the others, and then the quotient means nothing. Read 1 has the
 * unweighted result, which stands in for it and bounds it. */
STAGE (unpremultiply_lobes)
{
  const float weight = in0 (c = in0_SIZE_C - 1), plain = in1 (), value = in0 () * (1 / weight);
  const float low = plain < 0 ? plain : 0, high = plain > 1 ? plain : 1;
  return weight > 0 ? (value < low ? low : value > high ? high : value) : plain;
}
