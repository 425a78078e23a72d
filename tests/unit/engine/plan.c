/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the passes decide: fusion, ready ranges and memory. */
#include "common.h"

#include "passes/ready.h"

#define FUSED ((MsdagPlanOptions){ .fuse = TRUE })
#define SMOOTH "def smooth(x) = convolve(x, [[1, 2, 1], [2, 4, 2], [1, 2, 1]] / 16); "

static guint
count_kernels (const char *graph, const char *input, MsdagPlanOptions options)
{
  g_autoptr (MsdagPlan) plan = make_plan (graph, input, options);
  return plan->kernels->len;
}

static void
test_pointwise_work_is_one_kernel (void)
{
  const char *graph = "clamp(1.2 * (in - 0.5) + 0.5) ^ 2";

  g_assert_cmpuint (count_kernels (graph, "RGBA:64x48", FUSED), ==, 1);
  g_assert_cmpuint (count_kernels (graph, "RGBA:64x48", (MsdagPlanOptions){ 0 }), >, 6);
}

static void
test_a_value_used_twice_at_one_place_is_inlined (void)
{
  const char *graph = "u = (in - 0.3) * (in + 0.2) * 3 - 1; r = u * u; r * (1 + r) + u";

  g_assert_cmpuint (count_kernels (graph, "GRAY8:64x48", FUSED), ==, 1);
}

static void
test_stencils_do_not_fuse_into_stencils (void)
{
  g_assert_cmpuint (count_kernels (SMOOTH "1 - smooth(in)", "GRAY8:64x48", FUSED), ==, 1);
  g_assert_cmpuint (count_kernels (SMOOTH "in | smooth | smooth", "GRAY8:64x48", FUSED), ==, 2);
}

static void
test_equal_nodes_merge_and_dead_ones_go (void)
{
  const char *twice = SMOOTH "dead = median(in); smooth(smooth(in)) + sobel_x(smooth(in))";

  g_assert_cmpuint (count_kernels (twice, "GRAY8:64x48", FUSED), ==, 2);
}

static void
test_unused_planes_stay_on_the_host (void)
{
  g_autoptr (MsdagPlan) plan = make_plan ("luma(in) | tensor", "I420:64x48", FUSED);

  g_assert_true (plan->uploads[0]);
  g_assert_false (plan->uploads[1] || plan->uploads[2]);
}

static gint64
ready_after (const MsdagPlan *plan, gint64 input, gboolean ended)
{
  g_autofree gint64 *counts = g_new (gint64, plan->clocks->len);

  msdag_ready_items (plan, input, ended, counts);
  return counts[msdag_plan_get_output_clock (plan, 0)];
}

static void
test_ready_items (void)
{
  const gint64 huge = (gint64) 1 << 60;
  g_autoptr (MsdagPlan) framed = make_plan ("frames(in, 100, 30)", "F32LE:1:48000", FUSED);
  g_autoptr (MsdagPlan) resampled = make_plan ("resample(in, 147, 160)", "F32LE:1:48000", FUSED);
  g_autoptr (MsdagPlan) averaged = make_plan ("average(in, 8)", "F32LE:1:48000", FUSED);

  for (gint64 n = 0; n < 500; n++) {
    g_assert_cmpint (ready_after (framed, n, TRUE), ==, n < 100 ? 0 : (n - 100) / 30 + 1);
    g_assert_cmpint (ready_after (resampled, n, FALSE), ==, (n * 147 + 159) / 160);
    g_assert_cmpint (ready_after (averaged, n, FALSE), ==, n / 8);
    g_assert_cmpint (ready_after (averaged, n, TRUE), ==, (n + 7) / 8);
  }
  g_assert_cmpint (ready_after (resampled, huge / 160 * 160, FALSE), ==, huge / 160 * 147);
  g_assert_cmpint (msdag_plan_get_lookahead (framed, 0), ==, 99);
  g_assert_cmpint (msdag_plan_get_lookahead (resampled, 0), ==, 0);
}

static int
rows_after_half (const char *graph)
{
  g_autoptr (MsdagPlan) plan = make_plan (graph, "GRAY8:64x48", FUSED);
  g_autofree int *rows = g_new (int, plan->ir->stages->len);

  msdag_ready_rows (plan, 0, 2, rows);
  return rows[msdag_plan_get_output (plan, 0)->planes[0]->id];
}

static void
test_ready_rows (void)
{
  g_assert_cmpint (rows_after_half ("1 - in"), ==, 24);
  g_assert_cmpint (rows_after_half ("in | box(3) | sobel_y"), ==, 24 - 3 - 1);
  g_assert_cmpint (rows_after_half ("in - mean(in)"), ==, 0);
  g_assert_cmpint (rows_after_half ("flip_y(in)"), ==, 0);
}

static void
test_a_chain_shares_two_arrays (void)
{
  MsdagPlanOptions options = { .fuse = TRUE, .batch_size = 1, .slices = 1 };
  const char *chain = SMOOTH "def four(x) = x | smooth | smooth | smooth | smooth; "
                             "in | four | four | four";
  g_autoptr (MsdagPlan) whole = make_plan (chain, "GRAY8:64x48", options);
  options.slices = 2;
  g_autoptr (MsdagPlan) sliced = make_plan (chain, "GRAY8:64x48", options);

  g_assert_cmpuint (whole->arena_size, ==, sizeof (float[2][48][64]));
  g_assert_cmpuint (sliced->arena_size, ==, sizeof (float[11][48][64]));
}

static void
test_memory_limit (void)
{
  MsdagPlanOptions options = { .fuse = TRUE, .memory_limit = 10 << 20 };
  g_autoptr (MsdagPlan) plan = make_plan ("1 - in", "GRAY8:1920x1080", options);
  g_autoptr (GError) error = NULL;

  g_assert_true (plan->shrunk);
  g_assert_cmpuint (plan->options.depth, ==, 2);
  g_assert_cmpuint (MAX (plan->device_bytes, plan->pinned_bytes), <=, options.memory_limit);

  options.memory_limit = 1 << 20;
  g_assert_null (try_plan ("1 - in", "GRAY8:1920x1080", options, &error));
  g_assert_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT);
  g_assert_nonnull (strstr (error->message, "memory-limit is 1048576"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fusion/pointwise-work-is-one-kernel", test_pointwise_work_is_one_kernel);
  g_test_add_func ("/fusion/twice-at-one-place", test_a_value_used_twice_at_one_place_is_inlined);
  g_test_add_func ("/fusion/no-stencil-in-a-stencil", test_stencils_do_not_fuse_into_stencils);
  g_test_add_func ("/fusion/equal-and-dead-nodes", test_equal_nodes_merge_and_dead_ones_go);
  g_test_add_func ("/fusion/unused-planes", test_unused_planes_stay_on_the_host);
  g_test_add_func ("/ready/items", test_ready_items);
  g_test_add_func ("/ready/rows", test_ready_rows);
  g_test_add_func ("/memory/a-chain-shares-two-arrays", test_a_chain_shares_two_arrays);
  g_test_add_func ("/memory/limit", test_memory_limit);
  return g_test_run ();
}
