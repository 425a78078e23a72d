/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* C's arithmetic on ranges of numbers. */
#include "operators/user/reach/range.h"

#include <math.h>
#include <string.h>

MsdagRange
msdag_range_unknown (MsdagCType type)
{
  return (MsdagRange){ -INFINITY, INFINITY, type, MSDAG_RANGE_VARIES };
}

static gboolean
is_one_number (MsdagRange range)
{
  return range.lo == range.hi;
}

/* Rounds as the type does. An infinite end means that there is no bound on that side. */
static MsdagRange
make (double lo, double hi, MsdagCType type, MsdagCertainty certainty)
{
  if (isnan (lo) || isnan (hi) || lo == INFINITY || hi == -INFINITY)
    return msdag_range_unknown (type);
  if (type == MSDAG_C_INT) {
    const gboolean wraps =
        (isfinite (lo) && fabs (lo) > G_MAXINT) || (isfinite (hi) && fabs (hi) > G_MAXINT);

    if (wraps)
      return msdag_range_unknown (type);
    return (MsdagRange){ trunc (lo), trunc (hi), type, certainty };
  }
  if (type == MSDAG_C_FLOAT && fabs (lo) < FLT_MAX)
    lo = (float) lo;
  if (type == MSDAG_C_FLOAT && fabs (hi) < FLT_MAX)
    hi = (float) hi;
  return (MsdagRange){ lo, hi, type, certainty };
}

MsdagRange
msdag_range_of (double number, MsdagCType type)
{
  return make (number, number, type, MSDAG_RANGE_EXACT);
}

MsdagRange
msdag_range_convert (MsdagRange range, MsdagCType type)
{
  return make (range.lo, range.hi, type, range.certainty);
}

MsdagRange
msdag_range_join (MsdagRange a, MsdagRange b)
{
  return (MsdagRange){ fmin (a.lo, b.lo), fmax (a.hi, b.hi), MAX (a.type, b.type),
    MAX (a.certainty, b.certainty) };
}

/* Two ranges may move together, as in i - i, so the ends of their result are only bounds. */
static MsdagRange
result_of (MsdagRange a, MsdagRange b, double lo, double hi)
{
  const MsdagCertainty least =
      is_one_number (a) || is_one_number (b) ? MSDAG_RANGE_EXACT : MSDAG_RANGE_BOUNDED;

  return make (lo, hi, MAX (a.type, b.type), MAX (least, MAX (a.certainty, b.certainty)));
}

static MsdagRange
as_bounds (MsdagRange range)
{
  range.certainty = MAX (range.certainty, MSDAG_RANGE_BOUNDED);
  return range;
}

/* For a function whose least and greatest values lie at the ends of both ranges. */
static MsdagRange
at_corners (double (*function) (double a, double b), MsdagRange a, MsdagRange b)
{
  const double values[] = { function (a.lo, b.lo), function (a.lo, b.hi), function (a.hi, b.lo),
    function (a.hi, b.hi) };
  double lo = INFINITY, hi = -INFINITY;

  for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
    if (isnan (values[i]))
      return msdag_range_unknown (MAX (a.type, b.type));
    lo = fmin (lo, values[i]);
    hi = fmax (hi, values[i]);
  }
  return result_of (a, b, lo, hi);
}

static double
multiply (double a, double b)
{
  return a == 0 || b == 0 ? 0 : a * b;
}

static double
divide (double a, double b)
{
  return a / b;
}

static double
shift_left (double a, double b)
{
  return multiply (a, exp2 (b));
}

static double
shift_right (double a, double b)
{
  return floor (a / exp2 (b));
}

static MsdagRange
remainder_of (MsdagRange a, MsdagRange b)
{
  const double most = fmax (-b.lo, b.hi) - (MAX (a.type, b.type) == MSDAG_C_INT ? 1 : 0);

  if (is_one_number (a) && is_one_number (b))
    return at_corners (fmod, a, b);
  return as_bounds (result_of (
      a, b, fmax (fmin (a.lo, 0), -fmax (most, 0)), fmin (fmax (a.hi, 0), fmax (most, 0))));
}

