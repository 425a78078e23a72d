/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes kernels with line buffers, from the parts in lines.cu. */
#include "codegen/writer.h"
#include "passes/passes.h"
#include "passes/ready.h"
#include "passes/strips.h"

/* Several vectors of pixels, which share the arithmetic of their addresses. */
#define LONGEST_BLOCK 64
/* How far below its own row a stage prefetches the input and the output. */
#define ROWS_AHEAD 2
#define MOST_STEPS_IN_A_PASS 7

const MsdagKernel *
msdag_find_line_kernel (const MsdagPlan *plan, const MsdagStage *stage)
{
  if (msdag_plan_is_in_window (plan, stage))
    stage = plan->info[stage->id].window.kernel_stage;

  const int index = plan->info[stage->id].kernel;
  const MsdagKernel *kernel = index >= 0 ? msdag_plan_get_kernel (plan, index) : NULL;
  return kernel != NULL && kernel->strips > 0 ? kernel : NULL;
}

/* The channels of a stencil share nothing if each loads its own, so one loop can serve them all.
 * Scaling along x is different: each pixel has places and weights of its own. */
static gboolean
goes_by_channel (const MsdagPlan *plan, const MsdagStage *stage)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagStage *source = stage->reads[k]->source;
    const MsdagArray *array = plan->info[source->id].array;
    const gboolean planar = msdag_plan_is_in_window (plan, source) || (array && array->planar_rows);

    if (msdag_stage_has_time (source) && !(planar && source->shape.c == stage->shape.c))
      return FALSE;
  }
  return stage->n_reads > 0 && msdag_read_is_stencil (stage, 0) &&
      stage->reads[0]->x.p == stage->reads[0]->x.q;
}

gboolean
msdag_row_needs_put (const MsdagPlan *plan, const MsdagStage *stage)
{
  return stage->as.map.steps == 0 && !goes_by_channel (plan, stage);
}

/* How a row is cut up. Lengths count in steps of the interior. */
typedef struct {
  MsdagInterior interior;
  int block;
  gboolean has_border; /* in some strip, blocks leave columns out */
} Cut;

static Cut
cut_rows (const MsdagPlan *plan, const MsdagStage *stage, MsdagInterior interior)
{
  const MsdagKernel *kernel = msdag_find_line_kernel (plan, stage);
  Cut cut = { interior, LONGEST_BLOCK };

  if (stage->as.map.steps > 0)
    cut.interior.step = 1;
  for (int strip = 0, step = cut.interior.step; strip < kernel->strips; strip++) {
    MsdagColumns columns = msdag_strip_columns (kernel->stage, kernel->strips, strip);

    if (stage != kernel->stage)
      columns = msdag_window_columns (&plan->info[stage->id].window, columns);
    columns = (MsdagColumns){ MAX (columns.begin, 0), MIN (columns.end, stage->shape.x) };

    const int run = MIN (columns.end, interior.end) / step -
        msdag_divide_up (MAX (columns.begin, interior.begin), step);
    while (run > 0 && run < cut.block)
      cut.block /= 2;
    cut.has_border |= run * step != columns.end - columns.begin;
  }
  return cut;
}

/* The statement that computes and stores what lies at x. */
static void
append_store (MsdagWriter *writer, const MsdagStage *stage)
{
  if (msdag_row_needs_put (writer->plan, stage)) {
    g_string_append_printf (writer->text, "put_%u (batch_, t, y, x);\n", stage->id);
    return;
  }
  msdag_append_element (writer->text, writer->plan, stage, MSDAG_OWN_INDICES);
  msdag_append_compute (g_string_append (writer->text, " = "), stage, MSDAG_OWN_INDICES);
  g_string_append (writer->text, ";\n");
}

