/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reports on the way out: for each item, its condition and then its values, as doubles. */
#include "formats/ports.h"
#include "formats/tensor/tensor.h"

#define MAX_VALUES 65536
/* A signal that was only decimated still counts as raw samples above this many a second. */
#define MAX_SAMPLE_RATE 1000

gboolean
msdag_report_watches_samples (const MsdagOutput *report)
{
  const MsdagStage *value = report->value;

  return msdag_ir_lead (value->ir)->media != MSDAG_MEDIA_VIDEO && !value->about.framed &&
      (value->pace.n >= value->pace.d ||
          msdag_ratio_value (msdag_stage_rate (value)) > MAX_SAMPLE_RATE);
}

static gboolean
check_value (const MsdagOutput *report, GError **error)
{
  const MsdagStage *value = report->value;
  g_autofree char *shape = msdag_shape_to_string (value->shape);

  if (report->condition == NULL && msdag_report_watches_samples (report)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH,
        "this report would post a message for every sample, %.0f a second; group the samples "
        "with frames first, as in rms(frames(x, 4096)), or add 'when' and a condition",
        msdag_ratio_value (msdag_stage_rate (value)));
    return FALSE;
  }
  if (msdag_shape_elements (value->shape) > MAX_VALUES) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "a report is limited to %d values, and this one is %s; reduce it, as with mean or "
        "histogram, or make it an output",
        MAX_VALUES, shape);
    return FALSE;
  }
  return TRUE;
}

static gboolean
describe (MsdagIr *ir, MsdagOutput *output, GError **error)
{
  MsdagSpec *spec = &output->spec;

  if (!check_value (output, error))
    return FALSE;

  spec->format = "float64";
  spec->channels_first = FALSE;
  msdag_tensor_set_dimensions (spec, output->value->shape);
  if (msdag_shape_elements (output->value->shape) == 1)
    spec->rank = 0;
  return TRUE;
}

static gboolean
lay_out (MsdagSpec *spec, GError **error)
{
  return msdag_tensor_lay_out (spec, MSDAG_TYPE_F64, 1, error);
}

static void
pack (MsdagIr *ir, MsdagOutput *output)
{
  MsdagStage *condition =
      output->condition != NULL ? output->condition : msdag_stage_constant (ir, 1);
  MsdagStage *plane = msdag_stage_map (output->value, "pack_report", NULL);
  int values = (int) msdag_shape_elements (output->value->shape);

  plane->type = MSDAG_TYPE_F64;
  plane->shape = (MsdagShape){ .n = 1 + values };
  msdag_stage_read (plane, condition);
  for (guint i = 0; i < plane->n_reads; i++)
    plane->reads[i]->y = plane->reads[i]->x = MSDAG_ALL;
  msdag_stage_use (plane, "formats/tensor/tensor.cu", "pack_report");
  output->planes[0] = plane;
}

const MsdagMediaClass msdag_report_class = { lay_out, NULL, describe, pack };
