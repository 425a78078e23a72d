/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filter and window design, in double precision and as SciPy has it. Frequencies are fractions of
 * the sample rate, and arrays are the caller's to g_free(). */
#pragma once

#include <glib.h>

/* b[0] + b[1] / z + b[2] / z^2 over the same of a, with a[0] = 1. */
typedef struct {
  double b[3], a[3];
} MsdagSection;

/* A section before it is tuned. Its five numbers multiply the cutoff, 1 / q, and the outputs of a
 * high, a band and a low pass that sum to the input. Each is `scale` times the gain, as a ratio of
 * amplitudes, to the `power`. */
typedef struct {
  double scale[5], power[5];
} MsdagPrototype;

#define MSDAG_RESAMPLE_REACH 60
#define MSDAG_MIN_Q 1e-3
#define MSDAG_MAX_Q 1e6
#define MSDAG_MAX_GAIN 120.0 /* dB, up or down */

/* NULL at the end. */
extern const char *const msdag_window_names[];

/* The periodic window msdag_window_names[which]. */
double *msdag_design_window (int which, int size);
/* firwin with a Hamming window, passing `low` to `high`. A low-pass starts at 0, and a high-pass
 * ends at 0.5. */
double *msdag_design_band (int count, double low, double high);
/* The same for a complex signal: a low-pass moved to the middle of the band, with no phase at its
 * centre tap. Each tap is a real and an imaginary part. */
double *msdag_design_one_side (int count, double low, double high);
/* The filter that changes a rate, for `times` the lower rate. It reaches MSDAG_RESAMPLE_REACH
 * samples of that rate to each side of its middle tap. */
double *msdag_design_resampler (int times);
/* firwin's low-pass with a Kaiser window. */
double *msdag_design_kaiser (int count, double cutoff, double beta);
/* One of the (order + 1) / 2 sections of a Butterworth filter. Each has unit gain in its pass band,
 * and the most resonant comes last. */
MsdagSection msdag_design_butterworth (int order, int section, double cutoff, gboolean high);
/* The same section, for a q of 1. */
MsdagPrototype msdag_design_butterworth_prototype (int order, int section, gboolean high);
/* The bilinear transform of a prototype. `gain` is in dB. */
MsdagSection msdag_design_tune (
    const MsdagPrototype *prototype, double cutoff, double q, double gain);
/* `count` frequencies in Hz, evenly spaced on Slaney's mel scale. */
double *msdag_design_mel_edges (int count, double low_hz, double high_hz);
