/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters with a finite response: fir, lowpass, highpass, bandpass and resample. */
#include "operators/signal/signal.h"

#include "operators/signal/design.h"
#include "operators/signal/response.h"

#include <math.h>

#define MAX_DESIGNED_TAPS 65535
#define MAX_DECIMATION (1 << 24)
/* The kernel multiplies `up` by `down` in 32 bits. */
#define MAX_RESAMPLE_TERM 65535
/* With a Hamming window, this many taps for each period of an edge make the transition a quarter of
 * that frequency wide. */
#define TAPS_IN_A_PERIOD 13.2

static MsdagFirMode
get_mode (MsdagCall *call)
{
  static const char *const modes[] = { "causal", "same", "full", NULL };
  return (MsdagFirMode) msdag_call_choice (call, "mode", modes);
}

static const MsdagValue *
lower_fir (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const int step = msdag_call_int (call, "decimate", 1, MAX_DECIMATION);
  MsdagFirWindow window;
  MsdagStage *taps = msdag_response_get (call, x, get_mode (call), &window);

  return taps ? msdag_value_stage (msdag_fir_build_window (x, taps, step, window)) : NULL;
}

static double
count_taps_for (double edge)
{
  /* The allowance keeps a quotient that is odd on paper from rounding up to the next. */
  return 2 * ceil ((TAPS_IN_A_PERIOD / edge - 1) / 2 - 1e-9) + 1;
}

/* By default a transition is a quarter of `edge` wide, and as far as the limit on taps allows, no
 * wider than the band. */
static int
get_tap_count (MsdagCall *call, double edge, double width)
{
  const gboolean given = msdag_call_value (call, "taps") != NULL;
  const double count = given
      ? msdag_call_int (call, "taps", 1, G_MAXINT)
      : fmax (count_taps_for (edge), fmin (count_taps_for (4 * width), MAX_DESIGNED_TAPS));

  if (count <= MAX_DESIGNED_TAPS)
    return (int) count;
  msdag_call_fail (call, given ? "taps" : NULL,
      "this filter takes %s taps, and the most is %d; use butter, or lower the rate in steps first",
      msdag_signal_text (call->ir, count), MAX_DESIGNED_TAPS);
  return 0;
}

/* Takes `taps`, which are pairs for a complex filter. */
static const MsdagValue *
apply_design (MsdagCall *call, MsdagStage *x, double *taps, MsdagShape shape)
{
  g_autofree const double *owned = taps;
  const int step = msdag_call_int (call, "decimate", 1, MAX_DECIMATION);
  const MsdagFirMode mode = get_mode (call);
  if (call->error)
    return NULL;
  return msdag_value_stage (
      msdag_fir_build (x, msdag_stage_table (x->ir, shape, owned), step, mode));
}

/* `low` is 0 for a low-pass, and `high` 0.5 for a high-pass. */
static const MsdagValue *
filter_band (MsdagCall *call, MsdagStage *x, double low, double high)
{
  const double edge = low > 0 ? low : high;
  const int count = call->error ? 0 : get_tap_count (call, edge, high - low);
  if (call->error)
    return NULL;
  if (high == 0.5 && count % 2 == 0)
    return msdag_call_fail (call, "taps",
        "a high-pass filter needs an odd number of taps, as an even one blocks the highest "
        "frequency; use %d",
        count + 1);
  return apply_design (call, x, msdag_design_band (count, low, high), (MsdagShape){ .n = count });
}

static const MsdagValue *
filter_one_side (MsdagCall *call, MsdagStage *x, double low, double high)
{
  const double edge = low * high > 0 ? fmin (fabs (low), fabs (high)) : (high - low) / 2;
  const int count = get_tap_count (call, edge, high - low);
  if (call->error)
    return NULL;
  return apply_design (
      call, x, msdag_design_one_side (count, low, high), (MsdagShape){ .n = count, .z = 2 });
}

static const MsdagValue *
lower_lowpass (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  return filter_band (call, x, 0, msdag_signal_get_edge (call, "cutoff", x));
}

static const MsdagValue *
lower_highpass (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  return filter_band (call, x, msdag_signal_get_edge (call, "cutoff", x), 0.5);
}

/* An edge of a band, as a fraction of the rate. */
static double
get_band_edge (MsdagCall *call, const char *argument, const MsdagStage *x)
{
  const double hz = msdag_call_number (call, argument, -G_MAXDOUBLE, G_MAXDOUBLE);
  if (call->error)
    return 0;
  if (!x->shape.z && hz < 0)
    msdag_call_fail (call, argument,
        "a real signal has no negative frequencies of its own, so %s must be above 0", argument);
  if (!x->shape.z)
    return msdag_signal_get_edge (call, argument, x);

  const double rate = msdag_ratio_value (msdag_stage_rate (x));
  return msdag_call_number (call, argument, -rate / 2, rate / 2) / rate;
}

