/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a GPU's patches save, counted for each pixel, so that a lost optimisation fails. */
#include "common.h"

#include "passes/tile.h"

#define SIZE ":3840x2160"
#define PIXELS (3840.0 * 2160)

/* For each pixel of the frame, in the steady part of a run. */
typedef struct {
  guint kernels;
  double loaded, stored; /* bytes */
  double computed;       /* elements of the stages with the role that was asked for */
  int narrowest_store;   /* bytes of a row that a thread stores at once */
} Counts;

static void
count_part (const MsdagPatch *patch, const MsdagPart *part, const char *role, Counts *counts)
{
  const MsdagStage *stage = part->stage;
  const double steps = (double) patch->parts[0].stage->shape.y / patch->parts[0].y.step;
  const double elements = steps * msdag_patch_lanes (patch) * msdag_part_new_rows (part) *
      msdag_extent_count (part->x) * msdag_patch_channels (patch, part) / PIXELS;
  const int size = (int) msdag_type_size (stage->type);

  g_assert_cmpint (part->kind, !=, MSDAG_PART_CALLED);
  if (part->kind == MSDAG_PART_LOADED)
    counts->loaded += elements * size;
  else if (g_strcmp0 (stage->role, role) == 0)
    counts->computed += elements;
  if (part->is_stored) {
    counts->stored += elements * size;
    counts->narrowest_store = MIN (counts->narrowest_store, part->x.step * size);
  }
}

static Counts
count (const char *graph, const char *input, const char *role)
{
  g_autoptr (MsdagPlan) plan = make_plan (graph, input, (MsdagPlanOptions){ .fuse = TRUE });
  Counts counts = { .kernels = plan->kernels->len, .narrowest_store = G_MAXINT };

  for (guint k = 0; k < plan->kernels->len; k++) {
    const MsdagPatch *patch = plan->info[msdag_plan_get_kernel (plan, k)->stage->id].patch;

    g_assert_nonnull (patch);
    for (guint i = 0; i < patch->n_parts; i++)
      count_part (patch, &patch->parts[i], role, &counts);
  }
  return counts;
}

/* Only the columns that neighbouring strips share are loaded again. */
static void
test_a_chain_of_stencils_is_one_kernel (void)
{
  static const char *const graphs[] = {
    "s = gaussian(in, 1, radius=2); hypot(sobel_x(s), sobel_y(s)) > 0.2",
    "x = sobel_x(in); y = sobel_y(in); box(x * x, 1) * box(y * y, 1) - box(x * y, 1) ^ 2",
    "kernel k(s) { return s(-1, 1) - s(1, -1); }; in | median | k | laplacian",
    "kernel k(s) { float m = 0; for (int i = -1; i < 2; i++) m += s(i, i); return m; }; k(k(in))",
  };

  for (guint i = 0; i < G_N_ELEMENTS (graphs); i++) {
    const Counts counts = count (graphs[i], "GRAY8" SIZE, NULL);

    g_assert_cmpuint (counts.kernels, ==, 1);
    g_assert_cmpfloat (counts.loaded, <=, 2.5);
    g_assert_cmpfloat (counts.stored, ==, 1);
    g_assert_cmpint (counts.narrowest_store, >=, 4);
  }
}

static void
test_a_threshold_on_a_magnitude_takes_no_root (void)
{
  g_assert_cmpfloat (
      count ("hypot(sobel_x(in), sobel_y(in))", "GRAY8" SIZE, "hypot").computed, ==, 1);
  g_assert_cmpfloat (
      count ("hypot(sobel_x(in), sobel_y(in)) > 0.2", "GRAY8" SIZE, "hypot").computed, ==, 0);
}

static void
test_the_planes_of_an_output_share_their_work (void)
{
  const Counts counts = count ("in ^ 0.45", "NV12" SIZE, "pow");

  g_assert_cmpuint (counts.kernels, ==, 1);
  g_assert_cmpfloat (counts.computed, ==, 3);
  g_assert_cmpfloat (counts.loaded, ==, 1.5);
  g_assert_cmpfloat (counts.stored, ==, 1.5);
}

static void
test_a_column_is_sorted_once_for_its_neighbours (void)
{
  /* Three ranks of each column; a pixel by itself would need nine. */
  g_assert_cmpfloat (count ("median(in)", "GRAY8" SIZE, "median_column").computed, <=, 4.5);
}

static void
test_a_tall_window_loads_each_row_once (void)
{
  const Counts counts = count ("gaussian(rgba(in), 8)", "RGBA" SIZE, "gaussian_columns");

  g_assert_cmpfloat (counts.computed, ==, 4);
  g_assert_cmpfloat (counts.loaded, <=, 100); /* 49 taps in each pass would be 980 */
}