static MsdagRange
combine_bits (MsdagCOperator op, MsdagRange a, MsdagRange b)
{
  a = msdag_range_convert (a, MSDAG_C_INT);
  b = msdag_range_convert (b, MSDAG_C_INT);
  if (is_one_number (a) && is_one_number (b)) {
    const int x = (int) a.lo, y = (int) b.lo;
    const double bits = op == MSDAG_C_BIT_AND ? x & y : op == MSDAG_C_BIT_OR ? x | y : x ^ y;

    return result_of (a, b, bits, bits);
  }
  if (op == MSDAG_C_BIT_AND && (a.lo >= 0 || b.lo >= 0))
    return as_bounds (
        result_of (a, b, 0, fmin (a.lo >= 0 ? a.hi : INFINITY, b.lo >= 0 ? b.hi : INFINITY)));
  if (a.lo >= 0 && b.lo >= 0)
    return as_bounds (result_of (a, b, 0, a.hi + b.hi));
  return msdag_range_unknown (MSDAG_C_INT);
}

MsdagCOperator
msdag_comparison_negate (MsdagCOperator op)
{
  static const MsdagCOperator opposites[] = { MSDAG_C_AT_LEAST, MSDAG_C_GREATER, MSDAG_C_AT_MOST,
    MSDAG_C_LESS, MSDAG_C_UNEQUAL, MSDAG_C_EQUAL };

  return opposites[op - MSDAG_C_LESS];
}

MsdagCOperator
msdag_comparison_mirror (MsdagCOperator op)
{
  static const MsdagCOperator mirrors[] = { MSDAG_C_GREATER, MSDAG_C_AT_LEAST, MSDAG_C_LESS,
    MSDAG_C_AT_MOST, MSDAG_C_EQUAL, MSDAG_C_UNEQUAL };

  return mirrors[op - MSDAG_C_LESS];
}

static gboolean
can_hold (MsdagCOperator op, MsdagRange a, MsdagRange b)
{
  switch (op) {
    case MSDAG_C_LESS:
      return a.lo < b.hi;
    case MSDAG_C_AT_MOST:
      return a.lo <= b.hi;
    case MSDAG_C_GREATER:
      return a.hi > b.lo;
    case MSDAG_C_AT_LEAST:
      return a.hi >= b.lo;
    case MSDAG_C_EQUAL:
      return a.lo <= b.hi && a.hi >= b.lo;
    default:
      return !(is_one_number (a) && is_one_number (b) && a.lo == b.lo);
  }
}

MsdagRange
msdag_range_narrow (MsdagCOperator op, MsdagRange a, MsdagRange b)
{
  const gboolean is_int = a.type == MSDAG_C_INT;
  MsdagRange part = a;

  if (op == MSDAG_C_LESS || op == MSDAG_C_AT_MOST || op == MSDAG_C_EQUAL)
    part.hi = fmin (a.hi, !is_int ? b.hi : op == MSDAG_C_LESS ? ceil (b.hi) - 1 : floor (b.hi));
  if (op == MSDAG_C_GREATER || op == MSDAG_C_AT_LEAST || op == MSDAG_C_EQUAL)
    part.lo = fmax (a.lo, !is_int ? b.lo : op == MSDAG_C_GREATER ? floor (b.lo) + 1 : ceil (b.lo));
  if (op == MSDAG_C_UNEQUAL && is_int && is_one_number (b)) {
    part.lo += part.lo == b.lo;
    part.hi -= part.hi == b.lo;
  }
  if (part.lo > part.hi || (part.lo == a.lo && part.hi == a.hi))
    return a;
  part.certainty = MAX (a.certainty, b.certainty);
  return as_bounds (part);
}

