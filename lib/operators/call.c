/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hands an operator its arguments, checked, and points its errors at what the user wrote. */
#include "operators/site.h"

#include <math.h>
#include <string.h>

#define ON_THE_CALL G_MAXUINT

static guint
position_of (const MsdagCall *call, const char *argument)
{
  for (guint n = 0; argument != NULL && call->site->names[n] != NULL; n++)
    if (strcmp (call->site->names[n], argument) == 0)
      return n;
  return ON_THE_CALL;
}

static void G_GNUC_PRINTF (4, 0)
    fail_valist (MsdagCall *call, MsdagError code, guint n, const char *format, va_list arguments)
{
  const MsdagCallSite *site = call->site;
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  MsdagPlace place = msdag_call_nth (call, n) ? site->operands[n].place : site->place;

  if (site->inside != NULL)
    msdag_place_fail (place, &call->error, code, "in '%s': %s", site->inside, message);
  else
    msdag_place_fail (place, &call->error, code, "%s", message);
}

void
msdag_call_fail_nth (MsdagCall *call, MsdagError code, guint n, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  fail_valist (call, code, n, format, arguments);
  va_end (arguments);
}

const MsdagValue *
msdag_call_fail (MsdagCall *call, const char *argument, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  fail_valist (call, MSDAG_ERROR_GRAPH, position_of (call, argument), format, arguments);
  va_end (arguments);
  return NULL;
}

const MsdagValue *
msdag_call_fail_as (MsdagCall *call, MsdagError code, const char *argument, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  fail_valist (call, code, position_of (call, argument), format, arguments);
  va_end (arguments);
  return NULL;
}

guint
msdag_call_count (MsdagCall *call)
{
  return call->site->n_operands;
}

const MsdagValue *
msdag_call_nth (MsdagCall *call, guint n)
{
  return n < call->site->n_operands ? call->site->operands[n].value : NULL;
}

const MsdagValue *
msdag_call_value (MsdagCall *call, const char *argument)
{
  guint n = position_of (call, argument);

  if (n == ON_THE_CALL)
    msdag_call_fail_as (
        call, MSDAG_ERROR_INTERNAL, NULL, "'%s' has no argument '%s'", call->op->name, argument);
  return msdag_call_nth (call, n);
}

/* "'sigma' of 'gaussian'". The standard library's private operators go unnamed. */
static const char *
name_operand (const MsdagCall *call, guint n)
{
  const char *name = n < g_strv_length ((char **) call->site->names) ? call->site->names[n] : "";

  if (*call->op->name == '_')
    return msdag_ir_printf (call->ir, "'%s'", name);
  if (*name == '\0' || !g_ascii_isalpha (*call->op->name))
    return msdag_ir_printf (call->ir, "this operand of '%s'", call->op->name);
  return msdag_ir_printf (call->ir, "'%s' of '%s'", name, call->op->name);
}

static void
reject (MsdagCall *call, MsdagError code, guint n, const char *wanted)
{
  const MsdagValue *value = msdag_call_nth (call, n);

  if (value == NULL)
    msdag_call_fail_nth (call, code, n, "%s is needed here: %s", name_operand (call, n), wanted);
  else if (value->kind == MSDAG_VALUE_BYTES)
    msdag_call_fail_nth (call, MSDAG_ERROR_MEDIA, n, MSDAG_NEEDS_UNPACK);
  else
    msdag_call_fail_nth (call, code, n, "%s must be %s, but is %s", name_operand (call, n), wanted,
        msdag_value_describe (call->ir, value));
}

/* NULL once the call has failed. */
static const MsdagValue *
value_of_kind (MsdagCall *call, const char *argument, MsdagValueKind kind, const char *wanted)
{
  const MsdagValue *value = msdag_call_value (call, argument);

  if (value == NULL || value->kind != kind)
    reject (call, MSDAG_ERROR_GRAPH, position_of (call, argument), wanted);
  return call->error ? NULL : value;
}

