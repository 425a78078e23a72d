/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recursive filters: iir, biquad, butter, and ema on a signal. */
#include "operators/signal/signal.h"

#include "ir/precision.h"
#include "operators/signal/design.h"
#include "operators/signal/glide.h"
#include "operators/signal/scan.h"
#include "operators/weights.h"

#include <math.h>

#define MAX_BUTTER_ORDER 32
#define MAX_SECTIONS 64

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

/* The b or the a of a section: up to three members of a row of an argument. */
typedef struct {
  const char *argument;
  MsdagWeights list;
  int row, first;
} Polynomial;

/* Only for constants. */
static double
get_number (const Polynomial *polynomial, int i)
{
  const MsdagWeights *list = &polynomial->list;
  const int column = polynomial->first + i;

  return column < list->columns ? list->numbers[polynomial->row * list->columns + column] : 0;
}

static MsdagStage *
get_coefficient (MsdagIr *ir, const Polynomial *polynomial, int i)
{
  const MsdagWeights *list = &polynomial->list;
  const int column = polynomial->first + i;

  if (list->numbers != NULL || column >= list->columns)
    return msdag_stage_constant (ir, get_number (polynomial, i));

  MsdagStage *stage = msdag_stage_map (list->stage, "coefficient",
      msdag_ir_printf (ir, "return in0 (y = %d, x = %d, c = %d, n = %d);",
          list->rank == 2 ? polynomial->row : column, column, column, column));
  stage->type = MSDAG_TYPE_F64;
  stage->shape = (MsdagShape){ 0 };
  stage->reads[0]->y = stage->reads[0]->x = MSDAG_ALL;
  stage->reads[0]->wide = TRUE;
  return stage;
}

static MsdagWeights
get_coefficients (MsdagCall *call, const char *argument)
{
  const MsdagWeights list = msdag_call_weights (call, argument);

  for (int i = 0; !call->error && list.numbers != NULL && i < list.rows * list.columns; i++)
    if (!isfinite (list.numbers[i]))
      msdag_call_fail (call, argument, "the coefficients in %s must be finite", argument);
  return list;
}

static Polynomial
get_polynomial (MsdagCall *call, const char *argument)
{
  const Polynomial polynomial = { argument, get_coefficients (call, argument) };
  const MsdagWeights *list = &polynomial.list;

  if (!call->error && list->rank > 1)
    msdag_call_fail (call, argument,
        "%s must be a flat list; for a table of sections, write iir(x, sos=...)", argument);
  for (int i = 3; !call->error && i < list->columns; i++)
    if (list->numbers == NULL || list->numbers[i] != 0)
      msdag_call_fail (call, argument,
          "b and a go up to second order, three coefficients, but %s has %d; give the filter as "
          "sections with sos= (SciPy's tf2sos makes them), or use butter or fir",
          argument, list->columns);
  return polynomial;
}

static double
largest_pole (double a1, double a2)
{
  const double discriminant = a1 * a1 - 4 * a2;
  return discriminant < 0 ? sqrt (a2) : (fabs (a1) + sqrt (discriminant)) / 2;
}

/* For constants. Returns whether there is a pole at 0 Hz. */
static gboolean
check_poles (MsdagCall *call, const Polynomial *a, gboolean steady)
{
  const char *what = a->list.rows > 1 ? msdag_ir_printf (call->ir, "the section in row %d", a->row)
                                      : "this filter";
  const double scale = get_number (a, 0);
  if (scale == 0) {
    msdag_call_fail (call, a->argument,
        "in %s, the first coefficient in a must not be 0; it is usually 1", what);
    return FALSE;
  }

  const double a1 = get_number (a, 1) / scale, a2 = get_number (a, 2) / scale;
  /* Poles on the unit circle are let through: integrators and resonators have them. */
  if (!(fabs (a2) <= 1 && fabs (a1) <= 1 + a2 + 1e-15))
    msdag_call_fail (call, a->argument,
        "%s is unstable, with a pole at radius %s; check that b comes before a, and that "
        "a has SciPy's signs: [1, -0.9] feeds back 0.9 of the last result",
        what, msdag_signal_text (call->ir, largest_pole (a1, a2)));
  else if (steady && fabs (1 + a1 + a2) <= 1e-15)
    msdag_call_fail (call, "start",
        "%s has a pole at 0 Hz, so it sums a steady input for ever and has no steady "
        "state; leave start out",
        what);
  return 1 + a1 + a2 == 0;
}

