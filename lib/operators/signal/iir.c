/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recursive filters: iir, butter, and ema on a signal. */
#include "operators/signal/signal.h"

#include "ir/precision.h"
#include "operators/signal/design.h"
#include "operators/signal/scan.h"

#include <math.h>

#define MAX_BUTTER_ORDER 32

static const MsdagRecurrence section_recurrence = { "section", 6, MSDAG_TYPE_F64, MSDAG_TYPE_F32 };
static const MsdagRecurrence steady_recurrence = { "steady", 9, MSDAG_TYPE_F64, MSDAG_TYPE_F32 };
static const MsdagRecurrence ema_recurrence = { "ema", 4, MSDAG_TYPE_F64, MSDAG_TYPE_F32 };

/* lfilter's two delays, s1 and s2, nearly cancel when the poles are near 1 (or match, near -1), and
 * the powers of its matrix then lose most of their digits. So the state is s1 and s2 + side s1. */
static MsdagStage *
build_section (MsdagStage *x, const MsdagSection *section, gboolean steady)
{
  const double *a = section->a, *b = section->b;
  const double side = a[2] < 0.5 ? 0 : a[1] < 0 ? 1 : -1;
  const double into_first = b[1] - a[1] * b[0], into_second = b[2] - a[2] * b[0];
  /* The last two constants are the state that a steady input of 1 leads to. */
  const double level = steady ? (b[0] + b[1] + b[2]) / (1 + a[1] + a[2]) : 0;
  const double constants[] = { -a[1] - side, 1, -side * (a[1] + side) - a[2], side, into_first,
    into_second + side * into_first, level - b[0], b[2] - a[2] * level + side * (level - b[0]) };

  MsdagStage *result = msdag_scan_build (steady ? &steady_recurrence : &section_recurrence, x,
      msdag_precision_widen (x), msdag_stage_constant (x->ir, b[0]), constants, steady ? 8 : 6);
  result->about.precision.rounded = TRUE;
  /* A running sum grows as `time` does, and may be a phase too. */
  result->about.precision.grows = 1 + a[1] + a[2] == 0;
  return result;
}

static gboolean
starts_steady (MsdagCall *call)
{
  static const char *const starts[] = { "zeros", "steady", NULL };
  return msdag_call_choice (call, "start", starts) == 1;
}

static void
get_coefficients (MsdagCall *call, const char *argument, double coefficients[3])
{
  const MsdagList *list = msdag_call_list (call, argument, 1);

  for (int i = 0; !call->error && i < list->size[0]; i++) {
    if (!isfinite (list->numbers[i]))
      msdag_call_fail (call, argument, "the coefficients in %s must be finite", argument);
    else if (i < 3)
      coefficients[i] = list->numbers[i];
    else if (list->numbers[i] != 0)
      msdag_call_fail (call, argument,
          "iir goes up to second order, three coefficients, but %s has %d; chain one iir for each "
          "second-order section (SciPy's tf2sos gives them), or use butter or fir",
          argument, list->size[0]);
  }
}

static double
largest_pole (const double a[3])
{
  const double discriminant = a[1] * a[1] - 4 * a[2];
  return discriminant < 0 ? sqrt (a[2]) : (fabs (a[1]) + sqrt (discriminant)) / 2;
}

static const MsdagValue *
lower_iir (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const gboolean steady = starts_steady (call);
  MsdagSection section = { 0 };

  get_coefficients (call, "b", section.b);
  get_coefficients (call, "a", section.a);
  if (call->error)
    return NULL;

  const double scale = section.a[0];
  if (scale == 0)
    return msdag_call_fail (call, "a", "the first coefficient in a must not be 0; it is usually 1");
  for (int i = 0; i < 3; i++) {
    section.b[i] /= scale;
    section.a[i] /= scale;
  }
  /* Poles on the unit circle are let through: integrators and resonators have them. */
  if (!(fabs (section.a[2]) <= 1 && fabs (section.a[1]) <= 1 + section.a[2] + 1e-15))
    return msdag_call_fail (call, "a",
        "this filter is unstable, with a pole at radius %s; check that b comes before a, and that "
        "a has SciPy's signs: [1, -0.9] feeds back 0.9 of the last result",
        msdag_signal_text (call->ir, largest_pole (section.a)));
  if (steady && fabs (1 + section.a[1] + section.a[2]) <= 1e-15)
    return msdag_call_fail (call, "start",
        "this filter has a pole at 0 Hz, so it sums a steady input for ever and has no steady "
        "state; leave start out");
  return msdag_value_stage (build_section (x, &section, steady));
}

static const MsdagValue *
lower_butter (MsdagCall *call)
{
  static const char *const kinds[] = { "low", "high", NULL };
  MsdagStage *x = msdag_call_signal (call, "x");
  const double cutoff = msdag_signal_get_edge (call, "cutoff", x);
  const int order = msdag_call_int (call, "order", 1, MAX_BUTTER_ORDER);
  const gboolean high = msdag_call_choice (call, "kind", kinds) == 1;
  const gboolean steady = starts_steady (call);
  if (call->error)
    return NULL;

  for (int i = 0; i < (order + 1) / 2; i++) {
    const MsdagSection section = msdag_design_butterworth (order, i, cutoff, high);
    x = build_section (x, &section, steady);
  }
  return msdag_value_stage (x);
}

static const MsdagValue *
lower_ema (MsdagCall *call)
{
  static const double one = 1;
  MsdagStage *x = msdag_call_signal (call, "x");
  MsdagStage *alpha = msdag_call_stage (call, "alpha");
  MsdagStage *like = msdag_signal_combine (call, x, "alpha", alpha);
  if (call->error)
    return NULL;

  like->code.text = "return in0 ();";
  alpha = like->reads[1]->source;
  return msdag_value_stage (msdag_scan_build (&ema_recurrence, like, x, alpha, &one, 1));
}

const MsdagOperator msdag_signal_iir_operators[] = {
  { "iir", "x, b, a, start='zeros'",
      "A recursive filter of up to second order, as SciPy's lfilter, with coefficients and state "
      "in double precision. Chain several for a higher order. With start='steady', it begins as if "
      "the first sample had always been there.",
      "iir(in, [1, -1], [1, -0.995])", lower_iir },
  { "butter", "x, cutoff, order=2, kind='low', start='zeros'",
      "SciPy's Butterworth filter, 'low' or 'high', as a chain of iir. Its cost does not grow as "
      "the cutoff falls.",
      "butter(in, 20, order=4, kind='high')", lower_butter },
  { "_ema_signal", "x, alpha", "ema of a signal, with its state in double precision.",
      "ema(abs(in), 0.01)", lower_ema },
  { NULL },
};
