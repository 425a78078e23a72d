/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From frames back to a signal: unframe, and the pair stft and istft. */
#include "operators/frames/frames.h"

#include "operators/anywhere/anywhere.h"
#include "operators/signal/design.h"
#include "operators/signal/signal.h"

#include <math.h>

/* istft divides by a sum of squared weights, and windows peak at 1. Below this, it would raise a
 * sample's rounding error, and any change to its spectra, more than a hundredfold. */
#define LEAST_ENERGY 1e-4

/* A stage with one item for each of the samples that centred `frames` stand for at this `pace`. */
static MsdagStage *
count_samples (MsdagStage *frames, MsdagRatio pace)
{
  MsdagStage *streams[] = { msdag_stage_at_pace (frames->about.framing.signal, pace), frames };

  msdag_streams_extend_to_longest (streams, G_N_ELEMENTS (streams));
  return streams[0];
}

/* The place in a centred frame that lies at its own time. Frames that have grown but keep their hop
 * were padded at the end, as by rfft with a size, which leaves that place where it was. */
static int
find_middle (const MsdagStage *frames, int hop)
{
  const MsdagFraming framing = frames->about.framing;

  return (hop == framing.hop ? MIN (frames->shape.n, framing.size) : frames->shape.n) / 2;
}

/* Centred frames have their middles `hop` apart from sample 0, and end with their signal. Others
 * have their starts there, and end with the last frame. `window` is a table or NULL. */
static MsdagStage *
overlap_add (MsdagStage *frames, int hop, MsdagStage *window)
{
  const MsdagStage *signal = frames->about.framing.signal;
  const int size = frames->shape.n, depth = msdag_divide_up (size, hop);
  const int lead = signal != NULL ? find_middle (frames, hop) : 0;
  MsdagStage *stage = msdag_stage_new (frames->ir, MSDAG_STAGE_MAP, "overlap_add", frames);
  MsdagRead *read = msdag_stage_read_across (
      stage, frames, MSDAG_SCALED (1, hop, 1 - depth, msdag_divide_up (lead, hop)));
  MsdagDescription *about = &stage->about;

  if (window != NULL)
    msdag_stage_read (stage, window);
  msdag_stage_use (stage, MSDAG_FRAMES_CODE, "overlap_add");
  msdag_stage_define_int (stage, "HOP", hop);
  msdag_stage_define_int (stage, "LEAD", lead);
  msdag_stage_define (stage, "WEIGHT", window != NULL ? "in1 (n = place)" : "1");
  msdag_stage_define (stage, "RESULT", "sum");
  msdag_frames_define_loop (stage, depth);
  stage->shape.n = 0;

  about->framing = (MsdagFraming){ 0 };
  about->transform_size = about->real_size = 0;
  about->framed = signal != NULL && signal->about.framed;
  if (signal != NULL) {
    stage->like = count_samples (frames, stage->pace);
    read->may_end_first = TRUE;
    about->early = signal->about.early;
  } else {
    read->ends_short = TRUE;
    read->tail = MAX (size - hop, 0);
  }
  return stage;
}

static const MsdagValue *
lower_unframe (MsdagCall *call)
{
  MsdagStage *frames = msdag_signal_get_frames (call, "f");
  if (call->error)
    return NULL;

  const int hop = msdag_call_value (call, "hop") != NULL
      ? msdag_call_int (call, "hop", 1, MSDAG_MAX_FRAME_SIZE)
      : frames->shape.n;
  return call->error ? NULL : msdag_value_stage (overlap_add (frames, hop, NULL));
}

static const MsdagValue *
lower_stft (MsdagCall *call)
{
  MsdagStage *x = msdag_frames_get_samples (call, "x");
  const int size = msdag_call_int (call, "size", 1, MSDAG_MAX_FRAME_SIZE);
  msdag_call_int (call, "hop", 1, MSDAG_MAX_FRAME_SIZE);
  const int which = msdag_call_choice (call, "window", msdag_window_names);
  const MsdagValue *frames = msdag_call_operator (call, "frames", msdag_call_value (call, "x"),
      msdag_call_value (call, "size"), msdag_call_value (call, "hop"),
      msdag_call_value (call, "pad"), NULL);
  if (call->error ||
      !msdag_signal_check_size (call, "size", (MsdagShape){ .c = x->shape.c, .n = size, .z = 2 }))
    return NULL;

  const double *window = msdag_ir_own (call->ir, msdag_design_window (which, size), g_free);
  MsdagStage *spectra = msdag_frames_transform (
      msdag_frames_weigh (frames->stage, MSDAG_AXIS_N, window), size, !x->shape.z);
  spectra->about.framing.window = window;
  return msdag_value_stage (spectra);
}