static const MsdagValue *
lower_bandpass (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const double low = get_band_edge (call, "low", x), high = get_band_edge (call, "high", x);
  if (call->error)
    return NULL;
  if (high <= low)
    return msdag_call_fail (call, "high", "high must be above low; write the lower edge first");
  return x->shape.z ? filter_one_side (call, x, low, high) : filter_band (call, x, low, high);
}

/* NULL if there are none. */
static const MsdagList *
get_own_taps (MsdagCall *call)
{
  const MsdagValue *value = msdag_call_value (call, "taps");
  if (value == NULL)
    return NULL;
  if (value->kind == MSDAG_VALUE_NUMBER)
    msdag_call_fail (call, "taps",
        "resample's taps are the filter itself, such as load('taps.csv'), and not a count");

  const MsdagList *list = msdag_call_list (call, "taps", 1);
  return list != NULL && msdag_response_check_count (call, list->size[0]) ? list : NULL;
}

static const MsdagValue *
resample_with (MsdagStage *x, MsdagRatio ratio, const double *taps, int count, MsdagFirMode mode)
{
  const int up = (int) ratio.n, down = (int) ratio.d;

  if (up > 1)
    return msdag_value_stage (msdag_fir_build_polyphase (x, taps, count, up, down, mode));
  return msdag_value_stage (
      msdag_fir_build (x, msdag_stage_table (x->ir, (MsdagShape){ .n = count }, taps), down, mode));
}

static const MsdagValue *
lower_resample (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const int up = msdag_call_int (call, "up", 1, G_MAXINT);
  const int down = msdag_call_int (call, "down", 1, G_MAXINT);
  const MsdagList *own = get_own_taps (call);
  const MsdagFirMode mode = get_mode (call);
  if (call->error)
    return NULL;

  const MsdagRatio ratio = msdag_ratio (up, down);
  const int larger = (int) MAX (ratio.n, ratio.d);
  if (larger > MAX_RESAMPLE_TERM)
    return msdag_call_fail (call, up > down ? "up" : "down",
        "in lowest terms this ratio is %d / %d, and neither may pass %d; "
        "choose a simpler ratio, or resample in steps",
        (int) ratio.n, (int) ratio.d, MAX_RESAMPLE_TERM);
  if (own != NULL)
    return resample_with (x, ratio, own->numbers, own->size[0], mode);
  if (larger == 1)
    return msdag_value_stage (x);

  const int count = 2 * MSDAG_RESAMPLE_REACH * larger + 1;
  g_autofree double *taps = msdag_design_resampler (larger);
  return resample_with (x, ratio, taps, count, mode);
}

const MsdagOperator msdag_signal_fir_operators[] = {
  { "fir", "x, taps, decimate=1, mode='causal'",
      "Filters with real or complex taps, or a row of them for each channel, and keeps every "
      "`decimate`-th result, from the first. "
      "`mode` is 'causal', as SciPy's lfilter; 'same', which is centred and so keeps time; or "
      "'full', which is causal and plays out the tail. Taps from a WAV file are resampled to the "
      "signal's rate.",
      "fir(in, [0.25, 0.5, 0.25], decimate=2)", lower_fir },
  { "lowpass", "x, cutoff, taps=..., decimate=1, mode='same'",
      "Passes what is below `cutoff` Hz: fir with SciPy's firwin and a Hamming window. Without "
      "`taps`, the transition is a quarter of the cutoff wide.",
      "lowpass(in, 3000, decimate=2)", lower_lowpass },
  { "highpass", "x, cutoff, taps=..., decimate=1, mode='same'",
      "Passes what is above `cutoff` Hz, designed like lowpass. The number of taps is odd.",
      "highpass(in, 300)", lower_highpass },
  { "bandpass", "x, low, high, taps=..., decimate=1, mode='same'",
      "Passes what is between `low` and `high` Hz, designed like lowpass. Of a complex signal it "
      "passes that one side, and the edges may be negative.",
      "bandpass(in, 300, 3400)", lower_bandpass },
  { "resample", "x, up, down, taps=..., mode='same'",
      "Changes the rate by up / down, as SciPy's resample_poly. Its filter is flat to 0.9 of the "
      "lower Nyquist frequency, and 90 dB down from that frequency on. `taps` is a filter of your "
      "own, as resample_poly's `window`.",
      "resample(in, 16000, rate(in))", lower_resample },
  { NULL },
};
