/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One pixel of each video job, worked out in double precision from its input. */
#include "jobs.h"

#include <math.h>

/* Half a level for rounding, and a little for single precision. */
#define ROUNDING 0.51
/* Pixels are picked this far from the border, so that no formula needs a rule for it. */
#define MARGIN 8

typedef struct {
  int x, y;
} Point;

static Point
pick (const Output *output, GRand *random)
{
  const GstVideoInfo *info = stream_get_output_info (output->stream);
  int x = g_rand_int_range (random, MARGIN, info->width - MARGIN);
  return (Point){ x, g_rand_int_range (random, MARGIN, info->height - MARGIN) };
}

static int
input_byte (const Output *output, int plane, int byte, int row)
{
  const GstVideoInfo *info = stream_get_input_info (output->stream);
  const guint8 *frame = stream_get_input (output->stream, output->sample->number);
  return frame[info->offset[plane] + (gsize) row * info->stride[plane] + byte];
}

static int
output_byte (const Output *output, int plane, int byte, int row)
{
  return output->planes[plane][(gsize) row * output->strides[plane] + byte];
}

static double
off_by (int level, double right)
{
  return fabs (level - CLAMP (right, 0, 255)) / ROUNDING;
}

/* Limited-range BT.709, not clamped. */
static double
nv12_as_rgb (const Output *output, int x, int y, int channel)
{
  const double kr = 0.2126, kb = 0.0722;
  double luma = (input_byte (output, 0, x, y) - 16) / 219.0;
  double blue = luma + 2 * (1 - kb) * (input_byte (output, 1, x & ~1, y / 2) - 128) / 224;
  double red = luma + 2 * (1 - kr) * (input_byte (output, 1, x | 1, y / 2) - 128) / 224;
  double rgb[] = { red, (luma - kr * red - kb * blue) / (1 - kr - kb), blue, 1 };
  return rgb[channel];
}

double
formula_convert (const Output *output, GRand *random)
{
  Point p = pick (output, random);
  int c = g_rand_int_range (random, 0, 4);
  return off_by (
      output_byte (output, 0, 4 * p.x + c, p.y), 255 * nv12_as_rgb (output, p.x, p.y, c));
}

double
formula_swizzle (const Output *output, GRand *random)
{
  Point p = pick (output, random);
  int c = g_rand_int_range (random, 0, 4), from = c == 3 ? 3 : 2 - c;
  return off_by (
      output_byte (output, 0, 4 * p.x + c, p.y), input_byte (output, 0, 4 * p.x + from, p.y));
}

double
formula_shrink (const Output *output, GRand *random)
{
  Point p = pick (output, random);
  int plane = g_rand_boolean (random), step = plane + 1;
  int row = p.y / step, first = 2 * p.x - p.x % step;
  double sum = 0;
  for (int i = 0; i < 4; i++)
    sum += input_byte (output, plane, first + i % 2 * step, 2 * row + i / 2);
  return off_by (output_byte (output, plane, p.x, row), sum / 4);
}

static double
blurred (const Output *output, int x, int y)
{
  double sum = 0, total = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++) {
      double weight = exp (-(dx * dx + dy * dy) / 2.0);
      sum += weight * input_byte (output, 0, x + dx, y + dy);
      total += weight;
    }
  return sum / total / 255;
}

double
formula_edges (const Output *output, GRand *random)
{
  Point p = pick (output, random);
  double across = 0, down = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      double value = blurred (output, p.x + dx, p.y + dy);
      across += value * dx * (dy ? 1 : 2);
      down += value * dy * (dx ? 1 : 2);
    }
  double margin = hypot (across, down) - 0.235;
  return fabs (margin) < 1e-5 ? 0 : off_by (output_byte (output, 0, p.x, p.y), 255 * (margin > 0));
}

/* At a third of the size, each pixel's centre falls on the centre of an input pixel. */
double
formula_detector (const Output *output, GRand *random)
{
  int element = g_rand_int_range (random, 0, 3 * 640 * 640);
  int x = element % 640, y = element / 640 % 640 - 140, c = element / (640 * 640);
  double right = y < 0 || y >= 360 ? 0 : nv12_as_rgb (output, 3 * x + 1, 3 * y + 1, c);
  return fabs (((const float *) output->planes[0])[element] - right) / 1e-5;
}

/* Each step filters a patch in place, and leaves it two pixels smaller. */
static double
fanout_chain (const Output *output, Point p, int chain)
{
  enum {
    SIDE = 2 * FANOUT_STEPS + 1
  };
  double patch[SIDE][SIDE];
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      patch[y][x] = input_byte (output, 0, p.x + x - FANOUT_STEPS, p.y + y - FANOUT_STEPS);
  for (int step = 0, side = SIDE - 2; step < FANOUT_STEPS; step++, side -= 2)
    for (int i = 0; i < side * side; i++) {
      double sum = 0;
      for (int tap = 0; tap < 9; tap++)
        sum += fanout_weight (chain, step, tap) * patch[i / side + tap / 3][i % side + tap % 3];
      patch[i / side][i % side] = sum;
    }
  return patch[0][0];
}

double
formula_fanout (const Output *output, GRand *random)
{
  Point p = pick (output, random);
  double sum = 0;
  for (int chain = 0; chain < FANOUT_CHAINS; chain++)
    sum += fanout_chain (output, p, chain);
  return off_by (output_byte (output, 0, p.x, p.y), sum);
}

double
formula_three (const Output *output, GRand *random)
{
  Point p = pick (output, random);
  int c = g_rand_int_range (random, 0, 3);
  int mirrored = stream_get_input_info (output->stream)->width - 1 - p.x;
  double value = input_byte (output, 0, 4 * mirrored + c, p.y) / 255.0;
  return off_by (output_byte (output, 0, 4 * p.x + c, p.y), 255 * (1 - sqrt (value)));
}
