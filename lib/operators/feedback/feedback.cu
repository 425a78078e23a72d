/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two ends of a cycle. REAL is the type of its state, and read 1 may lack an imaginary part. */

#define FEEDBACK_LARGEST 3.402823466e38f

/* Read 1 is the start, which is made finite, for the state may come to hold it. */
STAGE (previous)
{
  const REAL before = in0 (t = t - 1), start = z < in1_SIZE_Z ? in1 () : 0;

  if (t != 0)
    return before;
  if (fabs (start) <= FEEDBACK_LARGEST)
    return start;
  return start > 0 ? FEEDBACK_LARGEST : start < 0 ? -FEEDBACK_LARGEST : 0;
}

/* Read 0 is the state so far. A float64 value counts as finite only if a float32 can hold it. */
STAGE (remember)
{
  const REAL before = in0 (), re = in1 (z = 0), im = in1_SIZE_Z > 1 ? in1 (z = 1) : 0;
  const int taken = (fabs (re) <= FEEDBACK_LARGEST) & (fabs (im) <= FEEDBACK_LARGEST);

  COUNT_NOT_FINITE ((z == 0) & !taken);
  return !taken ? before : z == 0 ? re : im;
}
