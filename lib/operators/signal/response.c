/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The taps that a user gives to `fir`, made to suit the signal. */
#include "operators/signal/response.h"

#include "operators/signal/design.h"
#include "operators/signal/signal.h"

#include <math.h>

#define MAX_TAPS (1 << 24)
#define MAX_RESAMPLED_NUMBERS (1 << 26)
/* More rows than this, of one or two taps each, are a mono or stereo response saved in columns. */
#define MOST_SHORT_ROWS 8
/* The filter is tabulated at this many places for each sample of the lower rate. Straight lines
 * between them are good to 1e-6. */
#define FINENESS 1024
#define HALF_TABLE (MSDAG_RESAMPLE_REACH * FINENESS)

gboolean
msdag_response_check_count (MsdagCall *call, double count)
{
  if (count > MAX_TAPS)
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "taps", "%s taps are past the limit of %d",
        msdag_signal_text (call->ir, count), MAX_TAPS);
  return count <= MAX_TAPS;
}

static gboolean
check_shape (MsdagCall *call, const MsdagStage *x, const MsdagStage *taps)
{
  const MsdagShape shape = taps->shape;
  const int rows = msdag_fir_count_rows (taps), count = msdag_fir_count_taps (taps);
  const gboolean is_table = msdag_shape_is_image (shape) && shape.c <= 1 && shape.n <= 1;

  if (msdag_stage_has_time (taps) ||
      (!is_table && (shape.y || shape.x || (shape.c > 1 && shape.n > 1))))
    msdag_call_fail (call, "taps",
        "taps must be one list of numbers, such as [0.25, 0.5, 0.25] or load('taps.csv'), or a row "
        "of them for each channel");
  else if (rows > 1 && x->shape.c > 1 && rows != x->shape.c)
    msdag_call_fail (call, "taps", "the taps are %d rows of %d, but the signal has %d channels; %s",
        rows, count, x->shape.c,
        count == x->shape.c ? "save the table transposed, with a row for each channel"
                            : "give a row for each channel, or take one for all, as in taps[0]");
  else if (count <= 2 && rows > MOST_SHORT_ROWS && x->shape.c <= 1)
    msdag_call_fail (call, "taps",
        "the taps are %d rows of %d, which would make %d channels; save the table transposed, with "
        "a row for each channel",
        rows, count, rows);
  return !call->error && msdag_response_check_count (call, count) &&
      msdag_signal_check_size (call, "taps", msdag_fir_get_shape (x, taps));
}

/* The band-limited response at `place`, which counts its own taps. They lie `spacing` places of
 * `filter` apart. */
static double
interpolate (const double *taps, int count, const double *filter, double spacing, double place)
{
  const double reach = (HALF_TABLE - 1) / spacing;
  const int last = (int) fmin (floor (place + reach), count - 1);
  double sum = 0;

  for (int k = (int) fmax (ceil (place - reach), 0); k <= last; k++) {
    const double at = HALF_TABLE + (place - k) * spacing;
    const int below = (int) at;
    sum += taps[k] * (filter[below] + (at - below) * (filter[below + 1] - filter[below]));
  }
  return sum;
}

/* Each new tap is `stride` of the old ones after the last. The filter rings before the first tap as
 * well as after it, and leaving that out would colour the sound. So the result looks ahead. */
static MsdagStage *
resample (MsdagCall *call, const MsdagStage *given, const double *numbers, double stride,
    MsdagFirWindow *window)
{
  const int rows = msdag_fir_count_rows (given), count = msdag_fir_count_taps (given);
  const int origin = window->ahead;
  const double wider = fmax (stride, 1), reach = MSDAG_RESAMPLE_REACH * wider;
  const double ahead = floor ((origin + reach) / stride);
  const double length = ahead + 1 + floor ((count - 1 - origin + reach) / stride);

  if (!msdag_response_check_count (call, length))
    return NULL;
  if (rows * length > MAX_RESAMPLED_NUMBERS) {
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "taps",
        "at the signal's rate, these rows are past the limit of 2^26 taps in all; shorten them");
    return NULL;
  }

  g_autofree double *filter = msdag_design_resampler (FINENESS);
  g_autofree double *taps = g_new (double, (gsize) (rows * length));
  double *next = taps;
  for (gsize row = 0; row < (gsize) rows; row++)
    for (int k = 0; k < (int) length; k++)
      *next++ = FINENESS * stride / wider *
          interpolate (numbers + row * count, count, filter, FINENESS / wider,
              origin + (k - ahead) * stride);
  window->ahead = (int) ahead;
  return msdag_stage_table (call->ir, (MsdagShape){ .y = rows, .x = (int) length }, taps);
}

MsdagStage *
msdag_response_get (MsdagCall *call, const MsdagStage *x, MsdagFirMode mode, MsdagFirWindow *window)
{
  const MsdagValue *value = msdag_call_value (call, "taps");
  MsdagStage *taps = msdag_call_stage (call, "taps");
  if (call->error || !check_shape (call, x, taps))
    return NULL;

  const double rate = msdag_ratio_value (msdag_stage_rate (x)), own = value->recorded_at;
  *window = msdag_fir_get_window (msdag_fir_count_taps (taps), mode);
  if (own == 0 || fabs (own - rate) <= 1e-9 * rate)
    return taps;
  if (own == MSDAG_MIXED_RATES)
    msdag_call_fail (call, "taps",
        "these taps come from recordings at different rates; give each a fir of its own");
  else if (value->kind != MSDAG_VALUE_LIST)
    msdag_call_fail (call, "taps",
        "these taps were recorded at %s Hz and the signal has %s Hz, but only a real list of "
        "constants can be resampled; filter with the file as it is loaded, and apply a gain to the "
        "result",
        msdag_signal_text (call->ir, own), msdag_signal_text (call->ir, rate));
  return call->error ? NULL : resample (call, taps, value->list.numbers, own / rate, window);
}
