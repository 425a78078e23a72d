/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Signals section of the reference, and the helpers that its operators share. */
#include "operators/signal/signal.h"

static const MsdagOperator *const tables[] = { msdag_signal_byte_operators,
  msdag_signal_fir_operators, msdag_signal_iir_operators, msdag_signal_shift_operators, NULL };

const MsdagOperatorGroup msdag_signal_operators = { "Signals", tables };

const char *
msdag_signal_text (MsdagIr *ir, double number)
{
  char *text = msdag_ir_alloc0 (ir, G_ASCII_DTOSTR_BUF_SIZE);
  return g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, "%.10g", number);
}

double
msdag_signal_get_edge (MsdagCall *call, const char *argument, const MsdagStage *x)
{
  const double hz = msdag_call_number (call, argument, -G_MAXDOUBLE, G_MAXDOUBLE);
  if (call->error)
    return 0;

  const double rate = msdag_ratio_value (msdag_stage_rate (x));
  if (hz <= 0)
    msdag_call_fail (call, argument, "%s is a frequency in Hz, and must be above 0", argument);
  else if (hz >= rate / 2)
    msdag_call_fail (call, argument,
        "%s Hz is not below the Nyquist frequency, which is %s Hz at %s samples a second; "
        "lower it, or filter before the rate drops",
        msdag_signal_text (call->ir, hz), msdag_signal_text (call->ir, rate / 2),
        msdag_signal_text (call->ir, rate));
  return hz / rate;
}

MsdagStage *
msdag_signal_get_frames (MsdagCall *call, const char *argument)
{
  MsdagStage *frames = msdag_call_signal (call, argument);

  if (!call->error && frames->shape.n == 0)
    msdag_call_fail (call, argument, MSDAG_NEEDS_FRAMES);
  return call->error ? NULL : frames;
}

gboolean
msdag_signal_check_size (MsdagCall *call, const char *argument, MsdagShape shape)
{
  if (msdag_shape_elements (shape) <= MSDAG_MAX_ITEM_ELEMENTS)
    return TRUE;

  g_autofree char *text = msdag_shape_to_string (shape);
  msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, argument,
      "an item of %s is past the limit of 2^30 numbers; ask for a smaller one", text);
  return FALSE;
}

MsdagStage *
msdag_signal_combine (MsdagCall *call, MsdagStage *x, const char *argument, MsdagStage *other)
{
  if (call->error)
    return NULL;
  if (other->shape.z || other->shape.y || other->shape.x) {
    g_autofree char *text = msdag_shape_to_string (other->shape);
    msdag_call_fail (call, argument, "%s must be real and no image, but is %s", argument, text);
    return NULL;
  }

  MsdagStage *stage = msdag_call_combine (call, "combine", (MsdagStage *[]){ x, other }, 2);
  if (stage)
    stage->type = MSDAG_TYPE_F32;
  return stage;
}

int
msdag_signal_share (int total, int most)
{
  return msdag_divide_up (total, msdag_divide_up (total, most));
}
