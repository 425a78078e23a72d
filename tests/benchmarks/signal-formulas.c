/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One sample of each signal job, worked out in double precision from its input. */
#include "jobs.h"

#include <complex.h>
#include <math.h>

#define TAPS 101
#define LONG_TAPS 16385
#define CENTRE ((TAPS - 1) / 2)
/* In steps of a 16-bit sample: half for rounding, and some for single precision. */
#define ROUNDING 0.6

static const void *
input_sample (const Stream *stream, gint64 index, gsize size)
{
  gsize buffer_size = stream_get_input_size (stream);
  return stream_get_input (stream, index * size / buffer_size) + index * size % buffer_size;
}

static gboolean
was_pushed (const Stream *stream, gint64 index, gsize size)
{
  return index >= 0 && index * size < stream_get_pushed (stream) * stream_get_input_size (stream);
}

static double complex
ci16_at (const Stream *stream, gint64 index)
{
  if (!was_pushed (stream, index, sizeof (gint16[2])))
    return 0;
  const gint16 *pair = input_sample (stream, index, sizeof (gint16[2]));
  return (pair[0] + I * pair[1]) / 32768;
}

static double complex
cu8_at (const Stream *stream, gint64 index)
{
  if (!was_pushed (stream, index, sizeof (guint8[2])))
    return 0;
  const guint8 *pair = input_sample (stream, index, sizeof (guint8[2]));
  return (pair[0] - 127.5 + I * (pair[1] - 127.5)) / 127.5;
}

/* A Hamming-windowed sinc with a gain of 1; `cutoff` is a fraction of the sample rate. */
static void
design_lowpass (double *taps, int count, double cutoff)
{
  double sum = 0;
  for (int i = 0; i < count; i++) {
    double angle = G_PI * cutoff * (2 * i - (count - 1));
    taps[i] = (0.54 - 0.46 * cos (2 * G_PI * i / (count - 1))) * (angle ? sin (angle) / angle : 1);
    sum += taps[i];
  }
  for (int i = 0; i < count; i++)
    taps[i] /= sum;
}

/* Picks a 16-bit value of the output, and gives its index in the whole stream. */
static int
pick (const Output *output, GRand *random, gint64 *index)
{
  int within = g_rand_int_range (random, 0, output->size / sizeof (gint16));
  *index = output->sample->offset / sizeof (gint16) + within;
  return ((const gint16 *) output->planes[0])[within];
}

static double
off_by (int level, double right)
{
  return fabs (level - CLAMP (32768 * right, -32768, 32767)) / ROUNDING;
}

double
formula_spectrum (const Output *output, GRand *random)
{
  enum {
    SIZE = 1024,
    FRAMES = 256
  };
  int bin = g_rand_int_range (random, 0, SIZE) - SIZE / 2;
  double complex sums[FRAMES] = { 0 };
  double window_power = 0, power = 0;
  for (int n = 0; n < SIZE; n++) {
    double window = 0.5 - 0.5 * cos (2 * G_PI * n / SIZE);
    double complex weight = window * cexp (-2 * G_PI * I * bin * n / SIZE);
    window_power += window * window;
    for (int frame = 0; frame < FRAMES; frame++)
      sums[frame] +=
          weight * ci16_at (output->stream, (output->sample->number * FRAMES + frame) * SIZE + n);
  }
  for (int frame = 0; frame < FRAMES; frame++)
    power += creal (sums[frame] * conj (sums[frame])) / FRAMES;
  double decibels = 10 * log10 (power / (1e8 * window_power));
  return fabs (((const float *) output->planes[0])[bin + SIZE / 2] - decibels) / 1e-3;
}

/* A centred filter of ci16 samples that passes a tenth of their rate. */
static double
lowpass_off_by (const Output *output, GRand *random, int count, int decimate)
{
  gint64 index;
  int level = pick (output, random, &index);
  g_autofree double *taps = g_new (double, count);
  design_lowpass (taps, count, 0.1);
  double complex sum = 0;
  for (int i = 0; i < count; i++)
    sum += taps[i] * ci16_at (output->stream, index / 2 * decimate + count / 2 - i);
  return off_by (level, index % 2 ? cimag (sum) : creal (sum));
}

double
formula_packets (const Output *output, GRand *random)
{
  return lowpass_off_by (output, random, TAPS, 4);
}