/* The least sum of squared weights that a sample gets from the two frames whose middles it lies
 * between. In a short stream there are no others, and a sample on the last middle has only one. */
static double
find_least_energy (const double *window, int size, int hop)
{
  double least = window[size / 2] * window[size / 2];

  for (int place = size / 2; place < size / 2 + hop; place++) {
    const double earlier = place < size ? window[place] : 0;
    const double later = place >= hop ? window[place - hop] : 0;
    least = fmin (least, earlier * earlier + later * later);
  }
  return least;
}

static void
check_invertible (MsdagCall *call, const MsdagStage *spectra)
{
  const MsdagFraming framing = spectra->about.framing;
  if (framing.window == NULL || spectra->shape.n == 0) {
    msdag_call_fail (call, "s",
        "istft takes the result of stft, or arithmetic on it, and this is neither; put "
        "stft(size, hop) before it, or go back with irfft and unframe");
    return;
  }

  const int bins = framing.signal->shape.z ? framing.size : framing.size / 2 + 1;
  const MsdagRatio pace = msdag_ratio_multiply (spectra->pace, msdag_ratio (framing.hop, 1));
  int hop = framing.hop;
  while (hop > 1 && find_least_energy (framing.window, framing.size, hop) < LEAST_ENERGY)
    hop = MAX (MIN (hop, framing.size) / 2, 1);

  if (spectra->shape.n != bins)
    msdag_call_fail (call, "s",
        "istft needs all %d bins that stft made, but this is %s; to remove bins, multiply them by "
        "0",
        bins, msdag_stage_shape_text (spectra));
  else if (!msdag_ratio_equal (pace, framing.signal->pace))
    msdag_call_fail (call, "s",
        "istft needs one spectrum for each that stft made, but their rate has changed; bring it "
        "back with hold, or use irfft and unframe");
  else if (hop != framing.hop)
    msdag_call_fail (call, "s",
        "this stft cannot be inverted: with frames of %d and hop=%d, its window leaves some "
        "samples almost no weight; give stft a smaller hop, such as %d",
        framing.size, framing.hop, hop);
}

/* Griffin and Lim's least-squares inverse: each frame is weighted once more, and each sample is
 * divided by the squares of the weights that it got. */
static const MsdagValue *
lower_istft (MsdagCall *call)
{
  MsdagStage *spectra = msdag_call_signal (call, "s");
  if (!call->error)
    check_invertible (call, spectra);
  if (call->error)
    return NULL;

  const MsdagFraming framing = spectra->about.framing;
  MsdagStage *stage = overlap_add (
      msdag_frames_invert (spectra, framing.size, !framing.signal->shape.z), framing.hop,
      msdag_stage_table (call->ir, (MsdagShape){ .n = framing.size }, framing.window));
  /* The floor matters only if arithmetic with a shorter stream has cost the last frames. */
  msdag_stage_define (stage, "RESULT", "sum / fmaxf (energy, FLOOR)");
  msdag_stage_define_float (
      stage, "FLOOR", find_least_energy (framing.window, framing.size, framing.hop));
  stage->about.logarithmic = framing.signal->about.logarithmic;
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_overlap_operators[] = {
  { "unframe", "f, hop=...",
      "Overlap-add: lays frames `hop` samples apart, by default their size, and sums them into a "
      "signal. Frames that were made with `pad` go back to their own time, and end with their "
      "signal.",
      "in | frames(256, hop=128, pad='zeros') | window | unframe(hop=128)", lower_unframe },
  { "stft", "x, size, hop, window='hann', pad='zeros'",
      "The short-time Fourier transform: centred frames, a window, and rfft, or fft for a complex "
      "signal. It is unscaled, and has the frames of SciPy's stft.",
      "in | stft(512, 128) | abs", lower_stft },
  { "istft", "s",
      "The inverse of stft, which returns every sample in its time. It knows the size, hop and "
      "window from `s`, which may have been through arithmetic.",
      "s = stft(in, 512, 128); istft(s * (abs(s) > 0.1))", lower_istft },
  { NULL },
};