MsdagRange
msdag_range_apply (MsdagCOperator op, MsdagRange a, MsdagRange b)
{
  switch (op) {
    case MSDAG_C_MULTIPLY:
      return at_corners (multiply, a, b);
    case MSDAG_C_DIVIDE:
      return b.lo > 0 || b.hi < 0 ? at_corners (divide, a, b)
                                  : msdag_range_unknown (MAX (a.type, b.type));
    case MSDAG_C_REMAINDER:
      return remainder_of (a, b);
    case MSDAG_C_ADD:
      return result_of (a, b, a.lo + b.lo, a.hi + b.hi);
    case MSDAG_C_SUBTRACT:
      return result_of (a, b, a.lo - b.hi, a.hi - b.lo);
    case MSDAG_C_SHIFT_LEFT:
      return at_corners (shift_left, a, b);
    case MSDAG_C_SHIFT_RIGHT:
      return at_corners (shift_right, a, b);
    case MSDAG_C_BIT_AND:
    case MSDAG_C_BIT_XOR:
    case MSDAG_C_BIT_OR:
      return combine_bits (op, a, b);
    default:
      return (MsdagRange){ !can_hold (msdag_comparison_negate (op), a, b), can_hold (op, a, b),
        MSDAG_C_INT, MAX (a.certainty, b.certainty) };
  }
}

/* Whether `name` is the function, or its float form, which sets `*type`. */
static gboolean
is_function (const char *name, const char *function, MsdagCType *type)
{
  if (!g_str_has_prefix (name, function))
    return FALSE;
  name += strlen (function);
  if (g_str_equal (name, "f"))
    *type = MSDAG_C_FLOAT;
  return *name == '\0' || g_str_equal (name, "f");
}

static MsdagRange
call_with_one (const char *name, MsdagRange a)
{
  static const struct {
    const char *name;
    double (*function) (double);
    gboolean is_int, waves;
  } functions[] = { { "floor", floor }, { "ceil", ceil }, { "round", round }, { "trunc", trunc },
    { "rint", rint }, { "nearbyint", rint }, { "lround", round, TRUE }, { "lrint", rint, TRUE },
    { "sqrt", sqrt }, { "cbrt", cbrt }, { "exp", exp }, { "exp2", exp2 }, { "log", log },
    { "log2", log2 }, { "log10", log10 }, { "tanh", tanh }, { "atan", atan },
    { "sin", sin, FALSE, TRUE }, { "cos", cos, FALSE, TRUE } };
  MsdagCType type = a.type == MSDAG_C_INT ? MSDAG_C_DOUBLE : a.type;

  if (g_str_equal (name, "abs") || is_function (name, "fabs", &type)) {
    const MsdagRange size = make (fmax (fmax (a.lo, -a.hi), 0), fmax (-a.lo, a.hi),
        *name == 'a' ? a.type : type, a.certainty);

    return a.lo < 0 && a.hi > 0 ? as_bounds (size) : size;
  }
  for (guint i = 0; i < G_N_ELEMENTS (functions); i++) {
    if (!is_function (name, functions[i].name, &type))
      continue;
    if (functions[i].waves && !is_one_number (a))
      return as_bounds (make (-1, 1, type, a.certainty));
    return make (functions[i].function (a.lo), functions[i].function (a.hi),
        functions[i].is_int ? MSDAG_C_INT : type, a.certainty);
  }
  return msdag_range_unknown (MSDAG_C_DOUBLE);
}

static MsdagRange
call_with_two (const char *name, MsdagRange a, MsdagRange b)
{
  MsdagCType type = MSDAG_C_DOUBLE;

  if (g_str_equal (name, "min") || g_str_equal (name, "max"))
    return at_corners (name[1] == 'i' ? fmin : fmax, a, b);
  a.type = MSDAG_C_DOUBLE;
  if (is_function (name, "fmin", &type) || is_function (name, "fmax", &type))
    return msdag_range_convert (at_corners (name[2] == 'i' ? fmin : fmax, a, b), type);
  if (is_function (name, "fmod", &type))
    return msdag_range_convert (remainder_of (a, b), type);
  if (is_function (name, "pow", &type) && (a.lo > 0 || (is_one_number (a) && is_one_number (b))))
    return msdag_range_convert (at_corners (pow, a, b), type);
  return msdag_range_unknown (type);
}

MsdagRange
msdag_range_call (const char *name, const MsdagRange *arguments, guint count)
{
  if (count == 1)
    return call_with_one (name, arguments[0]);
  return count == 2 ? call_with_two (name, arguments[0], arguments[1])
                    : msdag_range_unknown (MSDAG_C_DOUBLE);
}