static void
write_block (MsdagWriter *writer, const MsdagStage *stage, Cut cut)
{
  GString *text = writer->text;

  g_string_append_printf (text,
      "      INDEPENDENT for (int i = 0; i < %d; i++) {\n        int x = %d * (batch_->pair = at + "
      "i);\n        ",
      cut.block, cut.interior.step);
  append_store (writer, stage);
  if (cut.interior.step == 2) {
    g_string_append (text, "        x++;\n        ");
    append_store (writer, stage);
  }
  g_string_append (text, "      }\n");
}

/* A pass over the block takes a few steps, whose weights and addresses stay in registers. */
static void
write_block_of_steps (MsdagWriter *writer, const MsdagStage *stage, Cut cut)
{
  GString *text = writer->text;
  const int steps = stage->as.map.steps;
  const int pass = msdag_divide_up (steps, msdag_divide_up (steps, MOST_STEPS_IN_A_PASS));
  const int last = (steps - 1) / pass * pass;

  g_string_append_printf (text, "      STEP_THROUGH_BLOCK (%s, %d, %d, %d, %d,\n          ",
      msdag_type_name (stage->type), cut.block, pass, last, steps);
  msdag_append_step (text, stage);
  msdag_append_element (
      g_string_append (text, ",\n          "), writer->plan, stage, MSDAG_OWN_INDICES);
  g_string_append (text, ");\n");
}

/* Adds the planes of the input that the stage loads from, itself or in what is inlined into it. */
static void
find_loaded (const MsdagPlan *plan, const MsdagStage *stage, GPtrArray *seen, GPtrArray *loaded)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    MsdagStage *source = read->source;

    if (read->y.all || read->x.all || !msdag_footprint_is_own_index (read->t) ||
        g_ptr_array_find (seen, source, NULL))
      continue;
    g_ptr_array_add (seen, source);
    if (msdag_plan_is_inlined (plan, source))
      find_loaded (plan, source, seen, loaded);
    else if (source->kind == MSDAG_STAGE_PORT)
      g_ptr_array_add (loaded, source);
  }
}

static void
write_prefetches (MsdagWriter *writer, const MsdagStage *stage, Cut cut)
{
  const MsdagArray *own = writer->plan->info[stage->id].array;
  g_autoptr (GPtrArray) seen = g_ptr_array_new (), planes = g_ptr_array_new ();

  find_loaded (writer->plan, stage, seen, planes);
  if (own != NULL && own->kind == MSDAG_ARRAY_OUTPUT)
    g_ptr_array_add (planes, (gpointer) stage);
  for (guint i = 0; i < planes->len; i++) {
    const MsdagStage *plane = g_ptr_array_index (planes, i);
    const MsdagRatio down = msdag_ratio (MAX (plane->shape.y, 1), stage->shape.y);
    const MsdagRatio across =
        msdag_ratio ((gint64) plane->shape.x * cut.interior.step, stage->shape.x);
    const double row_bytes = (double) msdag_stage_item_bytes (plane) / MAX (plane->shape.y, 1);
    g_autofree char *y = g_strdup_printf ("min_int (y * %d / %d + %d, %d)", (int) down.n,
        (int) down.d, (int) msdag_scale_ceil (ROWS_AHEAD, down.n, down.d), plane->shape.y - 1);
    g_autofree char *x = g_strdup_printf ("at * %d / %d", (int) across.n, (int) across.d);

    g_string_append (writer->text, "      PREFETCH (&");
    msdag_append_element (
        writer->text, writer->plan, plane, (const char *[]){ NULL, y, x, "0", "0", "0" });
    g_string_append_printf (writer->text, ", %d);\n",
        (int) (row_bytes * cut.block * cut.interior.step / stage->shape.x));
  }
}

static void
write_padding (MsdagWriter *writer, const MsdagStage *stage)
{
  const MsdagWindow *window = &writer->plan->info[stage->id].window;
  GString *text = writer->text;

  g_string_append_printf (text,
      "  for (int c = 0; c < %d; c++)\n    PAD_WINDOW (batch_->windows[%u], &",
      MAX (stage->shape.c, 1), window->place);
  msdag_append_element (
      text, writer->plan, stage, (const char *[MSDAG_N_INDICES]){ [1 + MSDAG_AXIS_X] = "0" });
  g_string_append_printf (text, ", %d);\n", stage->shape.x);
}

