/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Power spectra and views of them: the periodogram behind psd, mel and waterfall. */
#include "operators/signal/signal.h"

#include "operators/signal/design.h"
#include "operators/frames/frames.h"

#include <math.h>

#define MAX_MEL_BANDS 4096

static const MsdagValue *
lower_periodogram (MsdagCall *call)
{
  MsdagStage *frames = msdag_signal_get_frames (call, "f");
  const int which = msdag_call_choice (call, "window", msdag_window_names);
  const double rate = msdag_call_number (call, "rate", G_MINDOUBLE, G_MAXDOUBLE);
  if (call->error)
    return NULL;

  const int size = frames->shape.n;
  const gboolean one_sided = frames->shape.z == 0;
  g_autofree double *window = msdag_design_window (which, size);
  double energy = 0;
  for (int i = 0; i < size; i++)
    energy += window[i] * window[i];

  MsdagStage *spectrum =
      msdag_frames_transform (msdag_frames_weigh (frames, MSDAG_AXIS_N, window), size, one_sided);
  MsdagStage *density = msdag_stage_map (spectrum, "density", NULL);
  msdag_stage_use (density, MSDAG_FRAMES_CODE, "density");
  msdag_stage_define_int (density, "ONE_SIDED", one_sided);
  msdag_stage_define_int (density, "LENGTH", size);
  msdag_stage_define_float (density, "SCALE", 1 / (rate * energy));
  density->shape.z = 0;
  density->cost = 3;
  return msdag_value_stage (one_sided ? density : msdag_frames_centre (density, MSDAG_AXIS_N));
}

static MsdagStage *
get_real_spectra (MsdagCall *call, const char *argument)
{
  MsdagStage *spectra = msdag_signal_get_frames (call, argument);

  if (!call->error && spectra->shape.z)
    msdag_call_fail (call, argument, "this spectrum is complex; take its power first, or use psd");
  return spectra;
}

/* Band i is a triangle of unit area, from edges[i] over edges[i + 1] to edges[i + 2]. */
static MsdagStage *
build_mel (MsdagStage *power, const double *edges, int bands, double bin_hz)
{
  MsdagIr *ir = power->ir;
  gint32 *firsts = msdag_ir_alloc0 (ir, 3 * sizeof *firsts * bands);
  gint32 *counts = firsts + bands, *starts = counts + bands;
  g_autoptr (GArray) weights = g_array_new (TRUE, TRUE, sizeof (double));

  for (int i = 0; i < bands; i++) {
    const double low = edges[i], peak = edges[i + 1], high = edges[i + 2];
    firsts[i] = (int) floor (low / bin_hz) + 1;
    starts[i] = (int) weights->len;
    for (int bin = firsts[i]; bin < power->shape.n && bin * bin_hz < high; bin++) {
      const double hz = bin * bin_hz;
      const double height = hz < peak ? (hz - low) / (peak - low) : (high - hz) / (high - peak);
      const double weight = height * 2 / (high - low);
      g_array_append_val (weights, weight);
      counts[i]++;
    }
  }

  const MsdagShape rows_shape = { .c = 3, .n = bands };
  const MsdagShape weights_shape = { .n = (int) weights->len + 1 };
  MsdagStage *stage = msdag_stage_map (power, "mel", NULL);
  msdag_stage_read (stage, msdag_stage_typed_table (ir, rows_shape, MSDAG_TYPE_S32, firsts));
  msdag_stage_read (
      stage, msdag_stage_table (ir, weights_shape, &g_array_index (weights, double, 0)));
  msdag_stage_use (stage, MSDAG_FRAMES_CODE, "mel");
  stage->shape.n = bands;
  stage->about.bins_moved = TRUE;
  stage->cost = stage->reads[0]->runs = stage->reads[2]->runs = (double) weights_shape.n / bands;
  return stage;
}

static const MsdagValue *
lower_mel (MsdagCall *call)
{
  MsdagStage *power = get_real_spectra (call, "p");
  const double rate = msdag_call_number (call, "rate", 1e-6, 1e12);
  const int bands = msdag_call_int (call, "bands", 1, MAX_MEL_BANDS);
  const double low = msdag_call_number (call, "low", 0, G_MAXDOUBLE);
  const double high = msdag_call_number (call, "high", 0, G_MAXDOUBLE);
  if (call->error)
    return NULL;

  const int size = power->about.transform_size;
  if (power->shape.n < 2)
    return msdag_call_fail (call, "p", "mel needs at least two bins; use longer frames");
  if (power->shape.n == size && size > 2)
    return msdag_call_fail (call, "p",
        "mel takes a one-sided spectrum, but this has all %d bins; use rfft, or psd of a real "
        "signal",
        size);
  if (size > 0 && (power->shape.n != size / 2 + 1 || power->about.bins_moved))
    return msdag_call_fail (call, "p",
        "mel takes all %d bins of a one-sided spectrum, from 0 Hz up, but these have been cut or "
        "moved; give it the whole spectrum, and choose the range with low and high",
        size / 2 + 1);
  if (high > rate / 2)
    return msdag_call_fail (call, "high",
        "%s Hz is past the Nyquist frequency, where the spectrum ends; use at most %s",
        msdag_signal_text (call->ir, high), msdag_signal_text (call->ir, rate / 2));
  if (low >= high)
    return msdag_call_fail (
        call, "low", "low must be below high, which is %s Hz", msdag_signal_text (call->ir, high));
  if (!msdag_signal_check_size (call, "bands", (MsdagShape){ .c = power->shape.c, .n = bands }))
    return NULL;

  g_autofree double *edges = msdag_design_mel_edges (bands + 2, low, high);
  /* The last bin of an odd transform lies below half the rate. */
  const int length = size > 0 ? size : 2 * (power->shape.n - 1);
  return msdag_value_stage (build_mel (power, edges, bands, rate / length));
}

