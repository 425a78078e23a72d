/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The floating-point mode that kernels run in. */
#include "cpu/cpu.h"

#ifdef __SSE__
#include <xmmintrin.h>

/* Every exception masked, rounding to nearest, and denormal results and operands taken as zero. */
#define KERNEL_MODE 0x9fc0U

guint64
msdag_cpu_exchange_mode (guint64 mode)
{
  const guint64 old = _mm_getcsr ();

  _mm_setcsr ((unsigned int) mode);
  return old;
}

#elif defined(__aarch64__)

/* The FZ bit of FPCR. */
#define KERNEL_MODE (1U << 24)

guint64
msdag_cpu_exchange_mode (guint64 mode)
{
  guint64 old;

  __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(old) : "r"(mode) : "memory");
  return old;
}

#else

/* Other processors keep the mode that they have. */
#define KERNEL_MODE 0U

guint64
msdag_cpu_exchange_mode (guint64 mode)
{
  return mode;
}

#endif

guint64
msdag_cpu_enter_kernel_mode (void)
{
  return msdag_cpu_exchange_mode (KERNEL_MODE);
}
