/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic element by element: the language's signs, C's maths, and complex values. */
#include "operators/anywhere/anywhere.h"

#include "operators/anywhere/fold.h"
#include "operators/anywhere/threshold.h"
#include "picture/describe.h"

#include <math.h>

#define CODE_FILE "operators/anywhere/pointwise.cu"
/* Past this, a chain of multiplications is less accurate than pow(). */
#define MAX_MULTIPLIED_POWER 8

/* What a function does when an operand is complex. */
typedef enum {
  REFUSES_COMPLEX,
  PART_BY_PART, /* the real code suits each part, once every operand is complex */
  GIVES_COMPLEX,
  GIVES_REAL,
} ComplexRule;

typedef struct {
  const char *role;
  MsdagFold *fold;
  const char *code;
  double cost;
  ComplexRule rule;
  const char *complex_stage; /* in CODE_FILE, for the last two rules */
  double complex_cost;
} Function;

/* Each function is one C expression, which both the host and the device evaluate. Comparisons are
 * joined with | and &, because a compiler will not vectorise the branch that || makes. */
#define FUNCTION(name, host_operands, device_operands, expression, ...)                            \
  static double fold_##name (const double *args)                                                   \
  {                                                                                                \
    const double host_operands;                                                                    \
    return expression;                                                                             \
  }                                                                                                \
  static const Function name##_function = { #name, fold_##name,                                    \
    "const REAL " device_operands ";\nreturn " #expression ";", __VA_ARGS__ }
#define ONE_OPERAND a = args[0]
#define TWO_OPERANDS a = args[0], b = args[1]
#define THREE_OPERANDS test = args[0], a = args[1], b = args[2]
#define UNARY(name, ...) FUNCTION (name, ONE_OPERAND, "a = in0 ()", __VA_ARGS__)
#define BINARY(name, ...) FUNCTION (name, TWO_OPERANDS, "a = in0 (), b = in1 ()", __VA_ARGS__)

/* clang-format off */
BINARY (add, a + b, 1, PART_BY_PART);
BINARY (subtract, a - b, 1, PART_BY_PART);
BINARY (multiply, a * b, 1, GIVES_COMPLEX, "complex_multiply", 3);
BINARY (divide, a / b, 6, GIVES_COMPLEX, "complex_divide", 16);
BINARY (remainder, fmod (a, b), 25);
BINARY (pow, a < 0 && b > floor (b) ? 0 : pow (a, b), 50, GIVES_COMPLEX, "complex_pow", 120);
BINARY (less, a < b, 1);
BINARY (at_most, a <= b, 1);
BINARY (greater, a > b, 1);
BINARY (at_least, a >= b, 1);
BINARY (equal, a == b, 1);
BINARY (unequal, a != b, 1);
BINARY (both, (a != 0) & (b != 0), 2);
BINARY (either, (a != 0) | (b != 0), 2);
UNARY (negate, -a, 1, PART_BY_PART);
UNARY (is_zero, a == 0, 1);
FUNCTION (choose, THREE_OPERANDS, "test = in0 (), a = in1 (), b = in2 ()",
    test != 0 ? a : b, 2, PART_BY_PART);

UNARY (abs, fabs (a), 1, GIVES_REAL, "complex_abs", 14);
UNARY (sqrt, sqrt (a), 6, GIVES_COMPLEX, "complex_sqrt", 28);
UNARY (exp, exp (a), 12, GIVES_COMPLEX, "complex_exp", 35);
UNARY (log, log (a), 20, GIVES_COMPLEX, "complex_log", 35);
UNARY (log2, log2 (a), 20);
UNARY (log10, log10 (a), 20);
UNARY (sin, sin (a), 20);
UNARY (cos, cos (a), 20);
UNARY (tan, tan (a), 30);
UNARY (asin, asin (a), 25);
UNARY (acos, acos (a), 25);
UNARY (atan, atan (a), 25);
UNARY (tanh, tanh (a), 20);
UNARY (floor, floor (a), 1);
UNARY (ceil, ceil (a), 1);
UNARY (round, round (a), 3);
UNARY (sign, a != a ? a : (a > 0) - (a < 0), 3);
BINARY (atan2, atan2 (a, b), 35);
BINARY (hypot, hypot (a, b), 14);
BINARY (min, (b < a) | (a != a) ? b : a, 2);
BINARY (max, (b > a) | (a != a) ? b : a, 2);

