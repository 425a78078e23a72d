/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Second-order sections whose settings are params.
 *
 * A setting is five numbers. A ramp leads from the old setting to the new one in a straight line,
 * and an item's age counts from the ramp's start. */

enum {
  GLIDE_NUMBERS = 5,
  GLIDE_TO = 0,
  GLIDE_FROM = 5,     /* the setting at age -1 */
  GLIDE_EARLIER = 10, /* and at age -2 */
  GLIDE_PACE = 15,    /* the share of the ramp that one item takes; 0 before the stream starts */
  GLIDE_START = 16,
};

DEVICE double
glide_number (const double *ramp, int j, double age)
{
  const double to = ramp[GLIDE_TO + j], left = 1 - (age + 1) * ramp[GLIDE_PACE];
  return age < -1 ? ramp[GLIDE_EARLIER + j]
                  : fma (ramp[GLIDE_FROM + j] - to, left > 0 ? left : 0, to);
}

/* The section for one item, as `varying_step` in scan.cu takes it. */
typedef struct {
  double v[11];
} GlideSection;

/* A state-variable filter with trapezoidal integrators. The setting is the fourth root of the
 * warped cutoff, so that the ramp is nearly even in octaves, then the damping, and the shares of
 * the high, band and low pass. No change of setting can make its state grow, or move the state
 * that an offset leads to. */
DEVICE GlideSection
glide_tuned (const double *ramp, double age)
{
  const double root = glide_number (ramp, 0, age), g = root * root * (root * root);
  const double k = glide_number (ramp, 1, age), high = glide_number (ramp, 2, age);
  const double band = glide_number (ramp, 3, age) - high, low = glide_number (ramp, 4, age) - high;
  const double d = 1 / (1 + g * (g + k)), turn = 2 * g * d, mix = (k * band + g * low) * d;
  const GlideSection section = { { 2 * d - 1, -turn, turn, 1 - g * turn, turn, g * turn, 0, 1, mix,
      low - mix * g, high + mix * g } };
  return section;
}

/* The difference equation, with the setting b0, b1, b2, a1, a2. The state holds products that later
 * results need, so each coefficient is taken for the result that it will end up in. Otherwise the
 * sums of b and of a would disagree on the ramp, and an offset would come through as a thump. */
DEVICE GlideSection
glide_written (const double *ramp, double age)
{
  const double b0 = glide_number (ramp, 0, age - 2);
  const double b1 = glide_number (ramp, 1, age - 1), a1 = glide_number (ramp, 3, age - 1);
  const double b2 = glide_number (ramp, 2, age), a2 = glide_number (ramp, 4, age);
  const double first = b1 - a1 * b0, second = b2 - a2 * b0, sum = 1 + a1 + a2;
  const double level = fabs (sum) > 1e-15 ? (b0 + b1 + b2) / sum : 0;
  const GlideSection section = { { -a1 - 1, 1, -sum, 1, first, first + second, level - b0,
      b2 - a2 * level + (level - b0), 1, 0, b0 } };
  return section;
}

#define GLIDE_TUNED(age) glide_tuned (settings, age).v
#define GLIDE_WRITTEN(age) glide_written (settings, age).v

/* The setting for in0 Hz, the quality in1 and the gain in2 in dB. in3 is an MsdagPrototype. What is
 * out of range is brought into it, but a NaN stays. */
STAGE (tuned_setting)
{
  const double share = in0 () / RATE, q = in1 (), gain = in2 ();
  const double cutoff = share <= 0 ? 1e-5 : share >= 0.5 ? 0.4999 : share;
  const double decibels = gain < -MAX_GAIN ? -MAX_GAIN : gain > MAX_GAIN ? MAX_GAIN : gain;
  const double number = in3 (c = 0, n = c) * exp (in3 (c = 1, n = c) * decibels * NEPERS);

  if (c == 0)
    return sqrt (sqrt (number * tan (M_PI * cutoff)));
  return c == 1 ? number / (q < MIN_Q ? MIN_Q : q > MAX_Q ? MAX_Q : q) : number;
}

/* The setting for a row of SciPy's table, or NaN if that is unstable. */
STAGE (written_setting)
{
  const double a1 = in4 () / in3 (), a2 = in5 () / in3 ();

  if (!(fabs (a2) <= 1 && fabs (a1) <= 1 + a2 + 1e-15))
    return NAN;
  return c == 3 ? a1 : c == 4 ? a2 : (c == 0 ? in0 () : c == 1 ? in1 () : in2 ()) / in3 ();
}

/* This batch's ramp, which in1 keeps. A new setting in0 starts a ramp from wherever the last one
 * has got to. One that is not finite is passed over. */
STAGE (ramp)
{
  EACH_GROUP (g, 1) {
    EACH_THREAD (i, 1) {
      double old[SIZE_X], wanted[GLIDE_NUMBERS];
      int usable = 1, differs = 0;

      for (int j = 0; j < SIZE_X; j++)
        old[j] = in1 (x = j);
      for (int j = 0; j < GLIDE_NUMBERS; j++) {
        wanted[j] = in0 (c = j);
        usable &= fabs (wanted[j]) < 1e60;
        differs |= wanted[j] != old[GLIDE_TO + j];
      }
      if (usable && differs) {
        const int begun = old[GLIDE_PACE] != 0;
        const double age = (double) FIRST - old[GLIDE_START];
        for (int j = 0; j < GLIDE_NUMBERS; j++) {
          in1 (x = GLIDE_TO + j) = wanted[j];
          in1 (x = GLIDE_FROM + j) = begun ? glide_number (old, j, age - 1) : wanted[j];
          in1 (x = GLIDE_EARLIER + j) = begun ? glide_number (old, j, age - 2) : wanted[j];
        }
        in1 (x = GLIDE_START) = (double) FIRST;
      }
      in1 (x = GLIDE_PACE) = PACE;
      for (int j = 0; j < SIZE_X; j++)
        out (t = FIRST, x = j) = in1 (x = j);
      COUNT_NOT_FINITE (usable ? 0 : (int) COUNT);
    }
  }
}

STAGE (ramp_age)
{
  return (double) t - in0 (x = GLIDE_START);
}
