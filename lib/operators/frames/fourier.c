/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fourier transforms along any axes: fft, ifft, rfft, irfft and fftshift. */
#include "operators/frames/frames.h"

#include "operators/signal/signal.h"
#include "picture/describe.h"
#include "picture/fields.h"

#include <math.h>

typedef struct {
  gboolean inverse, real;
} Transform;

static const Transform fft = { FALSE, FALSE }, ifft = { TRUE, FALSE }, rfft = { FALSE, TRUE },
                       irfft = { TRUE, TRUE };

static const MsdagFftKind kinds[] = {
  [MSDAG_FFT_FORWARD] = MSDAG_FFT_FORWARD,
  [MSDAG_FFT_INVERSE] = MSDAG_FFT_INVERSE,
  [MSDAG_FFT_REAL] = MSDAG_FFT_REAL,
};

static gpointer
prepare_fft (const MsdagStage *stage, MsdagDevice *device, gint64 capacity, GError **error)
{
  const MsdagShape input = stage->reads[0]->source->shape;
  const MsdagShape others = { .y = input.y, .x = input.x, .c = input.c };
  const MsdagFftKind *kind = stage->as.opaque.data;

  return msdag_fft_new (
      device, *kind, input.n, (int) msdag_shape_elements (others), capacity, error);
}

static gboolean
run_fft (gpointer plan, const MsdagOpaqueRun *run, GError **error)
{
  return msdag_stream_fft (run->stream, plan, "fft", run->arrays[0], run->out, run->count, error);
}

static void
free_fft (gpointer plan)
{
  msdag_fft_free (plan);
}

static const MsdagOpaque fft_opaque = { prepare_fft, run_fft, free_fft };

MsdagStage *
msdag_frames_transform (MsdagStage *frames, MsdagFftKind kind, int size)
{
  MsdagStage *input = msdag_stage_map_from (frames, MSDAG_FRAMES_CODE, "fft_input");
  input->shape.n = size;
  input->shape.z = kind == MSDAG_FFT_REAL ? 0 : 2;

  MsdagStage *stage = msdag_stage_new (frames->ir, MSDAG_STAGE_OPAQUE, "fft", input);
  msdag_stage_read (stage, input);
  stage->as.opaque.calls = &fft_opaque;
  stage->as.opaque.data = &kinds[kind];
  stage->shape.n = kind == MSDAG_FFT_REAL ? size / 2 + 1 : size;
  stage->shape.z = 2;
  stage->about.transform_size = kind == MSDAG_FFT_INVERSE ? 0 : size;
  stage->about.bins_moved = FALSE;
  if (kind == MSDAG_FFT_REAL)
    stage->about.real_size = size;
  stage->cost = 2.5 * log2 (size + 1);
  if (kind != MSDAG_FFT_INVERSE)
    return stage;

  MsdagStage *scaled = msdag_stage_map (stage, "ifft_scale", "return in0 () * SCALE;");
  msdag_stage_define_float (scaled, "SCALE", 1.0 / size);
  return scaled;
}

static MsdagStage *
to_hartley (MsdagStage *spectra, int size, double scale)
{
  MsdagStage *stage = msdag_stage_map_from (spectra, MSDAG_FRAMES_CODE, "hartley");

  msdag_stage_define_float (stage, "SCALE", scale);
  stage->shape.n = size;
  stage->shape.z = 0;
  stage->cost = 3;
  stage->about.transform_size = stage->about.real_size = 0;
  return stage;
}

/* The Hartley transform is real, and is its own inverse. So a forward real transform does the work,
 * for odd lengths too, and no array is twice the size that it needs to be. */
MsdagStage *
msdag_frames_invert_real (MsdagStage *spectra, int size)
{
  MsdagStage *again = msdag_frames_transform (to_hartley (spectra, size, 1), MSDAG_FFT_REAL, size);
  return to_hartley (again, size, 1.0 / size);
}

/* A map whose code may read `source` anywhere along `axis`. */
static MsdagStage *
map_along (MsdagStage *source, MsdagAxis axis, const char *role, const char *code)
{
  if (axis == MSDAG_AXIS_Y)
    source = msdag_picture_deinterlace (source);

  MsdagStage *stage = msdag_stage_map (source, role, code);
  if (axis <= MSDAG_AXIS_X) {
    *(axis == MSDAG_AXIS_Y ? &stage->reads[0]->y : &stage->reads[0]->x) = MSDAG_ALL;
    msdag_describe_warp (stage);
  }
  return stage;
}

/* Exchanges `axis` and n. Either may be missing. */
static MsdagStage *
swap_with_n (MsdagStage *source, MsdagAxis axis)
{
  if (axis == MSDAG_AXIS_N)
    return source;

  const char name = MSDAG_AXIS_NAMES[axis];
  MsdagStage *stage = map_along (source, axis, "swap_axes",
      msdag_ir_printf (source->ir, "return in0 (%c = n, n = %c);", name, name));
  stage->shape.size[axis] = source->shape.n;
  stage->shape.n = source->shape.size[axis];
  stage->cost = 0;
  return stage;
}