UNARY (real, a, 0, GIVES_REAL, "complex_real", 0);
UNARY (imag, ((void) a, 0), 0, GIVES_REAL, "complex_imag", 0);
UNARY (conj, a, 0, GIVES_COMPLEX, "complex_conj", 1);
UNARY (arg, a < 0 ? 3.141592653589793 : a != a ? a : 0, 2, GIVES_REAL, "complex_arg", 35);
UNARY (power, a * a, 1, GIVES_REAL, "complex_power", 3);
/* clang-format on */

static MsdagStage *
make_map (MsdagCall *call, const char *role, MsdagStage **operands, gboolean wide)
{
  if (g_str_equal (role, "add") || g_str_equal (role, "subtract"))
    msdag_streams_extend_to_longest (operands, msdag_call_count (call));

  MsdagStage *stage = msdag_call_combine (call, role, operands, msdag_call_count (call));
  if (stage == NULL)
    return NULL;
  stage->type = wide ? MSDAG_TYPE_F64 : MSDAG_TYPE_F32;
  msdag_stage_define (stage, "REAL", msdag_type_name (stage->type));
  msdag_precision_follow (stage);
  if (stage->about.precision.grows)
    msdag_precision_compute_wide (stage);
  return stage;
}

static gboolean
has_complex (MsdagStage **operands)
{
  for (guint i = 0; operands[i] != NULL; i++)
    if (operands[i]->shape.z != 0)
      return TRUE;
  return FALSE;
}

/* `names` has a space before and after each. */
static gboolean
is_among (const Function *function, const char *names)
{
  g_autofree char *word = g_strconcat (" ", function->role, " ", NULL);
  return strstr (names, word) != NULL;
}

#define COMPARISONS " less at_most greater at_least equal unequal "
#define TRUTHS COMPARISONS "both either is_zero "

static gboolean
is_bounded (const Function *function, const MsdagStage *stage, MsdagStage **operands)
{
  if (function == &min_function)
    return !operands[0]->about.precision.grows || !operands[1]->about.precision.grows;
  return is_among (function, TRUTHS "sin cos tan asin acos atan tanh sign atan2 arg remainder ") ||
      (function == &exp_function && stage->shape.z != 0);
}

static gboolean
is_logarithmic (const Function *function, const MsdagStage *stage, MsdagStage **operands)
{
  if (is_among (function, " log log2 log10 "))
    return msdag_stage_has_time (stage);
  if (function == &pow_function)
    return operands[0]->about.logarithmic;
  if (function == &choose_function)
    return operands[1]->about.logarithmic || operands[2]->about.logarithmic;
  return stage->about.logarithmic && !is_among (function, TRUTHS "exp ");
}

/* One number for a batch, or a choice among such numbers. */
static gboolean
is_number (const MsdagStage *stage)
{
  return msdag_stage_is_uniform (stage) ||
      (g_str_equal (stage->role, choose_function.role) && stage->about.precision.rounded &&
          !stage->about.precision.grows);
}

static void
describe_result (const Function *function, MsdagStage *stage, MsdagStage **operands)
{
  /* The result shows what is chosen, if that is a picture, and not what chooses. */
  if (function == &choose_function)
    msdag_describe_combination (
        stage, (MsdagStage *[]){ operands[1], operands[2], operands[0] }, 3);
  stage->about.picture.is_mask |= is_among (function, COMPARISONS);
  if (stage->kind == MSDAG_STAGE_MAP && is_among (function, TRUTHS))
    stage->as.map.levels = 1;
  stage->about.logarithmic = is_logarithmic (function, stage, operands);
  /* Between two recursive filters, only gains and sums are worth float64. */
  if (!stage->about.precision.grows &&
      !is_among (function, " add subtract multiply divide negate "))
    stage->about.precision = (MsdagPrecision){ 0 };
  /* A cycle that keeps a chosen number must find it equal to that number later. */
  if (function == &choose_function && stage->type == MSDAG_TYPE_F32 &&
      !msdag_shape_is_image (stage->shape) && is_number (operands[1]) && is_number (operands[2]))
    stage->about.precision.rounded = TRUE;
  /* A cycle that limits or wraps its sum still needs all the digits. */
  if (stage->about.precision.grows && is_bounded (function, stage, operands))
    stage->about.precision = (MsdagPrecision){ .rounded = stage->about.precision.rounded &&
          is_among (function, " min remainder ") };
}

