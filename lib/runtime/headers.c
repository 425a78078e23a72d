/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills in a batch's header, and compares it with the one that the device has. */
#include "runtime/headers.h"

#include "passes/ready.h"

/* Operators that fold have few operands; more than this go on the heap. */
#define FEW_OPERANDS 8

static int *
tabulate_rows (const MsdagPlan *plan)
{
  guint bands = plan->options.slices, n_stages = plan->ir->stages->len;
  int *rows = g_new (int, n_stages *(gsize) bands);

  for (guint band = 0; band < bands; band++)
    msdag_ready_rows (plan, band, bands, rows + (gsize) band * n_stages);
  return rows;
}

gboolean
msdag_headers_init (MsdagHeaders *headers, MsdagDevice *device, MsdagBlockPool *blocks,
    const MsdagPlan *plan, GError **error)
{
  *headers = (MsdagHeaders){
    .plan = plan,
    .layout = msdag_header_lay_out (plan),
    .stateless = msdag_ir_lead (plan->ir)->media == MSDAG_MEDIA_VIDEO && plan->history_size == 0 &&
        plan->clocks->len == MSDAG_TIMELESS_CLOCK + 1,
    .uniforms = g_new (const MsdagStage *, plan->n_uniforms),
    .rows = plan->options.slices > 1 ? tabulate_rows (plan) : NULL,
  };
  for (guint id = 0; id < plan->ir->stages->len; id++)
    if (plan->info[id].uniform >= 0)
      headers->uniforms[plan->info[id].uniform] = g_ptr_array_index (plan->ir->stages, id);

  headers->count = plan->options.depth * headers->layout.for_a_slot;
  headers->newest = g_malloc0 (headers->layout.size);

  gsize size = headers->count * headers->layout.stride;
  if ((headers->device = msdag_device_alloc (device, size, error)) == NULL ||
      (headers->sent = msdag_block_new (blocks, size, FALSE, error)) == NULL)
    return FALSE;
  /* No real header looks like this, so each is sent before its first use. */
  memset (headers->sent->data, 0xff, size);
  return TRUE;
}

void
msdag_headers_clear (MsdagHeaders *headers, MsdagDevice *device)
{
  msdag_block_unref (headers->sent);
  msdag_device_free (device, headers->device);
  g_free (headers->newest);
  g_free (headers->uniforms);
  g_free (headers->rows);
}

guint
msdag_headers_find (const MsdagHeaders *headers, const MsdagWork *work)
{
  return work->slot * headers->layout.for_a_slot + (work->bands > 1 ? 1 + work->band : 0);
}

MsdagHeaderSpan
msdag_headers_get_span (const MsdagHeaders *headers, guint kernel)
{
  return ((const MsdagHeaderSpan *) (headers->newest + headers->layout.spans))[kernel];
}

double
msdag_headers_get_number (const MsdagHeaders *headers, const MsdagStage *stage)
{
  const double *uniforms = (const double *) (headers->newest + headers->layout.uniforms);
  int index = headers->plan->info[stage->id].uniform;

  return index >= 0 ? uniforms[index] : stage->as.constant;
}

int
msdag_headers_get_rows (const MsdagHeaders *headers, const MsdagStage *stage, guint bands_done)
{
  return bands_done == 0
      ? 0
      : headers->rows[(bands_done - 1) * headers->plan->ir->stages->len + stage->id];
}

static double
fold (const MsdagHeaders *headers, const MsdagStage *stage)
{
  double few[FEW_OPERANDS];
  g_autofree double *many = stage->n_reads > FEW_OPERANDS ? g_new (double, stage->n_reads) : NULL;
  double *operands = many != NULL ? many : few;

  for (guint k = 0; k < stage->n_reads; k++)
    operands[k] = msdag_headers_get_number (headers, stage->reads[k]->source);
  return stage->as.uniform (operands);
}

static MsdagHeaderSpan
span_of (const MsdagHeaders *headers, const MsdagWork *work, guint kernel)
{
  const MsdagStage *stage = msdag_plan_get_kernel (headers->plan, kernel)->stage;
  guint clock = headers->plan->info[stage->id].clock;
  gboolean sliced = work->bands > 1;

  return (MsdagHeaderSpan){
    .first = headers->stateless ? 0 : work->begin[clock],
    .count = clock == MSDAG_TIMELESS_CLOCK ? 1 : (gint32) (work->end[clock] - work->begin[clock]),
    .row_begin = sliced ? msdag_headers_get_rows (headers, stage, work->band) : 0,
    .row_end =
        sliced ? msdag_headers_get_rows (headers, stage, work->band + 1) : MAX (stage->shape.y, 1),
  };
}

static void
write_newest (MsdagHeaders *headers, const MsdagWork *work)
{
  const MsdagPlan *plan = headers->plan;
  guint8 *header = headers->newest;
  double *uniforms = (double *) (header + headers->layout.uniforms);
  MsdagHeaderSpan *spans = (MsdagHeaderSpan *) (header + headers->layout.spans);

  memcpy (header, work->planes, headers->layout.uniforms);
  for (guint i = 0; i < plan->n_uniforms; i++) {
    const MsdagStage *stage = headers->uniforms[i];
    uniforms[i] =
        stage->kind == MSDAG_STAGE_PARAM ? work->params[stage->as.param] : fold (headers, stage);
  }
  for (guint i = 0; i < plan->kernels->len; i++)
    spans[i] = span_of (headers, work, i);
  if (plan->frame_facts != 0)
    memcpy (header + headers->layout.facts, work->facts,
        (work->end[MSDAG_INPUT_CLOCK] - work->begin[MSDAG_INPUT_CLOCK]) * plan->ir->inputs->len *
            sizeof *work->facts);
  if (work->lists != NULL)
    memcpy (
        header + headers->layout.lists, work->lists, headers->layout.size - headers->layout.lists);
}

gboolean
msdag_headers_send (
    MsdagHeaders *headers, const MsdagWork *work, MsdagStream *stream, GError **error)
{
  gsize size = headers->layout.size,
        offset = msdag_headers_find (headers, work) * headers->layout.stride;
  MsdagCopy copy = { headers->device + offset, headers->sent->data + offset, size, 1, size,
    (gssize) size };

  write_newest (headers, work);
  if (memcmp (headers->sent->data + offset, headers->newest, size) == 0)
    return TRUE;
  memcpy (headers->sent->data + offset, headers->newest, size);
  return msdag_stream_copy (stream, MSDAG_COPY_UP, &copy, error);
}