static MsdagStage *
apply_polynomials (
    MsdagCall *call, MsdagStage *x, const Polynomial *b, const Polynomial *a, gboolean steady)
{
  const gboolean sums = !call->error && a->list.numbers != NULL && check_poles (call, a, steady);
  if (call->error)
    return NULL;

  if (b->list.numbers != NULL && a->list.numbers != NULL) {
    MsdagSection section;
    for (int i = 0; i < 3; i++) {
      section.b[i] = get_number (b, i) / get_number (a, 0);
      section.a[i] = get_number (a, i) / get_number (a, 0);
    }
    return build_section (x, &section, steady);
  }

  MsdagStage *coefficients[6];
  for (int i = 0; i < 6; i++)
    coefficients[i] = get_coefficient (call->ir, i < 3 ? b : a, i % 3);
  MsdagStage *result = msdag_glide_build_written (x, coefficients, steady);
  result->about.precision.grows = sums;
  return result;
}

static MsdagStage *
apply_table (MsdagCall *call, MsdagStage *x, gboolean steady)
{
  const MsdagWeights table = get_coefficients (call, "sos");

  if (!call->error && table.columns != 6)
    msdag_call_fail (call, "sos",
        "each row of sos has the six numbers b0, b1, b2, a0, a1 and a2, but these have %d; "
        "save what SciPy gives for output='sos'",
        table.columns);
  if (!call->error && table.rows > MAX_SECTIONS)
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "sos", "%d sections are past the limit of %d",
        table.rows, MAX_SECTIONS);
  for (int row = 0; !call->error && row < table.rows; row++)
    x = apply_polynomials (
        call, x, &(Polynomial){ "sos", table, row }, &(Polynomial){ "sos", table, row, 3 }, steady);
  return call->error ? NULL : x;
}

static const MsdagValue *
lower_iir (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const gboolean steady = starts_steady (call), has_table = msdag_call_value (call, "sos") != NULL;
  const int lists = (msdag_call_value (call, "b") != NULL) + (msdag_call_value (call, "a") != NULL);

  if (lists != (has_table ? 0 : 2))
    return msdag_call_fail (call, NULL,
        "iir needs either both b and a, as in iir(x, [1, -1], [1, -0.995]), or a table of "
        "sections, as in iir(x, sos=load('sos.npy'))");
  if (has_table)
    return msdag_value_stage (apply_table (call, x, steady));

  const Polynomial b = get_polynomial (call, "b"), a = get_polynomial (call, "a");
  return msdag_value_stage (apply_polynomials (call, x, &b, &a, steady));
}

/* A constant, which must lie within [lo, hi], or one number that params change. */
static MsdagStage *
get_setting (MsdagCall *call, const char *argument, double lo, double hi)
{
  const MsdagValue *value = msdag_call_value (call, argument);
  if (call->error)
    return NULL;

  if (value->kind == MSDAG_VALUE_NUMBER)
    return msdag_stage_constant (call->ir, msdag_call_number (call, argument, lo, hi));
  if (value->kind == MSDAG_VALUE_STAGE && !msdag_stage_has_time (value->stage) &&
      msdag_shape_elements (value->stage->shape) == 1)
    return value->stage;
  msdag_call_fail (call, argument, "'%s' of '%s' must be one number or a param, but is %s",
      argument, call->op->name, msdag_value_describe (call->ir, value));
  return NULL;
}

static gboolean
is_constant (const MsdagStage *setting)
{
  return setting->kind == MSDAG_STAGE_CONSTANT;
}

/* In Hz. For a constant, `cutoff` gets the same as a fraction of the rate. */
static MsdagStage *
get_frequency (MsdagCall *call, const char *argument, const MsdagStage *x, double *cutoff)
{
  MsdagStage *hz = get_setting (call, argument, -G_MAXDOUBLE, G_MAXDOUBLE);

  *cutoff = !call->error && is_constant (hz) ? msdag_signal_get_edge (call, argument, x) : 0;
  return hz;
}