static const char *
describe_range (MsdagIr *ir, const char *what, double lo, double hi)
{
  char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean has_low = lo > -1e300, has_high = hi < 1e300;

  g_ascii_formatd (low, sizeof low, "%.12g", lo);
  g_ascii_formatd (high, sizeof high, "%.12g", hi);
  if (lo > 0 && lo < 1e-30)
    return msdag_ir_printf (
        ir, "%s above 0%s%s", what, has_high ? ", up to " : "", has_high ? high : "");
  if (has_low && has_high)
    return msdag_ir_printf (ir, "%s from %s to %s", what, low, high);
  if (has_low || has_high)
    return msdag_ir_printf (
        ir, "%s of at %s %s", what, has_low ? "least" : "most", has_low ? low : high);
  return msdag_ir_printf (ir, "%s that is finite", what);
}

static double
number_within (MsdagCall *call, const char *argument, double lo, double hi, gboolean whole)
{
  const MsdagValue *value = value_of_kind (call, argument, MSDAG_VALUE_NUMBER, "a constant number");
  double number = value ? value->number : NAN;

  /* 0.07 * 100 is meant as 7. */
  if (whole && fabs (number - round (number)) <= 1e-12 * fabs (number))
    number = round (number);
  if (isfinite (number) && number >= lo && number <= hi && (!whole || number == round (number)))
    return number;
  if (call->error == NULL)
    reject (call, MSDAG_ERROR_GRAPH, position_of (call, argument),
        describe_range (call->ir, whole ? "a whole number" : "a number", lo, hi));
  return CLAMP (1, lo, hi);
}

double
msdag_call_number (MsdagCall *call, const char *argument, double lo, double hi)
{
  return number_within (call, argument, lo, hi, FALSE);
}

int
msdag_call_int (MsdagCall *call, const char *argument, int lo, int hi)
{
  return (int) number_within (call, argument, lo, hi, TRUE);
}

const char *
msdag_call_string (MsdagCall *call, const char *argument)
{
  const MsdagValue *value =
      value_of_kind (call, argument, MSDAG_VALUE_STRING, "a string in quotes");

  return value ? value->string : NULL;
}

const char *const *
msdag_call_strings (MsdagCall *call, const char *argument)
{
  const MsdagValue *value = msdag_call_value (call, argument);

  if (value != NULL && value->kind == MSDAG_VALUE_STRING) {
    const char *one[] = { value->string, NULL };
    return msdag_ir_own (call->ir, g_memdup2 (one, sizeof one), g_free);
  }
  value = value_of_kind (call, argument, MSDAG_VALUE_STRINGS, "a string, or a list of strings");
  return value ? value->strings : NULL;
}

int
msdag_call_choice (MsdagCall *call, const char *argument, const char *const *choices)
{
  const MsdagValue *value = msdag_call_value (call, argument);
  const char *string = value && value->kind == MSDAG_VALUE_STRING ? value->string : "";
  g_autofree char *all = NULL;

  for (int i = 0; choices[i] != NULL; i++)
    if (strcmp (choices[i], string) == 0)
      return i;
  all = g_strjoinv ("', '", (char **) choices);
  reject (call, MSDAG_ERROR_GRAPH, position_of (call, argument),
      msdag_ir_printf (call->ir, "one of '%s'", all));
  return 0;
}

const MsdagList *
msdag_call_list (MsdagCall *call, const char *argument, int max_rank)
{
  const MsdagValue *value = msdag_call_value (call, argument);
  const char *wanted = max_rank == 1 ? "a flat list of constants"
      : max_rank == 2                ? "a list of constants, or a list of such rows"
                                     : "a list of constants";

  if (value != NULL && value->kind == MSDAG_VALUE_NUMBER)
    value = msdag_value_list (call->ir, (MsdagList){ 1, { 1 }, MSDAG_AXIS_C, &value->number });
  if (value == NULL || value->kind != MSDAG_VALUE_LIST || value->list.rank > max_rank) {
    reject (call, MSDAG_ERROR_GRAPH, position_of (call, argument), wanted);
    return NULL;
  }
  return call->error ? NULL : &value->list;
}

