/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames, spectra, and the way back from them. */

/* Item i of a stream of `count` that is mirrored about its first and its last, as often as it
 * takes. */
DEVICE i64
frames_reflect (i64 i, i64 count)
{
  i = i < 0 ? -i : i;
  if (i < count)
    return i;

  const i64 period = count > 1 ? 2 * (count - 1) : 1;
  i %= period;
  return i < count ? i : period - i;
}

/* Centred frames. PLACE is the axis that they lie along. */
STAGE (zero_padded)
{
  const i64 item = t * HOP + (PLACE - LEAD);
  return item < in0_end ? in0 (t = item) : 0;
}

STAGE (reflected)
{
  return in0 (t = frames_reflect (t * HOP + (PLACE - LEAD), in0_end));
}

/* Frame k starts at sample k HOP - LEAD. Frames before the first and after the last add nothing. No
 * load is conditional, so a GPU has all of them on their way at once. */
STAGE (overlap_add)
{
  const i64 newest = (i64) ((u64) (t + LEAD) / HOP), late = newest + 1 - in0_end;
  const int offset = (int) (t + LEAD - newest * HOP);
  const int first = late < DEPTH ? (late > 0 ? (int) late : 0) : DEPTH;
  const int last = newest < DEPTH ? (int) newest : DEPTH;
  float sum = 0, energy = 0;

  UNROLLING
  for (int age = 0; age < DEPTH; age++) {
    const int place = min_int (offset + age * HOP, in0_SIZE_N - 1);
    const int counts = (offset + age * HOP < in0_SIZE_N) & (age >= first) & (age <= last);
    const float value = in0 (t = newest - age, n = place), weight = WEIGHT;

    sum = counts ? fmaf (weight, value, sum) : sum;
    energy = counts ? fmaf (weight, weight, energy) : energy;
  }
  return RESULT;
}

/* Item floor ((t + LEAD) P / Q), with no overflow however long the stream lasts; or the last one.
 */
STAGE (hold)
{
  const u64 at = (u64) (t + LEAD);
  const i64 item = (i64) (at / Q * P + at % Q * P / Q);
  return in0_end > 0 ? in0 (t = item < in0_end ? item : in0_end - 1) : 0;
}

/* Output t of a centred filter has tap k on sample t SIZE_N + AHEAD - k. Branch n sums the terms
 * whose sample is n past a multiple of SIZE_N, since each channel turns those by the same angle.
 * Neighbouring branches load neighbouring samples and taps. */
STAGE (branches)
{
  if (z >= in0_SIZE_Z)
    return 0.0f;

  const int first = (int) ((u32) (AHEAD + SIZE_N - n) % SIZE_N);
  const i64 newest = t * SIZE_N + AHEAD, late = newest + 1 - in0_end;
  const int missing = late > 0 ? (int) late : 0;
  float sum = 0;

  UNROLLING
  for (int age = 0; age < DEPTH; age++) {
    const int k = first + age * SIZE_N, tap = age < DEPTH - 1 ? k : min_int (k, TAPS - 1);
    const float sample = in0 (t = newest - k);

    sum = fmaf (in1 (c = tap, n = tap), k >= missing && k == tap ? sample : 0.0f, sum);
  }
  return sum;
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