/* The back ends transform along n, the innermost axis. */
static MsdagStage *
transform_along (MsdagStage *f, MsdagAxis axis, Transform how, int size)
{
  const MsdagFftKind kind = how.real ? MSDAG_FFT_REAL
      : how.inverse                  ? MSDAG_FFT_INVERSE
                                     : MSDAG_FFT_FORWARD;
  MsdagStage *rows = swap_with_n (f, axis);
  MsdagStage *result =
      swap_with_n (how.real && how.inverse ? msdag_frames_invert_real (rows, size)
                                           : msdag_frames_transform (rows, kind, size),
          axis);

  if (axis != MSDAG_AXIS_N) {
    result->about.transform_size = f->about.transform_size;
    result->about.bins_moved = f->about.bins_moved;
  }
  return result;
}

/* The one that a real transform halves: the last to be named, as in NumPy. */
static MsdagAxis
get_last_axis (MsdagCall *call, guint axes)
{
  const MsdagValue *over = msdag_call_value (call, "over");
  MsdagAxis last = (MsdagAxis) g_bit_nth_msf (axes, -1);

  for (const char *at = over != NULL ? over->string : ""; *at != '\0'; at++)
    if (g_ascii_isalpha (*at))
      last = (MsdagAxis) (strchr (MSDAG_AXIS_NAMES, *at) - MSDAG_AXIS_NAMES);
  return last;
}

/* The length of the transform along the last axis. */
static int
get_size (MsdagCall *call, const MsdagStage *f, MsdagAxis last)
{
  const int length = f->shape.size[last], known = f->about.real_size;

  if (msdag_call_value (call, "size") != NULL)
    return msdag_call_int (call, "size", 1, MSDAG_MAX_FRAME_SIZE);
  if (call->op->data != &irfft)
    return length;
  return known > 0 && known / 2 + 1 == length ? known : MAX (2 * (length - 1), 1);
}

static const MsdagValue *
lower_transform (MsdagCall *call)
{
  const Transform how = *(const Transform *) call->op->data;
  MsdagStage *f = msdag_call_stream (call, "f");
  const guint axes = msdag_frames_get_axes (call, f);
  if (call->error)
    return NULL;
  if (how.real && !how.inverse && f->shape.z)
    return msdag_call_fail (call, "f", "rfft takes real frames, but these are complex; use fft");

  const MsdagAxis last = get_last_axis (call, axes);
  if (!how.real && axes != 1U << last && msdag_call_value (call, "size") != NULL)
    return msdag_call_fail (call, "size",
        "size is the length along one axis, and this transform has several; call %s once for "
        "each, as in %s(size=256, over='%c')",
        call->op->name, call->op->name, MSDAG_AXIS_NAMES[last]);

  MsdagShape largest = f->shape;
  const int size = largest.size[last] = get_size (call, f, last);
  largest.z = 2;
  if (call->error || !msdag_signal_check_size (call, NULL, largest))
    return NULL;

  if (!how.inverse)
    f = transform_along (f, last, how, size);
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (axis != (int) last && axes & 1U << axis)
      f = transform_along (f, axis, how.inverse ? ifft : fft, f->shape.size[axis]);
  return msdag_value_stage (how.inverse ? transform_along (f, last, how, size) : f);
}

MsdagStage *
msdag_frames_centre (MsdagStage *spectrum, MsdagAxis axis)
{
  const char name = MSDAG_AXIS_NAMES[axis];
  const int length = spectrum->shape.size[axis];
  MsdagStage *stage = map_along (spectrum, axis, "fftshift",
      msdag_ir_printf (spectrum->ir, "return in0 (%c = %c < %d ? %c + %d : %c - %d);", name, name,
          length / 2, name, (length + 1) / 2, name, length / 2));

  stage->about.bins_moved |= axis == MSDAG_AXIS_N;
  return stage;
}

static const MsdagValue *
lower_fftshift (MsdagCall *call)
{
  MsdagStage *f = msdag_call_stream (call, "f");
  const guint axes = msdag_frames_get_axes (call, f);
  if (call->error)
    return NULL;

  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (axes & 1U << axis)
      f = msdag_frames_centre (f, axis);
  return msdag_value_stage (f);
}

const MsdagOperator msdag_fourier_operators[] = {
  { "fft", "f, size=..., over=...",
      "The Fourier transform, of any length and unscaled, as NumPy's. It works along n, or along y "
      "and x of an image, or along the axes that `over` names. With `size`, each frame is first "
      "cut, or padded with zeros.",
      "in | frames(200) | fft(256) | power", lower_transform, &fft },
  { "ifft", "f, size=..., over=...", "The inverse of fft, scaled by 1 / size.",
      "in | frames(256) | fft | power | ifft | real", lower_transform, &ifft },
  { "rfft", "f, size=..., over=...",
      "fft of real frames: the size / 2 + 1 bins from 0 Hz up. Of several axes, the last is "
      "halved.",
      "in | frames(256) | rfft | abs", lower_transform, &rfft },
  { "irfft", "f, size=..., over=...",
      "The inverse of rfft: real frames of `size`. By default that is the length which rfft was "
      "given, or else 2 (bins - 1).",
      "in | frames(256) | rfft | power | irfft(256)", lower_transform, &irfft },
  { "fftshift", "f, over=...",
      "Moves bin 0 to the middle, so that frequency rises along the same axes as in fft.",
      "in | frames(256) | fft | fftshift | abs", lower_fftshift },
  { NULL },
};
