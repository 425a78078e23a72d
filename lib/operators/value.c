/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values that operators take and give. */
#include "operators/operator.h"

#include "ir/precision.h"

static const MsdagValue *
keep (MsdagIr *ir, MsdagValue value)
{
  MsdagValue *kept = msdag_ir_alloc0 (ir, sizeof *kept);

  *kept = value;
  return kept;
}

const MsdagValue *
msdag_value_number (MsdagIr *ir, double number)
{
  return keep (ir, (MsdagValue){ MSDAG_VALUE_NUMBER, .number = number });
}

const MsdagValue *
msdag_value_string (MsdagIr *ir, const char *string)
{
  return keep (
      ir, (MsdagValue){ MSDAG_VALUE_STRING, .string = msdag_ir_printf (ir, "%s", string) });
}

const MsdagValue *
msdag_value_list (MsdagIr *ir, MsdagList list)
{
  return keep (ir, (MsdagValue){ MSDAG_VALUE_LIST, .list = list });
}

const MsdagValue *
msdag_value_stage (MsdagStage *stage)
{
  if (stage == NULL)
    return NULL;
  /* Made later, its float64 form would see what a kernel has since changed in place. */
  msdag_precision_widen (stage);
  return keep (stage->ir, (MsdagValue){ MSDAG_VALUE_STAGE, .stage = stage });
}

const MsdagValue *
msdag_value_strings (MsdagIr *ir, const char *const *strings)
{
  return keep (ir, (MsdagValue){ MSDAG_VALUE_STRINGS, .strings = strings });
}

const MsdagValue *
msdag_value_regions (MsdagRegions regions)
{
  MsdagIr *ir = regions.stage->ir;
  const MsdagRegions *kept = msdag_ir_own (ir, g_memdup2 (&regions, sizeof regions), g_free);

  return keep (ir, (MsdagValue){ MSDAG_VALUE_REGIONS, .regions = kept });
}

static gboolean
is_fixed_array (const MsdagValue *value)
{
  if (value->kind != MSDAG_VALUE_STAGE)
    return value->kind == MSDAG_VALUE_LIST;
  return !msdag_stage_has_time (value->stage) && msdag_shape_elements (value->stage->shape) > 1;
}

const MsdagValue *
msdag_value_add_recording (MsdagIr *ir, const MsdagValue *value, double rate)
{
  if (value == NULL || rate == 0 || rate == value->recorded_at || !is_fixed_array (value))
    return value;

  MsdagValue noted = *value;
  noted.recorded_at = value->recorded_at == 0 ? rate : MSDAG_MIXED_RATES;
  return keep (ir, noted);
}

gsize
msdag_list_length (const MsdagList *list)
{
  gsize length = 1;

  for (int i = 0; i < list->rank; i++)
    length *= list->size[i];
  return length;
}

MsdagShape
msdag_list_shape (const MsdagList *list)
{
  MsdagShape shape = { 0 };

  for (int i = 0; i < list->rank; i++)
    shape.size[list->rank == 1 ? (int) list->axis : i] = list->size[i];
  return shape;
}

MsdagStage *
msdag_value_to_stage (MsdagIr *ir, const MsdagValue *value)
{
  if (value->kind == MSDAG_VALUE_NUMBER)
    return msdag_stage_constant (ir, value->number);
  if (value->kind == MSDAG_VALUE_LIST)
    return msdag_stage_table (ir, msdag_list_shape (&value->list), value->list.numbers);
  return value->stage;
}

static const char *
describe_stage (MsdagIr *ir, const MsdagStage *stage)
{
  g_autofree char *shape = msdag_shape_to_string (stage->shape);
  const char *what = "a stream";

  if (msdag_stage_is_uniform (stage))
    return stage->kind == MSDAG_STAGE_CONSTANT ? "a number" : "a number that a param changes";
  if (!msdag_stage_has_time (stage))
    what = "an array that does not come from the input";
  else if (stage->shape.y > 0 && stage->shape.x > 0)
    what = "an image";
  else if (msdag_ir_lead (ir)->media != MSDAG_MEDIA_VIDEO)
    what = "a signal";
  return msdag_ir_printf (ir, "%s (%s)", what, shape);
}

const char *
msdag_value_describe (MsdagIr *ir, const MsdagValue *value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  switch (value->kind) {
    case MSDAG_VALUE_NUMBER:
      return msdag_ir_printf (
          ir, "the number %s", g_ascii_formatd (digits, sizeof digits, "%.12g", value->number));
    case MSDAG_VALUE_STRING:
      return msdag_ir_printf (ir, "the string '%s'", value->string);
    case MSDAG_VALUE_LIST:
      return value->list.rank == 1 ? "a list"
          : value->list.rank == 2  ? "a list of lists"
                                   : "a list three deep";
    case MSDAG_VALUE_STAGE:
      return describe_stage (ir, value->stage);
    case MSDAG_VALUE_STRINGS:
      return "a list of strings";
    case MSDAG_VALUE_REGIONS:
      return "regions, which inside, draw, crops and count turn into streams";
    default:
      return "raw bytes";
  }
}