/* A real factor or divisor stretches over both parts, as it does over any axis. */
static gboolean
only_scales (const Function *function, MsdagStage **operands)
{
  if (function == &multiply_function)
    return operands[0]->shape.z == 0 || operands[1]->shape.z == 0;
  return function == &divide_function && operands[1]->shape.z == 0;
}

static gboolean
promote_operands (MsdagCall *call, const Function *function, MsdagStage **operands)
{
  guint first = function == &choose_function ? 1 : 0;

  if (function->rule == REFUSES_COMPLEX || (first == 1 && operands[0]->shape.z != 0)) {
    msdag_call_fail (call, NULL,
        "'%s' needs %s, and this one is complex; take its abs, power, real or imag first",
        call->op->name, first == 1 ? "a real condition" : "a real value");
    return FALSE;
  }
  for (guint i = first; operands[i] != NULL; i++)
    operands[i] = msdag_stage_to_complex (operands[i]);
  return TRUE;
}

/* Replaces pow() where the exponent is a constant that has a cheaper form. */
static void
simplify_power (MsdagStage *stage, const MsdagStage *exponent)
{
  if (exponent->kind != MSDAG_STAGE_CONSTANT)
    return;

  const double k = exponent->as.constant;
  if (k == floor (k) && fabs (k) <= MAX_MULTIPLIED_POWER) {
    msdag_stage_use (stage, CODE_FILE, stage->shape.z != 0 ? "complex_whole_power" : "whole_power");
    msdag_stage_define_int (stage, "FACTORS", (gint64) fabs (k));
    msdag_stage_define_int (stage, "INVERT", k < 0);
    stage->cost = fabs (k) * (stage->shape.z != 0 ? 6 : 1) + (k < 0 ? 6 : 0);
  } else if (k == 0.5 && stage->shape.z == 0) {
    msdag_stage_use (stage, CODE_FILE, "half_power");
    stage->cost = 7;
  }
}

/* Whether each element is a whole level, and so neither negative nor tiny. */
static gboolean
holds_levels (const MsdagStage *stage)
{
  while (stage->kind == MSDAG_STAGE_MAP && stage->as.map.moves && stage->n_reads == 1)
    stage = stage->reads[0]->source;
  return stage->kind == MSDAG_STAGE_MAP && stage->as.map.levels > 0;
}

/* Where regions choose, the result is laid over the other picture, which so keeps its levels. */
static void
choose_as_cover (MsdagStage *stage, MsdagStage **operands)
{
  MsdagStage *mask = operands[0], *base = operands[2];

  if (mask->kind != MSDAG_STAGE_MAP || !mask->as.map.is_sparse ||
      !base->about.picture.from_pixels ||
      memcmp (&base->shape, &stage->shape, sizeof stage->shape) != 0)
    return;

  MsdagRead *const reads[] = { stage->reads[2], stage->reads[0], stage->reads[1] };
  memcpy (stage->reads, reads, sizeof reads);
  stage->code.text = "const REAL b = in0 (), test = in1 (), a = in2 ();\nreturn test != 0 ? a : b;";
  stage->as.map.covers = TRUE;
}