static void
test_a_colour_blur_passes_through_a_tile (void)
{
  g_autoptr (MsdagPlan) plan =
      make_plan ("gaussian(rgba(in), 2)", "RGBA" SIZE, (MsdagPlanOptions){ .fuse = TRUE });
  const MsdagTile *tile = plan->info[msdag_plan_get_kernel (plan, 0)->stage->id].tile;

  g_assert_cmpuint (plan->kernels->len, ==, 1);
  g_assert_nonnull (tile);

  const MsdagPart *pixels = &tile->filling->parts[tile->filling->n_parts - 1];
  const double computed = (double) tile->y.count * tile->x.count *
      msdag_tile_count (tile, MSDAG_AXIS_Y) * msdag_tile_count (tile, MSDAG_AXIS_X) / PIXELS;
  g_assert_cmpint (pixels->kind, ==, MSDAG_PART_LOADED);
  g_assert_cmpfloat (computed, <=, 1.15);
  g_assert_cmpfloat (
      computed * msdag_part_new_rows (pixels) / pixels->y.step, <=, 3); /* of 13 taps */
}

static void
test_shrinking_by_any_ratio_passes_through_a_tile (void)
{
  g_autoptr (MsdagPlan) plan = make_plan (
      "resize(rgba(in), 854, 480, method='area')", "RGBA" SIZE, (MsdagPlanOptions){ .fuse = TRUE });
  const MsdagTile *tile = plan->info[msdag_plan_get_kernel (plan, 0)->stage->id].tile;

  g_assert_cmpuint (plan->kernels->len, ==, 1);
  g_assert_nonnull (tile);
  g_assert_cmpint (tile->x.count * msdag_tile_count (tile, MSDAG_AXIS_X), <=, 1.15 * 3840);
}

static void
test_enlarging_with_alpha_is_one_kernel (void)
{
  const Counts counts =
      count ("resize(rgba(in), 3840, 2160, method='cubic')", "RGBA:1920x1080", NULL);

  g_assert_cmpuint (counts.kernels, ==, 1);
  g_assert_cmpfloat (counts.stored, ==, 4);
}

static void
test_a_loop_that_the_data_decides_is_left_alone (void)
{
  const char *graph = "kernel k(s) { float v = s; while (v > 0.1f) v -= 0.1f; return v; }; k(in)";
  g_autoptr (MsdagPlan) plan = make_plan (graph, "GRAY8" SIZE, (MsdagPlanOptions){ .fuse = TRUE });

  const MsdagPatch *patch = plan->info[msdag_plan_get_kernel (plan, 0)->stage->id].patch;
  for (guint i = 0; patch != NULL && i < patch->n_parts; i++)
    if (patch->parts[i].stage->code.verbatim != NULL)
      g_assert_cmpint (patch->parts[i].kind, ==, MSDAG_PART_CALLED);
}

static void
test_a_thread_for_each_channel_stays_within_its_arrays (void)
{
  static const char *const graphs[] = {
    "rgba(gaussian(in, 3)) | gaussian(8)",
    "gaussian(in * histogram(in, 1), 2) | gaussian(2) | gaussian(2) | tensor",
  };
  guint loads = 0;

  for (guint i = 0; i < G_N_ELEMENTS (graphs); i++) {
    g_autoptr (MsdagPlan) plan =
        make_plan (graphs[i], "RGB:1920x1080", (MsdagPlanOptions){ .fuse = TRUE });

    for (guint id = 0; id < plan->ir->stages->len; id++) {
      const MsdagPatch *patch = plan->info[id].patch;

      for (guint k = 0; patch != NULL && patch->size.by_channel && k < patch->n_parts; k++) {
        const MsdagArray *array = plan->info[patch->parts[k].array_stage->id].array;

        if (array == NULL || array->stage->shape.c <= 1)
          continue;
        g_assert_true (array->planar_rows);
        g_assert_cmpint (array->stage->shape.c, ==, patch->parts[0].stage->shape.c);
        loads++;
      }
    }
  }
  g_assert_cmpuint (loads, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/patches/chains", test_a_chain_of_stencils_is_one_kernel);
  g_test_add_func ("/patches/threshold", test_a_threshold_on_a_magnitude_takes_no_root);
  g_test_add_func ("/patches/planes", test_the_planes_of_an_output_share_their_work);
  g_test_add_func ("/patches/median", test_a_column_is_sorted_once_for_its_neighbours);
  g_test_add_func ("/patches/tall", test_a_tall_window_loads_each_row_once);
  g_test_add_func ("/patches/tile", test_a_colour_blur_passes_through_a_tile);
  g_test_add_func ("/patches/shrinking", test_shrinking_by_any_ratio_passes_through_a_tile);
  g_test_add_func ("/patches/enlarging", test_enlarging_with_alpha_is_one_kernel);
  g_test_add_func ("/patches/loops", test_a_loop_that_the_data_decides_is_left_alone);
  g_test_add_func ("/patches/channels", test_a_thread_for_each_channel_stays_within_its_arrays);
  return g_test_run ();
}
