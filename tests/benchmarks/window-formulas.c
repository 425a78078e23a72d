/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One element of each job that filters or scales a window of pixels, worked out in double precision
 * from its input. Unlike the other formulas, these cover the border. */
#include "jobs.h"

#include "measure.h"

#include <math.h>

/* Half a level for rounding, and a little for single precision. */
#define ROUNDING 0.55

/* The level, from 0 to 255, of channel `c` of an output pixel, or NaN if single precision cannot
 * be held to one. */
typedef double (*Level) (const Output *output, int x, int y, int c);

/* A quarter of the places lie near one end or the other. */
static int
pick_place (GRand *random, int size)
{
  const int near = MIN (size, 4);
  return g_rand_int_range (random, 0, 4) ? g_rand_int_range (random, 0, size)
                                         : (size + g_rand_int_range (random, -near, near)) % size;
}

static double
off_by (const Output *output, GRand *random, Level level)
{
  const GstVideoInfo *info = stream_get_output_info (output->stream);
  const int channels = GST_VIDEO_INFO_COMP_PSTRIDE (info, 0);
  const int x = pick_place (random, info->width), y = pick_place (random, info->height);
  const int c = g_rand_int_range (random, 0, channels);
  const double right = level (output, x, y, c);
  const int got = output->planes[0][(gsize) y * output->strides[0] + channels * x + c];
  return isnan (right) ? 0 : fabs (got - CLAMP (right, 0, 255)) / ROUNDING;
}

/* A byte of the input's first plane. Places beyond the frame repeat its edge. */
static double
input (const Output *output, int x, int y, int c)
{
  const GstVideoInfo *info = stream_get_input_info (output->stream);
  const guint8 *row = stream_get_input (output->stream, output->sample->number) +
      (gsize) CLAMP (y, 0, info->height - 1) * info->stride[0];
  return row[CLAMP (x, 0, info->width - 1) * GST_VIDEO_INFO_COMP_PSTRIDE (info, 0) + c];
}

static double
gaussian (const Output *output, int x, int y, int c, int sigma)
{
  double sum = 0, total = 0;
  for (int dy = -3 * sigma; dy <= 3 * sigma; dy++)
    for (int dx = -3 * sigma; dx <= 3 * sigma; dx++) {
      double weight = exp (-(dx * dx + dy * dy) / (2.0 * sigma * sigma));
      sum += weight * input (output, x + dx, y + dy, c);
      total += weight;
    }
  return sum / total;
}

/* The level that has `fraction` of a square window's below it. */
static double
quantile (const Output *output, int x, int y, int radius, double fraction)
{
  const int side = 2 * radius + 1, count = side * side;
  g_autofree double *levels = g_new (double, count);
  for (int i = 0; i < count; i++)
    levels[i] = input (output, x + i % side - radius, y + i / side - radius, 0);
  return measure_quantile (levels, count, fraction);
}

static double
blur2 (const Output *output, int x, int y, int c)
{
  return gaussian (output, x, y, c, 2);
}

static double
blur8 (const Output *output, int x, int y, int c)
{
  return gaussian (output, x, y, c, 8);
}

static double
median1 (const Output *output, int x, int y, int c)
{
  return quantile (output, x, y, 1, 0.5);
}

static double
median2 (const Output *output, int x, int y, int c)
{
  return quantile (output, x, y, 2, 0.5);
}

static double
dilate7 (const Output *output, int x, int y, int c)
{
  return quantile (output, x, y, 7, 0.999);
}

static double
box15 (const Output *output, int x, int y, int c)
{
  double sum = 0;
  for (int i = 0; i < 31 * 31; i++)
    sum += input (output, x + i % 31 - 15, y + i / 31 - 15, 0);
  return sum / (31 * 31);
}

static double
convolve7 (const Output *output, int x, int y, int c)
{
  static const int weights[7][7] = { CONVOLVE7_ROWS (CONVOLVE7_AS_C) };
  double sum = 0;
  for (int row = 0; row < 7; row++)
    for (int column = 0; column < 7; column++)
      sum += weights[row][column] * input (output, x + column - 3, y + row - 3, 0);
  return sum / CONVOLVE7_DIVISOR;
}

