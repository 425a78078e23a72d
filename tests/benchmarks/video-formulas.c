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

/* GStreamer puts the chroma of HD frames on the even columns, and otherwise between two. */
static gboolean
is_cosited (const GstVideoInfo *info)
{
  return info->height > 576;
}

/* U or V of NV12 from -0.5 to 0.5, interpolated between the four samples around the pixel. */
static double
nv12_chroma (const Output *output, int x, int y, int which)
{
  const double u = (x - (is_cosited (stream_get_input_info (output->stream)) ? 0 : 0.5)) / 2;
  const double v = (y - 0.5) / 2;
  double sum = 0;
  for (int row = (int) v; row <= (int) v + 1; row++)
    for (int column = (int) u; column <= (int) u + 1; column++)
      sum += (1 - fabs (u - column)) * (1 - fabs (v - row)) *
          input_byte (output, 1, 2 * column + which, row);
  return (sum - 128) / 224;
}

#define RED_WEIGHT 0.2126
#define BLUE_WEIGHT 0.0722
#define GREEN_WEIGHT (1 - RED_WEIGHT - BLUE_WEIGHT)

/* Limited-range BT.709. */
static double
nv12_as_rgb (const Output *output, int x, int y, int channel)
{
  double luma = (input_byte (output, 0, x, y) - 16) / 219.0;
  double blue = luma + 2 * (1 - BLUE_WEIGHT) * nv12_chroma (output, x, y, 0);
  double red = luma + 2 * (1 - RED_WEIGHT) * nv12_chroma (output, x, y, 1);
  double rgb[] = { red, (luma - RED_WEIGHT * red - BLUE_WEIGHT * blue) / GREEN_WEIGHT, blue, 1 };
  return CLAMP (rgb[channel], 0, 1);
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

/* Y, U or V of a pixel at half the size, before it is stored. */
static double
halved (const Output *output, int x, int y, int component)
{
  double rgb[3] = { 0 };
  for (int i = 0; i < 12; i++)
    rgb[i % 3] += nv12_as_rgb (output, 2 * x + i / 3 % 2, 2 * y + i / 6, i % 3) / 4;

  double luma = RED_WEIGHT * rgb[0] + GREEN_WEIGHT * rgb[1] + BLUE_WEIGHT * rgb[2];
  return component == 0 ? 16 + 219 * luma
      : component == 1  ? 128 + 112 * (rgb[2] - luma) / (1 - BLUE_WEIGHT)
                        : 128 + 112 * (rgb[0] - luma) / (1 - RED_WEIGHT);
}

double
formula_shrink (const Output *output, GRand *random)
{
  Point p = pick (output, random);
  if (g_rand_boolean (random))
    return off_by (output_byte (output, 0, p.x, p.y), halved (output, p.x, p.y, 0));

  /* The sample lies on an even column, between two rows. */
  double sum = 0;
  for (int i = 0; i < 6; i++)
    sum += (i % 3 == 1 ? 0.25 : 0.125) *
        halved (output, (p.x & ~1) - 1 + i % 3, (p.y & ~1) + i / 3, 1 + p.x % 2);
  return off_by (output_byte (output, 1, p.x, p.y / 2), sum);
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

/* At a third of the size, each pixel's centre falls on the centre of an input pixel, and its
 * weights fall to 0 three pixels from there. */
double
formula_detector (const Output *output, GRand *random)
{
  int x = g_rand_int_range (random, MARGIN, 640 - MARGIN), c = g_rand_int_range (random, 0, 3);
  int row = g_rand_int_range (random, 0, 640), y = row - 140;
  double right = 0;

  if (y == 0 || y == 359)
    return 0;
  for (int dy = -2; y > 0 && y < 359 && dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++)
      right += (3 - ABS (dx)) * (3 - ABS (dy)) / 81.0 *
          nv12_as_rgb (output, 3 * x + 1 + dx, 3 * y + 1 + dy, c);
  return fabs (((const float *) output->planes[0])[(c * 640 + row) * 640 + x] - right) / 1e-5;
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

/* Each byte of NV12 is that of the input whose quarter it lies in. */
double
formula_mosaic (const Output *output, GRand *random)
{
  const GstVideoInfo *info = stream_get_input_info (output->stream);
  const int pad = g_rand_int_range (random, 0, 4), plane = g_rand_int_range (random, 0, 2);
  const int rows = info->height >> plane, row = g_rand_int_range (random, 0, rows);
  const int byte = g_rand_int_range (random, 0, info->width);
  const guint8 *frame = stream_get_input_of (output->stream, pad, output->sample->number);

  return off_by (output_byte (output, plane, pad % 2 * info->width + byte, pad / 2 * rows + row),
      frame[info->offset[plane] + (gsize) row * info->stride[plane] + byte]);
}