static const MsdagValue *
lower_biquad (MsdagCall *call)
{
  /* The last three are other names: butter's, and Web Audio's. */
  static const char *const kinds[] = { "lowpass", "highpass", "peak", "lowshelf", "highshelf",
    "bandpass", "notch", "allpass", "low", "high", "peaking", NULL };
  static const MsdagPrototype prototypes[] = {
    { { 1, 1, 0, 0, 1 } },
    { { 1, 1, 1, 0, 0 } },
    { { 1, 1, 1, 1, 1 }, { 0, -0.5, 0, 1, 0 } },
    { { 1, 1, 1, 1, 1 }, { -0.25, 0, 0, 0.5, 1 } },
    { { 1, 1, 1, 1, 1 }, { 0.25, 0, 1, 0.5, 0 } },
    { { 1, 1, 0, 1, 0 } },
    { { 1, 1, 1, 0, 1 } },
    { { 1, 1, 1, -1, 1 } },
  };
  double cutoff;
  MsdagStage *x = msdag_call_signal (call, "x");
  const MsdagPrototype *prototype =
      &prototypes[msdag_call_choice (call, "kind", kinds) % G_N_ELEMENTS (prototypes)];
  MsdagStage *hz = get_frequency (call, "hz", x, &cutoff);
  MsdagStage *q = get_setting (call, "q", MSDAG_MIN_Q, MSDAG_MAX_Q);
  MsdagStage *gain = get_setting (call, "gain", -MSDAG_MAX_GAIN, MSDAG_MAX_GAIN);
  const gboolean steady = starts_steady (call);
  if (call->error)
    return NULL;

  if (!is_constant (hz) || !is_constant (q) || !is_constant (gain))
    return msdag_value_stage (msdag_glide_build_tuned (x, prototype, hz, q, gain, steady));

  const MsdagSection section =
      msdag_design_tune (prototype, cutoff, q->as.constant, gain->as.constant);
  return msdag_value_stage (build_section (x, &section, steady));
}

static const MsdagValue *
lower_butter (MsdagCall *call)
{
  static const char *const kinds[] = { "low", "high", NULL };
  double cutoff;
  MsdagStage *x = msdag_call_signal (call, "x");
  MsdagStage *hz = get_frequency (call, "cutoff", x, &cutoff);
  const int order = msdag_call_int (call, "order", 1, MAX_BUTTER_ORDER);
  const gboolean high = msdag_call_choice (call, "kind", kinds) == 1;
  const gboolean steady = starts_steady (call);
  if (call->error)
    return NULL;

  for (int i = 0; i < (order + 1) / 2; i++) {
    if (is_constant (hz)) {
      const MsdagSection section = msdag_design_butterworth (order, i, cutoff, high);
      x = build_section (x, &section, steady);
    } else {
      const MsdagPrototype prototype = msdag_design_butterworth_prototype (order, i, high);
      x = msdag_glide_build_tuned (x, &prototype, hz, msdag_stage_constant (call->ir, 1),
          msdag_stage_constant (call->ir, 0), steady);
    }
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
  { "iir", "x, b=..., a=..., start='zeros', sos=...",
      "A recursive filter in double precision: `b` and `a` of up to second order, as SciPy's "
      "lfilter, or a table `sos`, as its sosfilt. Coefficients may be params. With "
      "start='steady', it begins as if the first sample had always been there.",
      "iir(in, [1, -1], [1, -0.995])", lower_iir },
  { "biquad", "x, kind, hz, q=sqrt(0.5), gain=0, start='zeros'",
      "A section of an equaliser: 'lowpass', 'highpass', 'bandpass', 'notch' or 'allpass', or with "
      "a `gain` in dB, 'peak', 'lowshelf' or 'highshelf'. `hz`, `q` and `gain` may be params, and "
      "change without a click.",
      "param bass = 6; biquad(in, 'lowshelf', 120, gain=bass)", lower_biquad },
  { "butter", "x, cutoff, order=2, kind='low', start='zeros'",
      "SciPy's Butterworth filter, 'low' or 'high', as a chain of iir. Its cost does not grow as "
      "the cutoff falls. The cutoff may be a param.",
      "butter(in, 20, order=4, kind='high')", lower_butter },
  { "_ema_signal", "x, alpha", "ema of a signal, with its state in double precision.",
      "ema(abs(in), 0.01)", lower_ema },
  { NULL },
};
