/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What line buffers save, counted for each pixel, so that a lost optimisation fails. */
#include "common.h"

#include "ir/code.h"
#include "passes/strips.h"

#define GREY "GRAY8:1920x1080"
#define PIXELS (1920.0 * 1080)

static MsdagPlan *
plan_in_lines (const char *graph, const char *input)
{
  return make_plan (graph, input,
      (MsdagPlanOptions){ .backend = MSDAG_BACKEND_CPU, .fuse = TRUE, .line_buffers = TRUE });
}

/* Bytes for each pixel of the frame. */
typedef struct {
  double frame_loads, frame_stores, window_loads;
} Traffic;

static void
count_loads (const MsdagPlan *plan, const MsdagStage *stage, double elements, Traffic *traffic)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagStage *source = stage->reads[k]->source;
    const double reads = elements * msdag_stage_taps (stage, k);
    const double bytes = reads * (double) msdag_type_size (source->type);

    if (msdag_plan_is_inlined (plan, source))
      count_loads (plan, source, reads, traffic);
    else if (msdag_plan_is_in_window (plan, source))
      traffic->window_loads += bytes;
    else if (msdag_stage_has_time (source))
      traffic->frame_loads += bytes;
  }
}

static Traffic
count_traffic (const char *graph)
{
  g_autoptr (MsdagPlan) plan = plan_in_lines (graph, GREY);
  Traffic traffic = { 0 };

  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = g_ptr_array_index (plan->ir->stages, id);
    const MsdagStorage storage = plan->info[id].storage;

    if (storage == MSDAG_STORED)
      traffic.frame_stores += (double) msdag_stage_item_bytes (stage) / PIXELS;
    if (storage == MSDAG_STORED || storage == MSDAG_IN_A_WINDOW)
      count_loads (plan, stage, (double) msdag_shape_elements (stage->shape) / PIXELS, &traffic);
  }
  return traffic;
}

static void
test_a_chain_of_stencils_loads_and_stores_each_pixel_once (void)
{
  static const char *const graphs[] = {
    "s = gaussian(in, 1); hypot(sobel_x(s), sobel_y(s)) > 0.2",
    "x = sobel_x(in); y = sobel_y(in); box(x * x, 1) * box(y * y, 1) - box(x * y, 1) ^ 2",
    "kernel k(s) { return s(-3, 1) - s(2, -2); }; in | k | median | box(9) | laplacian | erode(5)",
  };

  for (guint i = 0; i < G_N_ELEMENTS (graphs); i++) {
    const Traffic traffic = count_traffic (graphs[i]);
    g_assert_cmpfloat (traffic.frame_loads, ==, 1);
    g_assert_cmpfloat (traffic.frame_stores, ==, 1);
  }
}

/* The comments have the bytes that a plain loop over floats would load. */
static void
test_large_windows_take_few_loads (void)
{
  g_assert_cmpfloat (count_traffic ("dilate(in, 7)").window_loads, <, 18);  /* 120 */
  g_assert_cmpfloat (count_traffic ("erode(in, 50)").window_loads, <, 44);  /* 808 */
  g_assert_cmpfloat (count_traffic ("box(in, 15)").window_loads, <, 48);    /* 248 */
  g_assert_cmpfloat (count_traffic ("median(in)").window_loads, <=, 19);    /* 36 */
  g_assert_cmpfloat (count_traffic ("median(in, 2)").window_loads, <=, 26); /* 100 */
}

static void
test_levels_that_are_only_compared_never_become_floats (void)
{
  g_autoptr (MsdagPlan) plan = plan_in_lines ("in | median | dilate(3) | erode(3)", GREY);

  for (guint id = 0; id < plan->ir->stages->len; id++)
    g_assert_cmpint (((MsdagStage *) plan->ir->stages->pdata[id])->type, !=, MSDAG_TYPE_F32);
}

static void
test_pixels_that_nothing_reads_are_not_computed (void)
{
  g_assert_cmpfloat (count_traffic ("resize(in, 96, 54, method='linear')").frame_loads, <=, 0.011);
}

static void
test_windows_fit_the_stack (void)
{
  static const char *const graphs[] = {
    "gaussian(rgba(in), 8)",
    "gaussian(in, 60)",
    "box(in, 3000)",
    "def four(x) = x | box(9) | box(9) | box(9) | box(9); in | four | four | four",
  };

  for (guint i = 0; i < G_N_ELEMENTS (graphs); i++) {
    g_autoptr (MsdagPlan) plan = plan_in_lines (graphs[i], "RGBA:7680x4320");
    guint windows = 0;

    for (guint k = 0; k < plan->kernels->len; k++) {
      const MsdagKernel *kernel = msdag_plan_get_kernel (plan, k);

      windows += kernel->windows->len;
      g_assert_cmpuint (kernel->windows->len, <=, MSDAG_MOST_WINDOWS);
      g_assert_cmpint (
          msdag_kernel_window_bytes (plan, kernel, kernel->strips), <=, MSDAG_MOST_WINDOW_BYTES);
    }
    g_assert_cmpuint (windows, >, 0);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/windows/chains", test_a_chain_of_stencils_loads_and_stores_each_pixel_once);
  g_test_add_func ("/windows/large", test_large_windows_take_few_loads);
  g_test_add_func ("/windows/levels", test_levels_that_are_only_compared_never_become_floats);
  g_test_add_func ("/windows/sparse", test_pixels_that_nothing_reads_are_not_computed);
  g_test_add_func ("/windows/stack", test_windows_fit_the_stack);
  return g_test_run ();
}