static double
harris (const Output *output, int x, int y, int c)
{
  const GstVideoInfo *info = stream_get_input_info (output->stream);
  double xx = 0, yy = 0, xy = 0;
  for (int i = 0; i < 9; i++) {
    /* The gradients have a border of their own. */
    const int u = CLAMP (x + i % 3 - 1, 0, info->width - 1);
    const int v = CLAMP (y + i / 3 - 1, 0, info->height - 1);
    double across = 0, down = 0;
    for (int k = -1; k <= 1; k++) {
      const double weight = (k ? 1 : 2) / 255.0;
      across += weight * (input (output, u + 1, v + k, 0) - input (output, u - 1, v + k, 0));
      down += weight * (input (output, u + k, v + 1, 0) - input (output, u + k, v - 1, 0));
    }
    xx += across * across / 9;
    yy += down * down / 9;
    xy += across * down / 9;
  }
  return 255 * (xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy));
}

static double
bilateral (const Output *output, int x, int y, int c)
{
  double sum = 0, total = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++) {
      double level = input (output, x + dx, y + dy, 0);
      double step = (level - input (output, x, y, 0)) / 255;
      double weight = exp (-50 * step * step - (dx * dx + dy * dy) / 8.0);
      sum += weight * level;
      total += weight;
    }
  return sum / total;
}

static int
mirror (int place, int size)
{
  return place < 0 ? -place : place >= size ? 2 * size - 2 - place : place;
}

/* The pixel's own level if it has this colour, and otherwise the mean of its neighbours that do. In
 * RGGB, a pixel's colour is the number of its coordinates that are odd. */
static double
demosaic (const Output *output, int x, int y, int c)
{
  const GstVideoInfo *info = stream_get_input_info (output->stream);
  const int radius = x % 2 + y % 2 == c ? 0 : 1;
  double sum = 0, count = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      const int u = mirror (x + dx, info->width), v = mirror (y + dy, info->height);
      sum += u % 2 + v % 2 == c ? input (output, u, v, 0) : 0;
      count += u % 2 + v % 2 == c;
    }
  return c == 3 ? 255 : sum / count;
}

/* The weight of an input pixel whose centre is `distance` from an output pixel's, which is `scale`
 * input pixels wide. */
typedef double (*Weight) (double distance, double scale);

static double
cubic_weight (double distance, double scale)
{
  const double a = -0.75, t = distance;
  return t <= 1 ? ((a + 2) * t - a - 3) * t * t + 1 : t < 2 ? a * (((t - 5) * t + 8) * t - 4) : 0;
}

static double
area_weight (double distance, double scale)
{
  return CLAMP (scale / 2 + 0.5 - distance, 0, 1) / scale;
}

/* Of RGBA, whose colours are weighted by alpha. */
static double
scaled (const Output *output, int x, int y, int c, Weight weight)
{
  const GstVideoInfo *in = stream_get_input_info (output->stream);
  const GstVideoInfo *out = stream_get_output_info (output->stream);
  const double wide = (double) in->width / out->width, high = (double) in->height / out->height;
  const double u = (x + 0.5) * wide - 0.5, v = (y + 0.5) * high - 0.5;
  double alpha = 0, colour = 0;
  for (int row = floor (v - high) - 2; row <= v + high + 2; row++)
    for (int column = floor (u - wide) - 2; column <= u + wide + 2; column++) {
      const double part = weight (fabs (column - u), wide) * weight (fabs (row - v), high) *
          input (output, column, row, 3);
      alpha += part;
      colour += part * input (output, column, row, c);
    }
  return c == 3 ? alpha : alpha > 8 ? colour / alpha : NAN;
}

static double
cubic (const Output *output, int x, int y, int c)
{
  return scaled (output, x, y, c, cubic_weight);
}

static double
area (const Output *output, int x, int y, int c)
{
  return scaled (output, x, y, c, area_weight);
}

#define FORMULA(level)                                                                             \
  double formula_##level (const Output *output, GRand *random)                                     \
  {                                                                                                \
    return off_by (output, random, level);                                                         \
  }

FORMULA (blur2)
FORMULA (blur8)
FORMULA (convolve7)
FORMULA (median1)
FORMULA (median2)
FORMULA (harris)
FORMULA (bilateral)
FORMULA (demosaic)
FORMULA (cubic)
FORMULA (area)
FORMULA (dilate7)
FORMULA (box15)