static const MsdagValue *
lower_function (MsdagCall *call)
{
  const Function *function = call->op->data;
  const MsdagValue *constant = msdag_fold_constants (call, function->fold);
  MsdagStage **operands, *stage, *last;
  gboolean wide, complex;

  if (constant != NULL)
    return constant;
  if ((operands = msdag_call_operands (call, &wide)) == NULL)
    return NULL;
  if ((stage = msdag_fold_uniforms (call->ir, function->role, function->fold, operands)) != NULL)
    return msdag_value_stage (stage);

  last = operands[msdag_call_count (call) - 1];
  complex = has_complex (operands) && !only_scales (function, operands);
  if (complex && !promote_operands (call, function, operands))
    return NULL;
  if ((stage = make_map (call, function->role, operands, wide)) == NULL)
    return NULL;

  stage->code.text = function->code;
  stage->cost = function->cost;
  if (complex && function->rule != PART_BY_PART) {
    msdag_stage_use (stage, CODE_FILE, function->complex_stage);
    stage->cost = function->complex_cost;
    stage->shape.z = function->rule == GIVES_COMPLEX ? 2 : 0;
  }
  describe_result (function, stage, operands);
  if (function == &choose_function)
    choose_as_cover (stage, operands);
  if (function == &hypot_function)
    msdag_stage_use (stage, CODE_FILE, "real_hypot");
  if (function == &sqrt_function && !wide && holds_levels (last))
    stage->code.text = "return sqrt_of_normal (in0 ());";
  if (function == &pow_function)
    simplify_power (stage, last);
  if (is_among (function, " less at_most greater at_least "))
    msdag_threshold_skip_root (stage, is_among (function, " at_most greater "));
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_complex (MsdagCall *call)
{
  gboolean wide;
  MsdagStage **operands = msdag_call_operands (call, &wide), *stage;

  if (operands == NULL)
    return NULL;
  if (has_complex (operands))
    return msdag_call_fail (call, operands[0]->shape.z != 0 ? "re" : "im",
        "the parts of a complex value must be real, and this one is complex");
  if ((stage = make_map (call, "complex", operands, wide)) == NULL)
    return NULL;
  stage->shape.z = 2;
  stage->code.text = "return z == 0 ? in0 () : in1 ();";
  stage->cost = 0;
  return msdag_value_stage (stage);
}

#define OPERATOR(name, arguments, function, summary, example)                                      \
  {                                                                                                \
    name, arguments, summary, example, lower_function, &function##_function                        \
  }

const MsdagOperator msdag_sign_operators[] = {
  OPERATOR ("+", "a, b", add, "The sum.", "in + 0.1"),
  OPERATOR ("-", "a, b", subtract, "The difference.", "1 - in"),
  OPERATOR ("*", "a, b", multiply, "The product.", "in * 2"),
  OPERATOR ("/", "a, b", divide, "The quotient.", "in / 2"),
  OPERATOR ("%", "a, b", remainder, "The remainder, with the sign of a: C's fmod.", "in % 0.25"),
  OPERATOR ("^", "a, b", pow, "The same as pow(a, b).", "in ^ 2.2"),
  OPERATOR ("<", "a, b", less, "1 where a is less than b, else 0.", "in < 0.5"),
  OPERATOR ("<=", "a, b", at_most, "1 where a is at most b, else 0.", "in <= 0.5"),
  OPERATOR (">", "a, b", greater, "1 where a is greater than b, else 0.", "in > 0.5"),
  OPERATOR (">=", "a, b", at_least, "1 where a is at least b, else 0.", "in >= 0.5"),
  OPERATOR ("==", "a, b", equal, "1 where a equals b, else 0.", "in == 1"),
  OPERATOR ("!=", "a, b", unequal, "0 where a equals b, else 1.", "in != 0"),
  OPERATOR ("&&", "a, b", both, "1 where neither is 0, else 0.", "in > 0.2 && in < 0.8"),
  OPERATOR ("||", "a, b", either, "0 where both are 0, else 1.", "in < 0.2 || in > 0.8"),
  OPERATOR ("unary -", "x", negate, "The negative.", "-in"),
  OPERATOR ("!", "x", is_zero, "1 where x is 0, else 0.", "!(in > 0.5)"),
  OPERATOR (
      "?:", "condition, a, b", choose, "b where the condition is 0, else a.", "in > 0.5 ? in : 0"),
  { NULL },
};

const MsdagOperator msdag_maths_operators[] = {
  OPERATOR ("abs", "x", abs, "The absolute value; of a complex value, its magnitude.",
      "abs(in - delay(in))"),
  OPERATOR ("sqrt", "x", sqrt,
      "The square root. Of a negative real value it is NaN; of a complex one, the principal root.",
      "sqrt(abs(in))"),
  OPERATOR ("exp", "x", exp, "e to the power x, real or complex.", "exp(-4 * in)"),
  OPERATOR ("log", "x", log, "The natural logarithm, real or complex.", "log(1 + abs(in))"),
  OPERATOR ("log2", "x", log2, "The logarithm to base 2.", "log2(1 + abs(in))"),
  OPERATOR ("log10", "x", log10, "The logarithm to base 10.", "log10(1 + 9 * abs(in))"),
  OPERATOR ("sin", "x", sin, "The sine of x radians.", "in * sin(2 * pi * time(in))"),
  OPERATOR ("cos", "x", cos, "The cosine of x radians.", "0.5 - 0.5 * cos(pi * in)"),
  OPERATOR ("tan", "x", tan, "The tangent of x radians.", "tan(in * pi / 4)"),
  OPERATOR ("asin", "x", asin, "The inverse sine, from -pi/2 to pi/2. Beyond -1 and 1 it is NaN.",
      "asin(in) * 2 / pi"),
  OPERATOR ("acos", "x", acos, "The inverse cosine, from 0 to pi. Beyond -1 and 1 it is NaN.",
      "acos(in) / pi"),
  OPERATOR ("atan", "x", atan, "The inverse tangent, from -pi/2 to pi/2.", "atan(3 * in) * 2 / pi"),
  OPERATOR ("tanh", "x", tanh, "The hyperbolic tangent.", "tanh(3 * in)"),
  OPERATOR (
      "floor", "x", floor, "The nearest whole number that is not above x.", "floor(4 * in) / 4"),
  OPERATOR ("ceil", "x", ceil, "The nearest whole number that is not below x.", "ceil(4 * in) / 4"),
  OPERATOR ("round", "x", round, "The nearest whole number. Halves go away from zero, as in C.",
      "round(4 * in) / 4"),
  OPERATOR ("sign", "x", sign, "-1, 0 or 1, as x is negative, zero or positive.", "sign(in - 0.5)"),
  OPERATOR ("pow", "a, b", pow,
      "a to the power b, real or complex. A negative real value to a fractional power is 0.",
      "pow(in, 1 / 2.2)"),
  OPERATOR ("atan2", "y, x", atan2, "The angle of the point (x, y), from -pi to pi.",
      "atan2(sobel_y(in), sobel_x(in)) / (2 * pi) + 0.5"),
  OPERATOR ("hypot", "a, b", hypot, "The square root of a * a + b * b, without overflow.",
      "hypot(sobel_x(in), sobel_y(in))"),
  OPERATOR (
      "min", "a, b", min, "The smaller of a and b. Where one is NaN, the other.", "min(in, 0.8)"),
  OPERATOR (
      "max", "a, b", max, "The larger of a and b. Where one is NaN, the other.", "max(in, 0.2)"),
  { NULL },
};

const MsdagOperator msdag_complex_operators[] = {
  { "complex", "re, im", "The complex value with these real and imaginary parts.",
      "unpack(in, 'cu8', 1e6) * complex(0, 1)", lower_complex },
  OPERATOR ("real", "z", real, "The real part.", "unpack(in, 'cu8', 1e6) | real"),
  OPERATOR ("imag", "z", imag, "The imaginary part, which is 0 for a real value.",
      "unpack(in, 'cu8', 1e6) | imag"),
  OPERATOR ("conj", "z", conj, "The complex conjugate.", "unpack(in, 'cu8', 1e6) | conj"),
  OPERATOR ("arg", "z", arg, "The angle, from -pi to pi. That of 0 is 0.",
      "unpack(in, 'cu8', 1e6) | arg"),
  OPERATOR ("power", "z", power, "The magnitude squared.", "in | frames(256) | rfft | power"),
  { NULL },
};