void
msdag_write_row (MsdagWriter *writer, const MsdagStage *stage, MsdagInterior interior)
{
  const MsdagPlan *plan = writer->plan;
  const Cut cut = cut_rows (plan, stage, interior);
  const MsdagWindow *window = &plan->info[stage->id].window;
  const int step = cut.interior.step;
  GString *text = writer->text;

  g_string_append_printf (text,
      "DEVICE void\nrow_%u (Batch *batch_, i64 t, int y, int from, int to)\n{\n"
      "  const int lo = (max_int (from, %d) + %d) / %d, hi = min_int (to, %d) / %d;\n\n"
      "  for (int c = 0; c < %d; c++) {\n    batch_->inner = 1;\n    EACH_BLOCK (at, lo, hi, %d) "
      "{\n",
      stage->id, interior.begin, step - 1, step, interior.end, step,
      msdag_row_needs_put (plan, stage) ? 1 : MAX (stage->shape.c, 1), cut.block);
  write_prefetches (writer, stage, cut);
  (stage->as.map.steps > 0 ? write_block_of_steps : write_block) (writer, stage, cut);
  g_string_append (text, "    }\n    batch_->inner = 0;\n");
  if (cut.has_border) {
    g_string_append_printf (
        text, "    EACH_AT_BORDER (x, from, to, %d * lo, %d * hi)\n      ", step, step);
    append_store (writer, stage);
  }
  g_string_append (text, "  }\n");
  if (msdag_plan_is_in_window (plan, stage) &&
      msdag_footprint_can_leave (window->x, window->kernel_stage->shape.x, stage->shape.x))
    write_padding (writer, stage);
  g_string_append (text, "}\n\n");
}

static void
append_reach (GString *text, const char *name, guint id, MsdagFootprint f, int size)
{
  g_string_append_printf (text, "  const Reach %s_%u = { %d, %d, %d, %d, %d };\n", name, id,
      (int) f.p, (int) f.q, (int) f.lo, (int) f.hi, size);
}

void
msdag_write_strips (MsdagWriter *writer, const MsdagKernel *kernel)
{
  const MsdagPlan *plan = writer->plan;
  GString *text = writer->text;
  g_autoptr (GString) opening = g_string_new (NULL), advancing = g_string_new (NULL);

  for (guint i = 0; i < kernel->windows->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (kernel->windows, i);
    const MsdagWindow *window = &plan->info[stage->id].window;
    const guint id = stage->id;

    g_string_append_printf (text, "  _Alignas (64) %s rows_%u[%d][%d][%d];\n",
        msdag_type_name (stage->type), id, window->rows, MAX (stage->shape.c, 1),
        msdag_window_pitch (window, kernel->strips));
    append_reach (text, "y", id, window->y, stage->shape.y);
    append_reach (text, "x", id, window->x, stage->shape.x);
    g_string_append_printf (opening,
        "    batch_->windows[%u] = open_window (rows_%u, strip, y_%u, x_%u);\n", window->place, id,
        id, id);
    g_string_append_printf (advancing,
        "      ADVANCE_WINDOW (batch_->windows[%u], row_%u, strip.t, y, y_%u, x_%u);\n",
        window->place, id, id, id);
  }
  g_string_append_printf (text,
      "  Strip strip = share_strips (batch_, %d, part_, parts_);\n\n"
      "  while (next_strip (batch_, &strip, %d, %d, %d)) {\n%s"
      "    for (int y = strip.top - %d; y < strip.bottom; y++) {\n%s"
      "      if (y >= strip.top)\n        row_%u (batch_, strip.t, y, strip.left, strip.right);\n"
      "    }\n  }\n",
      kernel->strips, kernel->stage->shape.x, kernel->strips, MSDAG_STRIP_STEP, opening->str,
      msdag_kernel_lead_in (plan, kernel), advancing->str, kernel->stage->id);
}