static const MsdagValue *
channels_side_by_side (MsdagStage *spectra)
{
  MsdagStage *row = msdag_stage_map (
      spectra, "waterfall_row", "return in0 (c = n / in0_SIZE_N, n = n % in0_SIZE_N);");
  row->shape = (MsdagShape){ .c = 1, .n = (int) msdag_shape_elements (spectra->shape) };
  return msdag_value_stage (row);
}

static const MsdagValue *
scroll (MsdagStage *colours, int rows)
{
  MsdagStage *image = msdag_stage_new (colours->ir, MSDAG_STAGE_MAP, "waterfall", colours);

  msdag_stage_read_across (image, colours, MSDAG_SPAN (1 - rows, 0));
  image->code.text = "return in0 (t = t - y, n = x);";
  image->shape = (MsdagShape){ .y = rows, .x = colours->shape.n, .c = colours->shape.c };
  return msdag_value_stage (image);
}

/* Where each bin lies between lo (0) and hi (1). */
static MsdagStage *
get_levels (MsdagCall *call, MsdagStage *spectra)
{
  const MsdagValue *lo = msdag_call_value (call, "lo"), *hi = msdag_call_value (call, "hi");
  const MsdagValue *range = msdag_call_operator (call, "-", hi, lo, NULL);
  if (!call->error && range->kind == MSDAG_VALUE_NUMBER && range->number == 0)
    msdag_call_fail (call, "hi", "hi must differ from lo: they are the ends of the colour scale");

  const MsdagValue *above = msdag_call_operator (call, "-", msdag_value_stage (spectra), lo, NULL);
  const MsdagValue *levels = msdag_call_operator (call, "/", above, range, NULL);
  if (!call->error && (levels->stage->shape.z || levels->stage->shape.y || levels->stage->shape.x))
    msdag_call_fail (call, "lo", "lo and hi must be real, and no images");
  return call->error ? NULL : levels->stage;
}

static const MsdagValue *
lower_waterfall (MsdagCall *call)
{
  MsdagStage *spectra = get_real_spectra (call, "f");
  const int rows = msdag_call_int (call, "rows", 1, MSDAG_MAX_FRAME_SIDE);
  const double fps = msdag_call_number (call, "fps", 1e-6, 1e9);
  MsdagStage *levels = call->error ? NULL : get_levels (call, spectra);
  if (levels == NULL)
    return NULL;

  const gint64 width = msdag_shape_elements (levels->shape);
  if (width > MSDAG_MAX_FRAME_SIDE)
    return msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "f",
        "this waterfall would be %" G_GINT64_FORMAT " pixels wide, past the limit of %d; "
        "use shorter frames, or slice the spectrum",
        width, MSDAG_MAX_FRAME_SIDE);

  const double each = round (msdag_ratio_value (msdag_stage_rate (levels)) / fps);
  const MsdagValue *row = channels_side_by_side (levels);
  row = msdag_call_operator (
      call, "average", row, msdag_value_number (call->ir, MAX (each, 1)), NULL);
  row = msdag_call_operator (call, "colormap", row, NULL);
  return call->error ? NULL : scroll (row->stage, rows);
}

const MsdagOperator msdag_spectrum_operators[] = {
  { "_periodogram", "f, window, rate", "The power spectral density of each frame, for psd.",
      "in | psd(256)", lower_periodogram },
  { "mel", "p, rate, bands, low=0, high=rate/2",
      "Sums a one-sided power spectrum into Slaney's mel bands, as librosa does by default. `rate` "
      "is that of the samples.",
      "in | frames(400, hop=160) | window | rfft | power | mel(rate(in), 40) | db10", lower_mel },
  { "waterfall", "f, rows, lo, hi, fps=30",
      "Shows spectra as video that scrolls down, averaged to about `fps` rows a second. Colours "
      "run from `lo` to `hi`, which may be any expression, and channels lie side by side.",
      "in | psd(256) | db10 | waterfall(120, -120, -20)", lower_waterfall },
  { NULL },
};
