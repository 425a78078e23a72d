/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The floating-point mode of CPU kernels, and of the thread that runs them. */
#include "common.h"

#include "cpu/cpu.h"

#include <fenv.h>
#include <float.h>

typedef struct {
  float half_of_smallest, above_one;
} Results;

static void
compute (void *a, void *b, int part, int parts)
{
  volatile float smallest = FLT_MIN, one = 1;

  *(Results *) a = (Results){ smallest / 2, one + FLT_EPSILON / 4 };
}

static void
test_mode (void)
{
  Results inside, outside;
  volatile MsdagCpuKernel plain = { compute };

  fesetround (FE_UPWARD);
  msdag_cpu_run_part (&(MsdagCpuKernel){ compute, &inside }, 0, 1);
  /* Through a volatile pointer, so that the compiler keeps the arithmetic in this mode. */
  plain.function (&outside, NULL, 0, 1);
  fesetround (FE_TONEAREST);

  g_assert_cmpfloat (inside.half_of_smallest, ==, 0);
  g_assert_cmpfloat (inside.above_one, ==, 1);
  g_assert_cmpfloat (outside.half_of_smallest, ==, FLT_MIN / 2);
  g_assert_cmpfloat (outside.above_one, ==, 1 + FLT_EPSILON);
}

void
add_float_mode_tests (void)
{
  add_test ("/float-mode/is-the-kernels-own", test_mode);
}
