/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Work along the n axis of frames and spectra. */

/* Cuts or pads a frame to the transform's length, and makes it complex if that is. */
STAGE (fft_input)
{
  if (n >= in0_SIZE_N || z >= in0_SIZE_Z)
    return 0.0f;
  return in0 ();
}

/* One-sided, every bin but 0 and the Nyquist frequency also stands for its mirror image. */
STAGE (density)
{
  const float re = in0 (z = 0), im = in0 (z = 1);
  return fmaf (re, re, im * im) * (ONE_SIDED && n > 0 && 2 * n != LENGTH ? 2 * SCALE : SCALE);
}

/* For each band, in1 has its first bin, its number of bins, and where its weights start in in2. */
STAGE (mel)
{
  const int first = in1 (c = 0), count = in1 (c = 1), weights = in1 (c = 2);
  float sum = 0;
  for (int k = 0; k < count; k++)
    sum = fmaf (in2 (n = weights + k), in0 (n = first + k), sum);
  return sum;
}
