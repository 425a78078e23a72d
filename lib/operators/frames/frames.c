/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames and their transforms: frames, window, fft, ifft, rfft and fftshift. */
#include "operators/frames/frames.h"

#include "ir/precision.h"
#include "operators/signal/design.h"
#include "operators/signal/signal.h"

#include <math.h>

#define MAX_FRAME_SIZE (1 << 24)

static const MsdagValue *
lower_frames (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const int size = msdag_call_int (call, "size", 1, MAX_FRAME_SIZE);
  const int hop = msdag_call_int (call, "hop", 1, G_MAXINT);
  if (call->error)
    return NULL;
  if (x->shape.n)
    return msdag_call_fail (call, "x",
        "this signal is in frames already, of %d; reduce each to a number first, as with rms",
        x->shape.n);

  MsdagShape shape = x->shape;
  shape.n = size;
  if (!msdag_signal_check_size (call, "size", shape))
    return NULL;

  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "frames", x);
  msdag_stage_read_across (stage, x, MSDAG_SCALED (hop, 1, 0, size - 1));
  msdag_stage_define_int (stage, "HOP", hop);
  stage->code.text = "return in0 (t = t * HOP + n);";
  stage->shape = shape;
  stage->about.framed = TRUE;
  stage->about.transform_size = 0;
  msdag_precision_follow (stage);
  return msdag_value_stage (stage);
}

MsdagStage *
msdag_frames_weigh (MsdagStage *frames, const double *window)
{
  MsdagStage *table = msdag_stage_table (frames->ir, (MsdagShape){ .n = frames->shape.n }, window);
  MsdagStage *stage = msdag_stage_map (frames, "window", "return in0 () * in1 ();");

  msdag_stage_read (stage, table);
  return stage;
}

static const MsdagValue *
lower_window (MsdagCall *call)
{
  MsdagStage *frames = msdag_signal_get_frames (call, "f");
  const int which = msdag_call_choice (call, "name", msdag_window_names);
  if (call->error)
    return NULL;

  g_autofree double *window = msdag_design_window (which, frames->shape.n);
  return msdag_value_stage (msdag_frames_weigh (frames, window));
}

static const MsdagFftKind kinds[] = {
  [MSDAG_FFT_FORWARD] = MSDAG_FFT_FORWARD,
  [MSDAG_FFT_INVERSE] = MSDAG_FFT_INVERSE,
  [MSDAG_FFT_REAL] = MSDAG_FFT_REAL,
};

static gpointer
prepare_fft (const MsdagStage *stage, MsdagDevice *device, gint64 capacity, GError **error)
{
  const MsdagShape input = stage->reads[0]->source->shape;
  const MsdagFftKind *kind = stage->as.opaque.data;
  return msdag_fft_new (device, *kind, input.n, MAX (input.c, 1), capacity, error);
}

static gboolean
run_fft (gpointer fft, const MsdagOpaqueRun *run, GError **error)
{
  return msdag_stream_fft (run->stream, fft, "fft", run->arrays[0], run->out, run->count, error);
}

static void
free_fft (gpointer fft)
{
  msdag_fft_free (fft);
}

static const MsdagOpaque fft_opaque = { prepare_fft, run_fft, free_fft };

MsdagStage *
msdag_frames_transform (MsdagStage *frames, MsdagFftKind kind, int size)
{
  MsdagStage *input = msdag_stage_map (frames, "fft_input", NULL);
  msdag_stage_use (input, MSDAG_FRAMES_CODE, "fft_input");
  input->shape.n = size;
  input->shape.z = kind == MSDAG_FFT_REAL ? 0 : 2;

  MsdagStage *fft = msdag_stage_new (frames->ir, MSDAG_STAGE_OPAQUE, "fft", input);
  msdag_stage_read (fft, input);
  fft->as.opaque.calls = &fft_opaque;
  fft->as.opaque.data = &kinds[kind];
  fft->shape.n = kind == MSDAG_FFT_REAL ? size / 2 + 1 : size;
  fft->shape.z = 2;
  fft->about.transform_size = kind == MSDAG_FFT_INVERSE ? 0 : size;
  fft->about.bins_moved = FALSE;
  fft->cost = 2.5 * log2 (size + 1);
  if (kind != MSDAG_FFT_INVERSE)
    return fft;

  MsdagStage *scaled = msdag_stage_map (fft, "ifft_scale", "return in0 () * SCALE;");
  msdag_stage_define_float (scaled, "SCALE", 1.0 / size);
  return scaled;
}

static const MsdagValue *
lower_transform (MsdagCall *call)
{
  const MsdagFftKind kind = *(const MsdagFftKind *) call->op->data;
  MsdagStage *frames = msdag_signal_get_frames (call, "f");
  const int given =
      msdag_call_value (call, "size") ? msdag_call_int (call, "size", 1, MAX_FRAME_SIZE) : 0;
  if (call->error)
    return NULL;
  if (kind == MSDAG_FFT_REAL && frames->shape.z)
    return msdag_call_fail (call, "f", "rfft takes real frames, but these are complex; use fft");

  const MsdagShape shape = { .c = frames->shape.c, .n = given ? given : frames->shape.n, .z = 2 };
  if (!msdag_signal_check_size (call, NULL, shape))
    return NULL;
  return msdag_value_stage (msdag_frames_transform (frames, kind, shape.n));
}

MsdagStage *
msdag_frames_centre (MsdagStage *spectrum)
{
  MsdagStage *stage = msdag_stage_map (spectrum, "fftshift",
      "return in0 (n = n < SIZE_N / 2 ? n + (SIZE_N + 1) / 2 : n - SIZE_N / 2);");

  stage->about.bins_moved = TRUE;
  return stage;
}

static const MsdagValue *
lower_fftshift (MsdagCall *call)
{
  MsdagStage *spectrum = msdag_signal_get_frames (call, "f");
  return call->error ? NULL : msdag_value_stage (msdag_frames_centre (spectrum));
}

const MsdagOperator msdag_frame_operators[] = {
  { "frames", "x, size, hop=size",
      "Gathers samples into frames along n, one every `hop` samples. Only whole frames come out.",
      "in | frames(256, hop=128) | rms", lower_frames },
  { "window", "f, name='hann'",
      "Multiplies each frame by a periodic window, as SciPy's get_window: 'hann', 'hamming', "
      "'blackman', 'blackmanharris', 'flattop' or 'boxcar'.",
      "in | frames(256) | window('blackman') | rfft | abs", lower_window },
  { "fft", "f, size=...",
      "The Fourier transform along n, of any length and unscaled, as NumPy's. With `size`, each "
      "frame is first cut, or padded with zeros.",
      "in | frames(200) | fft(256) | power", lower_transform, &kinds[MSDAG_FFT_FORWARD] },
  { "ifft", "f, size=...", "The inverse of fft, scaled by 1 / size.",
      "in | frames(256) | fft | power | ifft | real", lower_transform, &kinds[MSDAG_FFT_INVERSE] },
  { "rfft", "f, size=...", "fft of real frames: the size / 2 + 1 bins from 0 Hz up.",
      "in | frames(256) | rfft | abs", lower_transform, &kinds[MSDAG_FFT_REAL] },
  { "fftshift", "f", "Moves bin 0 to the middle, so that frequency rises along n.",
      "in | frames(256) | fft | fftshift | abs", lower_fftshift },
  { NULL },
};
