/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fourier transforms along any axes: fft, ifft, rfft, irfft and fftshift. */
#include "operators/frames/frames.h"

#include "operators/anywhere/anywhere.h"
#include "operators/signal/signal.h"
#include "picture/fields.h"

typedef struct {
  gboolean inverse, real;
} Transform;

static const Transform fft = { FALSE, FALSE }, ifft = { TRUE, FALSE }, rfft = { FALSE, TRUE },
                       irfft = { TRUE, TRUE };

static MsdagStage *
transform (MsdagStage *frames, Transform how, int size)
{
  MsdagStage *stage = msdag_stage_new (frames->ir, MSDAG_STAGE_FILTER, "fft", frames);

  msdag_stage_read (stage, frames);
  stage->as.filter = (MsdagFilterDetails){ MSDAG_FILTER_FOURIER, .length = size,
    .inverse = how.inverse, .real = how.real };
  stage->shape.n = how.real && !how.inverse ? size / 2 + 1 : size;
  stage->shape.z = how.real && how.inverse ? 0 : 2;
  stage->about.transform_size = how.inverse ? 0 : size;
  stage->about.bins_moved = FALSE;
  if (how.real)
    stage->about.real_size = how.inverse ? 0 : size;
  return stage;
}

MsdagStage *
msdag_frames_transform (MsdagStage *frames, int size, gboolean real)
{
  return transform (frames, real ? rfft : fft, size);
}

MsdagStage *
msdag_frames_invert (MsdagStage *spectra, int size, gboolean real)
{
  return transform (spectra, real ? irfft : ifft, size);
}

/* Work along y would mix the two fields of an interlaced frame. */
static MsdagStage *
prepare_along (MsdagStage *f, MsdagAxis axis)
{
  return axis == MSDAG_AXIS_Y ? msdag_picture_deinterlace (f) : f;
}

/* Transforms work along n, the innermost axis. Any other changes places with it. */
static MsdagStage *
transform_along (MsdagStage *f, MsdagAxis axis, Transform how, int size)
{
  const MsdagAxisList from = { 2, { axis, MSDAG_AXIS_N } }, to = { 2, { MSDAG_AXIS_N, axis } };
  MsdagStage *rows = msdag_stage_rename (prepare_along (f, axis), &from, &to);

  rows = transform (rows, how, size);
  if (axis == MSDAG_AXIS_N)
    return rows;

  MsdagStage *result = msdag_stage_rename (rows, &from, &to);
  msdag_describe_reordering (result, 1U << axis);
  result->about.transform_size = f->about.transform_size;
  result->about.bins_moved = f->about.bins_moved;
  return result;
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
  const MsdagAxisList over = msdag_frames_get_axes (call, f);
  if (call->error)
    return NULL;
  if (how.real && !how.inverse && f->shape.z)
    return msdag_call_fail (call, "f", "rfft takes real frames, but these are complex; use fft");

  /* As in NumPy, a real transform halves the last axis that is named. */
  const MsdagAxis last = over.axes[over.count - 1];
  if (!how.real && over.count > 1 && msdag_call_value (call, "size") != NULL)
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
  for (int i = 0; i < over.count - 1; i++)
    f = transform_along (f, over.axes[i], how.inverse ? ifft : fft, f->shape.size[over.axes[i]]);
  return msdag_value_stage (how.inverse ? transform_along (f, last, how, size) : f);
}

MsdagStage *
msdag_frames_centre (MsdagStage *spectrum, MsdagAxis axis)
{
  const char name = MSDAG_AXIS_NAMES[axis];
  const int length = spectrum->shape.size[axis];
  MsdagStage *stage = msdag_stage_map (prepare_along (spectrum, axis), "fftshift",
      msdag_ir_printf (spectrum->ir, "return in0 (%c = %c < %d ? %c + %d : %c - %d);", name, name,
          length / 2, name, (length + 1) / 2, name, length / 2));

  msdag_read_all_along (stage->reads[0], 1U << axis);
  msdag_describe_reordering (stage, 1U << axis);
  return stage;
}

static const MsdagValue *
lower_fftshift (MsdagCall *call)
{
  MsdagStage *f = msdag_call_stream (call, "f");
  const MsdagAxisList over = msdag_frames_get_axes (call, f);
  if (call->error)
    return NULL;

  for (int i = 0; i < over.count; i++)
    f = msdag_frames_centre (f, over.axes[i]);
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
