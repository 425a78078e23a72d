/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filter and window design. */
#include "operators/signal/design.h"

#include <math.h>

#define COSINE_TERMS 5
#define HAMMING 1
/* The resampler's cutoff, as a share of the lower Nyquist frequency. It is flat within 3e-5 up to
 * 0.9, and 93 dB down from 1. */
#define RESAMPLE_CUTOFF 0.95
#define RESAMPLE_BETA 9.4

const char *const msdag_window_names[] = { "hann", "hamming", "blackman", "blackmanharris",
  "flattop", "boxcar", NULL };

static const double cosine_terms[][COSINE_TERMS] = {
  { 0.5, -0.5 },
  [HAMMING] = { 0.54, -0.46 },
  { 0.42, -0.5, 0.08 },
  { 0.35875, -0.48829, 0.14128, -0.01168 },
  { 0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368 },
  { 1 },
};

static double *
cosine_window (int which, int size, int period)
{
  double *window = g_new0 (double, size);

  for (int i = 0; i < size; i++)
    for (int k = 0; k < COSINE_TERMS && cosine_terms[which][k] != 0; k++)
      window[i] += cosine_terms[which][k] * cos (2 * G_PI * k * i / MAX (period, 1));
  if (size == 1)
    window[0] = 1;
  return window;
}

double *
msdag_design_window (int which, int size)
{
  return cosine_window (which, size, size);
}

static double
ideal_lowpass (double cutoff, double offset)
{
  return offset == 0 ? 2 * cutoff : sin (2 * G_PI * cutoff * offset) / (G_PI * offset);
}

/* Turns a window into taps, with unit gain in the middle of the pass band. */
static double *
apply_band (double *taps, int count, double low, double high)
{
  const double middle = low == 0 ? 0 : high == 0.5 ? 0.5 : (low + high) / 2;
  double gain = 0;

  for (int i = 0; i < count; i++) {
    const double offset = i - (count - 1) / 2.0;
    taps[i] *= ideal_lowpass (high, offset) - ideal_lowpass (low, offset);
    gain += taps[i] * cos (2 * G_PI * middle * offset);
  }
  for (int i = 0; i < count; i++)
    taps[i] /= gain;
  return taps;
}

double *
msdag_design_band (int count, double low, double high)
{
  return apply_band (cosine_window (HAMMING, count, count - 1), count, low, high);
}

double *
msdag_design_one_side (int count, double low, double high)
{
  g_autofree double *lowpass = msdag_design_band (count, 0, (high - low) / 2);
  double *taps = g_new (double, 2 * (gsize) count);
  const int centre = (count - 1) / 2;

  for (gsize i = 0; i < (gsize) count; i++) {
    const double angle = G_PI * (low + high) * ((double) i - centre);
    taps[2 * i] = lowpass[i] * cos (angle);
    taps[2 * i + 1] = lowpass[i] * sin (angle);
  }
  return taps;
}

static double
bessel_i0 (double x)
{
  double sum = 1, term = 1;

  for (int k = 1; term > 1e-17 * sum; k++) {
    term *= x * x / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

double *
msdag_design_kaiser (int count, double cutoff, double beta)
{
  double *window = g_new (double, count);

  for (int i = 0; i < count; i++) {
    const double place = 2.0 * i / (count - 1) - 1;
    window[i] = bessel_i0 (beta * sqrt (1 - place * place));
  }
  return apply_band (window, count, 0, cutoff);
}

double *
msdag_design_resampler (int times)
{
  return msdag_design_kaiser (
      2 * MSDAG_RESAMPLE_REACH * times + 1, RESAMPLE_CUTOFF * 0.5 / times, RESAMPLE_BETA);
}

static double
butterworth_damping (int order, int section)
{
  const int pair = (order + 1) / 2 - 1 - section;
  return 2 * sin (G_PI * (2 * pair + 1) / (2 * order));
}

/* The bilinear transform of one real pole, or of a pair. */
MsdagSection
msdag_design_butterworth (int order, int section, double cutoff, gboolean high)
{
  const double k = tan (G_PI * cutoff), sign = high ? -1 : 1;

  if (order % 2 && section == 0) {
    const double gain = (high ? 1 : k) / (1 + k);
    return (MsdagSection){ { gain, sign * gain, 0 }, { 1, (k - 1) / (1 + k), 0 } };
  }

  const double damping = butterworth_damping (order, section);
  const double norm = 1 + damping * k + k * k, gain = (high ? 1 : k * k) / norm;
  return (MsdagSection){ { gain, 2 * sign * gain, gain },
    { 1, 2 * (k * k - 1) / norm, (1 - damping * k + k * k) / norm } };
}

MsdagPrototype
msdag_design_butterworth_prototype (int order, int section, gboolean high)
{
  /* One real pole is a pair, of which half the band pass cancels one. */
  const double band = order % 2 && section == 0 ? 0.5 : 0;
  return (MsdagPrototype){ { 1, butterworth_damping (order, section), high, band, !high } };
}

MsdagSection
msdag_design_tune (const MsdagPrototype *prototype, double cutoff, double q, double gain)
{
  double numbers[5];

  for (int i = 0; i < 5; i++)
    numbers[i] = prototype->scale[i] * pow (10, prototype->power[i] * gain / 20);

  const double g = numbers[0] * tan (G_PI * cutoff), damping = numbers[1] / q * g;
  const double high = numbers[2], band = numbers[3] * damping, low = numbers[4] * g * g;
  const double norm = 1 + damping + g * g;
  return (MsdagSection){
    { (high + band + low) / norm, 2 * (low - high) / norm, (high - band + low) / norm },
    { 1, 2 * (g * g - 1) / norm, (1 - damping + g * g) / norm },
  };
}

/* The scale is linear up to the knee, and then takes 27 mels for each factor of 6.4. */
#define KNEE_HZ 1000.0
#define KNEE_MEL 15.0
#define LOG_STEP (log (6.4) / 27)

static double
hz_to_mel (double hz)
{
  return hz < KNEE_HZ ? hz * KNEE_MEL / KNEE_HZ : KNEE_MEL + log (hz / KNEE_HZ) / LOG_STEP;
}

static double
mel_to_hz (double mel)
{
  return mel < KNEE_MEL ? mel * KNEE_HZ / KNEE_MEL : KNEE_HZ * exp ((mel - KNEE_MEL) * LOG_STEP);
}

double *
msdag_design_mel_edges (int count, double low_hz, double high_hz)
{
  const double low = hz_to_mel (low_hz), high = hz_to_mel (high_hz);
  double *edges = g_new (double, count);

  for (int i = 0; i < count; i++)
    edges[i] = mel_to_hz (low + (high - low) * i / (count - 1));
  return edges;
}
