/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the passes decide: fusion, ready ranges and memory. */
#include "common.h"

#include "ir/code.h"
#include "passes/ready.h"

#include <glib/gstdio.h>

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

static guint
count_stages (const char *graph, const char *input, const char *role, MsdagStorage but_not)
{
  g_autoptr (MsdagPlan) plan = make_plan (graph, input, FUSED);
  guint count = 0;

  for (guint id = 0; id < plan->ir->stages->len; id++)
    count += g_str_equal (((MsdagStage *) plan->ir->stages->pdata[id])->role, role) &&
        plan->info[id].storage != but_not;
  return count;
}

static void
test_a_costly_channel_is_not_repeated_for_each_that_reads_it (void)
{
  const char *cheap = "matrix(2 * in, [[1, 2, 3], [4, 5, 6], [7, 8, 9]])";
  const char *costly = "matrix(in ^ 2.2, [[1, 2, 3], [4, 5, 6], [7, 8, 9]])";

  g_assert_cmpuint (count_stages (cheap, "RGBA:64x48", "multiply", MSDAG_INLINED), ==, 0);
  g_assert_cmpuint (count_stages (costly, "RGBA:64x48", "pow", MSDAG_INLINED), ==, 1);
}

static void
test_a_stencil_is_not_inlined_into_a_stencil (void)
{
  const char *once = SMOOTH "1 - smooth(in)", *twice = SMOOTH "in | smooth | smooth";

  g_assert_cmpuint (count_stages (once, "GRAY8:64x48", "convolve", MSDAG_INLINED), ==, 0);
  g_assert_cmpuint (count_stages (twice, "GRAY8:64x48", "convolve", MSDAG_INLINED), ==, 1);
}

static void
test_equal_nodes_merge_and_dead_ones_go (void)
{
  const char *twice = SMOOTH "dead = median(in); smooth(smooth(in)) + sobel_x(smooth(in))";

  g_assert_cmpuint (count_stages (twice, "GRAY8:64x48", "convolve", MSDAG_UNDECIDED), ==, 3);
  g_assert_cmpuint (count_stages (twice, "GRAY8:64x48", "median", MSDAG_UNDECIDED), ==, 0);
}

static gsize
measure_history (const char *graph)
{
  g_autoptr (MsdagPlan) plan =
      make_plan (graph, "NV12:1024x512", (MsdagPlanOptions){ .fuse = TRUE, .batch_size = 1 });
  return plan->history_size;
}

static void
test_a_delayed_input_is_kept_as_its_own_bytes (void)
{
  const gsize pixels = 1024 * 512;

  g_assert_cmpuint (measure_history ("abs(in - delay(in))"), ==, 2 * pixels * 3 / 2);
  g_assert_cmpuint (measure_history ("delay(1 - luma(in), 7)"), ==, 8 * pixels);
  g_assert_cmpuint (measure_history ("delay(delay(luma(in)))"), ==, 4 * pixels);
  /* An old frame keeps the value that the param had then. */
  g_assert_cmpuint (measure_history ("param g = 2; delay(g * luma(in))"), ==, 2 * pixels * 4);
}

static void
test_an_average_keeps_levels (void)
{
  const gsize pixels = 1024 * 512;

  g_assert_cmpuint (measure_history ("average(luma(in), 4)"), ==, 4 * pixels);
  g_assert_cmpuint (measure_history ("average(in.r > 0.5, 4)"), ==, 4 * pixels);
  g_assert_cmpuint (measure_history ("average(luma(in) / 3, 4)"), ==, 4 * pixels * 4);
}

static void
test_deinterlacing_keeps_the_bytes_of_the_input (void)
{
  const gsize pixels = 1024 * 512;

  for (int way = 0; way < 4; way++) {
    const MsdagPlanOptions options = { .fuse = TRUE, .batch_size = 1, .line_buffers = way % 2 };
    g_autoptr (MsdagPlan) plan = make_interlaced_plan (
        "deinterlace(in) / 2", "NV12:1024x512", way < 2 ? MSDAG_INTERLEAVED : MSDAG_MIXED, options);

    /* A mixed stream also keeps each frame's flags. */
    g_assert_cmpuint (plan->history_size, <, 2 * pixels * 3 / 2 + 1024);
  }
}