const char *
msdag_call_path (MsdagCall *call, const char *argument)
{
  const char *path = msdag_call_string (call, argument);

  if (path != NULL && !call->site->allow_code) {
    msdag_call_fail (call, argument, "%s reads a file, which allow-code=false refuses",
        name_operand (call, position_of (call, argument)));
    return NULL;
  }
  if (path == NULL || g_path_is_absolute (path))
    return path;
  return msdag_ir_own (
      call->ir, g_build_filename (call->site->place.source->folder, path, NULL), g_free);
}

MsdagStage *
msdag_call_nth_stage (MsdagCall *call, guint n)
{
  const MsdagValue *value = msdag_call_nth (call, n);
  MsdagStage *stage = value && !call->error ? msdag_value_to_stage (call->ir, value) : NULL;

  if (stage == NULL)
    reject (call, MSDAG_ERROR_GRAPH, n, "a number, a list or a stream");
  return stage;
}

MsdagStage *
msdag_call_stage (MsdagCall *call, const char *argument)
{
  return msdag_call_nth_stage (call, position_of (call, argument));
}

MsdagStage *
msdag_call_stream (MsdagCall *call, const char *argument)
{
  const char *wanted = "a stream that comes from 'in'";
  const MsdagValue *value = value_of_kind (call, argument, MSDAG_VALUE_STAGE, wanted);

  if (value != NULL && msdag_stage_has_time (value->stage))
    return value->stage;
  reject (call, MSDAG_ERROR_GRAPH, position_of (call, argument), wanted);
  return NULL;
}

MsdagStage *
msdag_call_image (MsdagCall *call, const char *argument)
{
  const MsdagValue *value = msdag_call_value (call, argument);
  MsdagStage *stage = value && !call->error ? msdag_value_to_stage (call->ir, value) : NULL;
  gboolean is_signal =
      stage && msdag_stage_has_time (stage) && msdag_ir_lead (call->ir)->media != MSDAG_MEDIA_VIDEO;

  if (stage != NULL && stage->shape.y > 0 && stage->shape.x > 0)
    return stage;
  reject (call, is_signal ? MSDAG_ERROR_MEDIA : MSDAG_ERROR_GRAPH, position_of (call, argument),
      "an image");
  return NULL;
}

MsdagStage *
msdag_call_signal (MsdagCall *call, const char *argument)
{
  MsdagStage *stage = msdag_call_stream (call, argument);
  gboolean is_video = msdag_ir_lead (call->ir)->media == MSDAG_MEDIA_VIDEO;

  if (stage == NULL || (!is_video && stage->shape.y == 0 && stage->shape.x == 0))
    return stage;
  reject (call, is_video ? MSDAG_ERROR_MEDIA : MSDAG_ERROR_GRAPH, position_of (call, argument),
      is_video ? "a signal, from audio or from unpacked bytes"
               : "a signal without y and x (rename moves an axis to n or c)");
  return NULL;
}

const MsdagRegions *
msdag_call_regions (MsdagCall *call, const char *argument)
{
  const MsdagValue *value =
      value_of_kind (call, argument, MSDAG_VALUE_REGIONS, "regions, as from detect or blobs");

  return value ? value->regions : NULL;
}

/* A value that the operator passes on keeps the place where the user wrote it. */
static MsdagOperand
as_operand (const MsdagCallSite *site, const MsdagValue *value)
{
  for (guint i = 0; i < site->n_operands; i++) {
    const MsdagValue *own = site->operands[i].value;
    if (own == value || (own && own->stage && own->stage == value->stage))
      return (MsdagOperand){ value, site->operands[i].place };
  }
  return (MsdagOperand){ value, site->place };
}

const MsdagValue *
msdag_call_operator (MsdagCall *call, const char *name, ...)
{
  if (call->error != NULL)
    return NULL;

  g_autoptr (GArray) arguments = g_array_new (FALSE, FALSE, sizeof (MsdagOperand));
  va_list values;
  va_start (values, name);
  for (const MsdagValue *value; (value = va_arg (values, const MsdagValue *)) != NULL;) {
    MsdagOperand operand = as_operand (call->site, value);
    g_array_append_val (arguments, operand);
  }
  va_end (values);
  return call->site->call_built_in (call, name, (MsdagOperand *) arguments->data, arguments->len);
}
