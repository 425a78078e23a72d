/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two algorithms of a Fourier transform: generated code, and the back end's library. */
#include "filters/algorithms.h"

#include <math.h>

#define CODE "filters/fourier.cu"
/* As in the butterflies: what a thread holds, and what a group does. */
#define RADIX 16
#define MOST_POINTS 4096

static const MsdagFftKind kinds[] = {
  [MSDAG_FFT_FORWARD] = MSDAG_FFT_FORWARD,
  [MSDAG_FFT_INVERSE] = MSDAG_FFT_INVERSE,
  [MSDAG_FFT_REAL] = MSDAG_FFT_REAL,
};

static gpointer
prepare_fft (const MsdagStage *stage, const MsdagOpaqueSetup *setup, GError **error)
{
  const MsdagShape input = stage->reads[0]->source->shape;
  const MsdagShape others = { .y = input.y, .x = input.x, .c = input.c };
  const MsdagFftKind *kind = stage->as.opaque.data;

  return msdag_fft_new (
      setup->device, *kind, input.n, (int) msdag_shape_elements (others), setup->capacity, error);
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

static MsdagStage *
call_library (MsdagStage *frames, MsdagFftKind kind, int size)
{
  MsdagStage *input = msdag_stage_map_from (frames, CODE, "fft_input");
  input->shape.n = size;
  input->shape.z = kind == MSDAG_FFT_REAL ? 0 : 2;

  MsdagStage *stage = msdag_stage_new (frames->ir, MSDAG_STAGE_OPAQUE, "fft", input);
  msdag_stage_read (stage, input);
  stage->as.opaque.calls = &fft_opaque;
  stage->as.opaque.data = &kinds[kind];
  stage->shape.n = kind == MSDAG_FFT_REAL ? size / 2 + 1 : size;
  stage->shape.z = 2;
  stage->cost = 2.5 * log2 (size + 1);
  return stage;
}

static MsdagStage *
to_hartley (MsdagStage *spectra, int size, double scale)
{
  MsdagStage *stage = msdag_stage_map_from (spectra, CODE, "hartley");

  msdag_stage_define_float (stage, "SCALE", scale);
  stage->shape.n = size;
  stage->shape.z = 0;
  stage->cost = 3;
  return stage;
}

MsdagStage *
msdag_fourier_by_library (const MsdagStage *filter)
{
  const MsdagFilterDetails how = filter->as.filter;
  MsdagStage *source = filter->reads[0]->source;

  if (!how.inverse)
    return call_library (source, how.real ? MSDAG_FFT_REAL : MSDAG_FFT_FORWARD, how.length);
  /* The Hartley transform is real, and is its own inverse. So a forward real transform does the
   * work, for odd lengths too, and no array is twice the size that it needs to be. */
  if (how.real)
    return to_hartley (
        call_library (to_hartley (source, how.length, 1), MSDAG_FFT_REAL, how.length), how.length,
        1.0 / how.length);

  MsdagStage *scaled = msdag_stage_map (
      call_library (source, MSDAG_FFT_INVERSE, how.length), "ifft_scale", "return in0 () * SCALE;");
  msdag_stage_define_float (scaled, "SCALE", 1.0 / how.length);
  return scaled;
}

static void
set_factor (float *factor, double turns)
{
  factor[0] = (float) cos (2 * G_PI * turns);
  factor[1] = (float) -sin (2 * G_PI * turns);
}

/* STAGE (fft) has their order. */
static MsdagStage *
tabulate_twiddles (MsdagIr *ir, int points)
{
  const int count = 2 * points + points / 2 + 1;
  float (*factors)[2] = msdag_ir_alloc0 (ir, sizeof *factors * count);

  for (int sorted = RADIX; sorted < points; sorted *= RADIX) {
    const int length = MIN (sorted * RADIX, points);

    for (int r = 0; r * sorted < length; r++)
      for (int turn = 0; turn < sorted; turn++)
        set_factor (factors[length + r * sorted + turn], (double) r * turn / length);
  }
  for (int k = 0; k <= points / 2; k++)
    set_factor (factors[2 * points + k], 0.5 * k / points);
  return msdag_stage_typed_table (ir, (MsdagShape){ .n = count, .z = 2 }, MSDAG_TYPE_F32, factors);
}

/* Generated code fuses with what it reads, and so saves a pass over memory. */
MsdagStage *
msdag_fourier_in_groups (const MsdagStage *filter)
{
  const MsdagFilterDetails how = filter->as.filter;
  const int points = how.real ? how.length / 2 : how.length;
  MsdagStage *source = filter->reads[0]->source;

  if (how.length != msdag_power_of_two (how.length) || points < RADIX || points > MOST_POINTS)
    return msdag_fourier_by_library (filter);

  MsdagStage *twiddles = tabulate_twiddles (filter->ir, points);
  MsdagStage *stage = msdag_stage_new (filter->ir, MSDAG_STAGE_GROUP, "fft", source);
  const MsdagShape others = { .y = filter->shape.y, .x = filter->shape.x, .c = filter->shape.c };

  stage->shape = filter->shape;
  msdag_stage_read (stage, source)->runs = 0.5;
  msdag_stage_read (stage, twiddles);
  msdag_stage_use (stage, CODE, "fft");
  stage->code.file = MSDAG_BUTTERFLIES;
  msdag_stage_define_int (stage, "POINTS", points);
  msdag_stage_define_int (stage, "REAL", how.real);
  msdag_stage_define_int (stage, "INVERSE", how.inverse);
  msdag_stage_define_float (stage, "SCALE", how.inverse ? 1.0 / how.length : how.real ? 0.5 : 1);
  stage->cost = 1.5 * log2 (points);
  stage->as.group.groups = (double) msdag_shape_elements (others) * points / MOST_POINTS;
  return stage;
}