double
formula_long_filter (const Output *output, GRand *random)
{
  return lowpass_off_by (output, random, LONG_TAPS, 1);
}

/* The modified Bessel function I0, by its series. */
static double
bessel (double x)
{
  double sum = 1, term = 1;
  for (int k = 1; k < 32; k++) {
    term *= x * x / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

/* One channel by itself: a shift down to 0 Hz, and then a centred sinc with a Kaiser window. */
static double
channel_off_by (const Output *output, GRand *random, int count)
{
  gint64 index;
  const int level = pick (output, random, &index), reach = 8 * count - 1;
  const gint64 channel = index / 2 % count, centre = index / 2 - channel;
  double complex sum = 0;
  double total = 0;
  for (int i = -reach; i <= reach; i++) {
    const double angle = G_PI * i / count, place = (double) i / reach;
    const double tap = bessel (8 * sqrt (1 - place * place)) * (i ? sin (angle) / angle : 1);
    sum += tap * cexp (-2 * I * channel * angle) * ci16_at (output->stream, centre + i);
    total += tap;
  }
  return off_by (level, (index % 2 ? cimag (sum) : creal (sum)) / total);
}

double
formula_channelize64 (const Output *output, GRand *random)
{
  return channel_off_by (output, random, 64);
}

double
formula_channelize1024 (const Output *output, GRand *random)
{
  return channel_off_by (output, random, 1024);
}

double
formula_unchanged (const Output *output, GRand *random)
{
  gint64 index;
  const int level = pick (output, random, &index);
  const gint16 *right = input_sample (output->stream, index, sizeof (gint16));
  return off_by (level, *right / 32768.0);
}

/* The loop starts 1 kHz away from a carrier at 0 Hz. Once it is locked, its oscillator has the
 * carrier's phase, with a small part of the noise. Until then it only has a magnitude of 1. */
double
formula_pll (const Output *output, GRand *random)
{
  enum {
    CHANNELS = 64,
    LOCKED = 2000
  };
  gint64 index;
  pick (output, random, &index);
  const gint64 within = index / 2 * 2 - output->sample->offset / sizeof (gint16);
  const gint16 *pair = (const gint16 *) output->planes[0] + within;
  const double complex value = (pair[0] + I * pair[1]) / 32768;
  const double lag = index / 2 / CHANNELS < LOCKED ? 0 : carg (value / (0.6 + 0.8 * I));
  return fmax (fabs (cabs (value) - 1) / 1e-3, fabs (lag) / 0.12);
}

static double complex
fm_station (const Stream *stream, const double *taps, gint64 index)
{
  double complex sum = 0;
  for (int i = 0; i < TAPS; i++)
    sum += taps[i] * cu8_at (stream, 10 * index + CENTRE - i);
  return sum;
}

double
formula_fm (const Output *output, GRand *random)
{
  /* After SETTLED samples the de-emphasis has forgotten how it began. */
  enum {
    SETTLED = 60,
    STEPS = 5 * SETTLED + TAPS
  };
  gint64 index;
  int level = pick (output, random, &index);
  double channel[TAPS], audio[TAPS], frequency[STEPS], value = 0;
  design_lowpass (channel, TAPS, 100e3 / 2.4e6);
  design_lowpass (audio, TAPS, 15e3 / 240e3);

  const gint64 newest = 5 * index + CENTRE;
  double complex later = fm_station (output->stream, channel, newest);
  for (int ago = 0; ago < STEPS; ago++) {
    double complex earlier = fm_station (output->stream, channel, newest - ago - 1);
    double complex turn = later * conj (earlier);
    /* Noise has steps of half a turn, or through zero, which float32 may take either way. */
    if (fabs (carg (turn)) > G_PI - 1e-3 || cabs (later) < 1e-3)
      return 0;
    frequency[ago] = was_pushed (output->stream, 10 * (newest - ago), sizeof (guint8[2]))
        ? carg (turn) * 240e3 / (2 * G_PI * 75e3)
        : 0;
    later = earlier;
  }
  for (int ago = SETTLED; ago >= 0; ago--) {
    double sound = 0;
    for (int i = 0; i < TAPS; i++)
      sound += audio[i] * frequency[5 * ago + i];
    value += 0.24 * (sound - value);
  }
  return off_by (level, value) / 2;
}