static int
count_uploads (const char *graph)
{
  g_autoptr (MsdagPlan) plan = make_plan (graph, "I420:64x48", FUSED);
  const gboolean *uploads = plan->inputs[0].uploads;

  return uploads[0] + uploads[1] + uploads[2];
}

static void
test_unused_planes_stay_on_the_host (void)
{
  g_assert_cmpint (count_uploads ("luma(in) | tensor"), ==, 1);
  g_assert_cmpint (count_uploads ("luma(crop(in, 3, 5, 20, 10))"), ==, 1);
  g_assert_cmpint (
      count_uploads ("in | transpose | pad(1, 2, 3, 4, [1, 0, 0]) | delay | luma"), ==, 1);
  g_assert_cmpint (count_uploads ("luma(in * [1, 0, 1])"), ==, 3);
}

/* How the stage with this role uses its first read. */
static MsdagReadUse
first_use (const char *graph, const char *role)
{
  g_autoptr (MsdagPlan) plan = make_plan (graph, "RGB:64x48", FUSED);

  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = g_ptr_array_index (plan->ir->stages, id);
    if (g_str_equal (stage->role, role))
      return stage->code.parsed->uses[0];
  }
  g_assert_not_reached ();
}

static void
test_accesses_are_counted_from_the_code (void)
{
  g_assert_cmpuint (first_use ("sobel_x(in)", "convolve").places, ==, 6);
  g_assert_cmpuint (first_use ("median(in, 2)", "median").places, ==, 25);
  g_assert_cmpuint (first_use ("luma(in)", "luma").accesses, ==, 3);
  g_assert_cmpuint (first_use ("luma(in)", "luma").places, ==, 1);
  g_assert_cmpuint (first_use ("average(in, 4)", "average").accesses, ==, 0);
}

