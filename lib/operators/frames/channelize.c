/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A polyphase filter bank: one short filter for each branch, and a transform across them. */
#include "operators/frames/frames.h"

#include "operators/signal/design.h"
#include "operators/signal/signal.h"

#define MAX_COUNT 65536
#define MAX_TAPS (1 << 24)
/* With more, the samples and taps of a GPU's transform no longer stay in its cache. */
#define MOST_FUSED_BRANCHES 128
/* The default filter is flat within 3e-4 up to a third of the spacing from a channel's middle. From
 * two thirds it is 80 dB down, or 73 dB with only two channels. */
#define TAPS_FOR_A_CHANNEL 16
#define KAISER_BETA 8.0

static MsdagStage *
design_taps (MsdagIr *ir, int count, int length)
{
  g_autofree double *taps = msdag_design_kaiser (length, 0.5 / count, KAISER_BETA);
  return msdag_stage_table (ir, (MsdagShape){ .n = length }, taps);
}

/* The low-pass filter, along c or n. */
static MsdagStage *
get_taps (MsdagCall *call, int count)
{
  const MsdagValue *value = msdag_call_value (call, "taps");
  if (value == NULL)
    return design_taps (call->ir, count, TAPS_FOR_A_CHANNEL * count - 1);

  if (value->kind == MSDAG_VALUE_NUMBER) {
    const int length = msdag_call_int (call, "taps", 1, MAX_TAPS);
    if (!call->error && length <= count)
      msdag_call_fail (call, "taps",
          "taps is the length of the whole filter, and must be above the %d channels; for %d on "
          "each channel, write taps=%d * %d",
          count, MAX (length, 2), MAX (length, 2), count);
    return call->error ? NULL : design_taps (call->ir, count, length);
  }

  MsdagStage *taps = msdag_call_stage (call, "taps");
  if (call->error)
    return NULL;

  const MsdagShape shape = taps->shape;
  if (msdag_stage_has_time (taps) || shape.y || shape.x || shape.z || (shape.c > 1 && shape.n > 1))
    msdag_call_fail (call, "taps",
        "taps must be a length, or a low-pass filter as one list of real numbers, such as "
        "load('taps.csv')");
  else if (msdag_shape_elements (shape) > MAX_TAPS)
    msdag_call_fail_as (
        call, MSDAG_ERROR_LIMIT, "taps", "these taps are past the limit of %d", MAX_TAPS);
  return taps;
}

static MsdagStage *
filter_branches (MsdagStage *x, MsdagStage *taps, int count)
{
  const int length = (int) msdag_shape_elements (taps->shape), ahead = (length - 1) / 2;
  const int depth = msdag_divide_up (length, count);
  MsdagStage *stage = msdag_stage_new (x->ir, MSDAG_STAGE_MAP, "branches", x);

  msdag_stage_read_across (stage, x, MSDAG_SCALED (count, 1, ahead + 1 - depth * count, ahead))
      ->ends_short = TRUE;
  msdag_stage_read (stage, taps);
  msdag_stage_use (stage, MSDAG_FRAMES_CODE, "branches");
  msdag_stage_define_int (stage, "TAPS", length);
  msdag_stage_define_int (stage, "AHEAD", ahead);
  msdag_frames_define_loop (stage, depth);
  stage->as.map.keep = count > MOST_FUSED_BRANCHES;
  stage->shape.n = count;
  stage->shape.z = 2;
  return stage;
}

static const MsdagValue *
lower_channelize (MsdagCall *call)
{
  MsdagStage *x = msdag_frames_get_samples (call, "x");
  const int count = msdag_call_int (call, "count", 2, MAX_COUNT);
  MsdagStage *taps = call->error ? NULL : get_taps (call, count);
  if (call->error ||
      !msdag_signal_check_size (call, "count", (MsdagShape){ .c = x->shape.c, .n = count, .z = 2 }))
    return NULL;

  MsdagStage *bins = msdag_frames_transform (filter_branches (x, taps, count), count, FALSE);
  MsdagStage *channels =
      msdag_stage_map (bins, "channels", "return in0 (c = c / in0_SIZE_N, n = c % in0_SIZE_N);");
  channels->shape = (MsdagShape){ .c = MAX (x->shape.c, 1) * count, .z = 2 };
  channels->cost = 0;
  channels->about.transform_size = 0;
  return msdag_value_stage (channels);
}

const MsdagOperator msdag_channelize_operators[] = {
  { "channelize", "x, count, taps=...",
      "Splits a signal into `count` complex channels at 1 / count of its rate, with a polyphase "
      "filter bank of unit gain. Channel k lies at k rate / count, in the order of fft. `taps` is "
      "the low-pass filter, or its length, by default 16 count - 1.",
      "unpack(in, 'cu8', 2.4e6) | channelize(12) | pack('cf32')", lower_channelize },
  { NULL },
};
