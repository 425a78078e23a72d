/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a slow value back to the rate that it came from: hold. */
#include "operators/frames/frames.h"

#include "ir/rewrite.h"
#include "operators/anywhere/anywhere.h"
#include "operators/signal/signal.h"
#include "picture/alpha.h"
#include "picture/fields.h"

#include <math.h>

/* The kernel multiplies the two terms of the ratio of rates. */
#define LARGEST_TERM G_MAXINT32

/* The result has the elements of `value`, and the times and the count of `like`. */
static MsdagStage *
at_times_of (MsdagStage *value, MsdagStage *like)
{
  MsdagStage *stage = msdag_stage_move (value, "hold", "return in0 ();");

  stage->like = like;
  stage->pace = like->pace;
  stage->about.framed = like->about.framed;
  stage->about.tail = like->about.tail;
  stage->about.early = like->about.early;
  stage->about.in_bursts = like->about.in_bursts;
  return stage;
}

/* `step` is the items of `slow` for each of `like`. */
static MsdagStage *
hold_stream (MsdagStage *slow, MsdagStage *like, MsdagRatio step)
{
  const double early = (slow->about.early - like->about.early) * msdag_ratio_value (like->pace);
  const gint64 lead = (gint64) fmax (floor (early + 1e-6), 0);
  MsdagStage *stage = at_times_of (slow, like), *alpha = msdag_alpha_get (slow);

  stage->reads[0]->t = MSDAG_SCALED (step.n, step.d, 0, msdag_scale_ceil (lead, step.n, step.d));
  stage->reads[0]->may_end_first = TRUE;
  msdag_stage_use (stage, MSDAG_FRAMES_CODE, "hold");
  msdag_stage_define_int (stage, "P", step.n);
  msdag_stage_define_int (stage, "Q", step.d);
  msdag_stage_define_int (stage, "LEAD", lead);
  /* So that it keeps the input's levels. At an equal rate, a move would pass for a plain copy. */
  stage->as.map.moves = step.n < step.d && msdag_shape_is_image (slow->shape) &&
      msdag_stage_find_moved_input (slow) != NULL;
  stage->about.in_bursts = TRUE;
  stage->about.picture.alpha = alpha != NULL ? hold_stream (alpha, like, step) : NULL;
  return stage;
}

static const MsdagValue *
lower_hold (MsdagCall *call)
{
  MsdagStage *slow = msdag_call_stage (call, "slow"), *like = msdag_call_stream (call, "like");
  if (call->error)
    return NULL;
  if (!msdag_stage_has_time (slow))
    return msdag_value_stage (at_times_of (slow, like));

  const MsdagRatio step =
      msdag_ratio_multiply (slow->pace, msdag_ratio (like->pace.d, like->pace.n));
  if (step.n > step.d)
    return msdag_call_fail (call, "slow",
        "hold takes the slow value first, but this one is %s times as fast as 'like'; swap the "
        "two, or lower its rate with average or decimate",
        msdag_signal_text (call->ir, msdag_ratio_value (step)));
  if (step.d > LARGEST_TERM)
    return msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "slow",
        "the two rates are as %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
        ", past the limit of 2^31 - 1; hold in two steps",
        step.n, step.d);
  /* Shown again and again, two fields would jump back and forth in time. */
  return msdag_value_stage (
      hold_stream (step.n < step.d ? msdag_picture_deinterlace (slow) : slow, like, step));
}

const MsdagOperator msdag_hold_operators[] = {
  { "hold", "slow, like",
      "Repeats each item of `slow` over the items of `like` that it was made from, and so waits "
      "for them. The result is as long as `like`: past the end of `slow`, its last item stays.",
      "0.1 * in / max(hold(sqrt(average(in * in, 480)), in), 0.01)", lower_hold },
  { NULL },
};