static void
test_stages_that_differ_in_one_detail_stay_apart (void)
{
  static const char *const pairs[][2] = {
    { "box(in, 20)", "dilate(in, 20)" },
    { "gaussian(in, 8, 20)", "gaussian(in, 9, 20)" },
    { "median(in * a)", "median(in * b)" },
    { "median(in * (a + b))", "median(in * (a - b))" },
    { "median(in * 2)", "median(in * 3)" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++) {
    guint stages[2];
    for (int other = 0; other < 2; other++) {
      g_autofree char *graph = g_strdup_printf (
          "param a = 1; param b = 2; sobel_x(%s) + sobel_y(%s)", pairs[i][0], pairs[i][other]);
      g_autoptr (MsdagPlan) plan = make_plan (graph, "GRAY8:64x48", FUSED);
      stages[other] = plan->ir->stages->len;
    }
    g_assert_cmpuint (stages[0], <, stages[1]);
  }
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
  g_autoptr (MsdagPlan) resampled =
      make_plan ("resample(in, 147, 160, mode='causal')", "F32LE:1:48000", FUSED);
  g_autoptr (MsdagPlan) centred =
      make_plan ("lowpass(in, 900, taps=42, decimate=3)", "F32LE:1:48000", FUSED);
  g_autoptr (MsdagPlan) full =
      make_plan ("resample(in, 3, 7, [1, 2, 3, 4, 5], 'full') | tensor", "F32LE:1:48000", FUSED);
  g_autoptr (MsdagPlan) averaged = make_plan ("average(in, 8)", "F32LE:1:48000", FUSED);

  for (gint64 n = 0; n < 500; n++) {
    g_assert_cmpint (ready_after (framed, n, TRUE), ==, n < 100 ? 0 : (n - 100) / 30 + 1);
    g_assert_cmpint (ready_after (resampled, n, FALSE), ==, (n * 147 + 159) / 160);
    g_assert_cmpint (ready_after (centred, n, FALSE), ==, n < 20 ? 0 : (n - 18) / 3);
    g_assert_cmpint (ready_after (centred, n, TRUE), ==, (n + 2) / 3);
    g_assert_cmpint (ready_after (full, n, TRUE), ==, n == 0 ? 0 : (3 * (n - 1) + 4) / 7 + 1);
    g_assert_cmpint (ready_after (averaged, n, FALSE), ==, n / 8);
    g_assert_cmpint (ready_after (averaged, n, TRUE), ==, (n + 7) / 8);
  }
  g_assert_cmpint (ready_after (resampled, huge / 160 * 160, FALSE), ==, huge / 160 * 147);
  g_assert_cmpint (ready_after (full, huge / 7 * 7, TRUE), ==, huge / 7 * 3 + 1);
  g_assert_cmpint (msdag_plan_get_lookahead (centred, 0), ==, 20);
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
test_only_a_cuda_kernel_waits_for_the_last_band (void)
{
  g_autofree char *file = NULL;
  g_close (g_file_open_tmp ("XXXXXX.cu", &file, NULL), NULL);
  g_file_set_contents (file, "__global__ void k (const float *a, float *b) { *b = *a; }", -1, NULL);
  g_autofree char *graph = g_strdup_printf ("cuda '%s' k(a: read f32, b: write f32 [c=1])\n"
                                            "out = 1 - in; report corner = k(crop(in, 0, 0, 8, 8))",
      file);
  MsdagPlanOptions options = { .fuse = TRUE, .slices = 3 };
  g_autoptr (MsdagPlan) plan = make_plan (graph, "GRAY8:64x48", options);
  g_autofree int *rows = g_new (int, plan->ir->stages->len);

  g_unlink (file);
  g_assert_cmpuint (plan->options.slices, ==, 3);
  for (int band = 0; band < 3; band++) {
    msdag_ready_rows (plan, band, 3, rows);
    g_assert_cmpint (rows[msdag_plan_get_output (plan, 0)->planes[0]->id], ==, 16 * (band + 1));
    g_assert_cmpint (rows[msdag_plan_get_output (plan, 1)->planes[0]->id], ==, band == 2);
  }
}

static void
test_long_filters_use_the_fft (void)
{
  const char *audio = "F32LE:2:48000";

  g_assert_cmpuint (count_stages ("highpass(in, 20)", audio, "fir_fft", MSDAG_UNDECIDED), ==, 1);
  g_assert_cmpuint (count_stages ("lowpass(in, 1000)", audio, "fir_fft", MSDAG_UNDECIDED), ==, 0);
  g_assert_cmpuint (
      count_stages ("lowpass(in, 20, decimate=500)", audio, "fir_fft", MSDAG_UNDECIDED), ==, 0);
}

static void
test_a_chain_shares_two_arrays (void)
{
  MsdagPlanOptions options = { .fuse = TRUE, .batch_size = 1, .slices = 1 };
  /* No window follows a flip. */
  const char *chain =
      SMOOTH "def one(x) = x | smooth | flip_y; def four(x) = x | one | one | one | one; "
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
  g_test_add_func (
      "/fusion/costly-channels", test_a_costly_channel_is_not_repeated_for_each_that_reads_it);
  g_test_add_func ("/fusion/no-stencil-in-a-stencil", test_a_stencil_is_not_inlined_into_a_stencil);
  g_test_add_func ("/plan/narrow-average", test_an_average_keeps_levels);
  g_test_add_func ("/plan/narrow-fields", test_deinterlacing_keeps_the_bytes_of_the_input);
  g_test_add_func ("/plan/narrow-history", test_a_delayed_input_is_kept_as_its_own_bytes);
  g_test_add_func ("/fusion/equal-and-dead-nodes", test_equal_nodes_merge_and_dead_ones_go);
  g_test_add_func ("/fusion/unused-planes", test_unused_planes_stay_on_the_host);
  g_test_add_func ("/fusion/accesses-are-counted", test_accesses_are_counted_from_the_code);
  g_test_add_func ("/fusion/unequal-stages", test_stages_that_differ_in_one_detail_stay_apart);
  g_test_add_func ("/ready/items", test_ready_items);
  g_test_add_func ("/ready/rows", test_ready_rows);
  g_test_add_func ("/ready/cuda-kernels", test_only_a_cuda_kernel_waits_for_the_last_band);
  g_test_add_func ("/plan/long-filters", test_long_filters_use_the_fft);
  g_test_add_func ("/memory/a-chain-shares-two-arrays", test_a_chain_shares_two_arrays);
  g_test_add_func ("/memory/limit", test_memory_limit);
  return g_test_run ();
}
