/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The start of every generated text. The CPU back end compiles it as C, and NVRTC as CUDA; only the
 * loops differ. Maths functions (sqrt, sin ...) take float or double, and return the same. */

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;
typedef unsigned int u32;
typedef int s32;
typedef unsigned long long u64;
typedef long long i64;

/* What narrow levels are computed in. A CPU's vector holds more of a small type, but a GPU would
 * only have to cut each result down to it. */
#ifdef __CUDACC__
typedef int fast_u8, fast_u16;
#else
typedef u8 fast_u8;
typedef u16 fast_u16;
#endif

/* The code of a patch hides these with values of its own. */
enum {
  IN_A_PATCH = 0,
  ORIGIN_Y = 0,
  ORIGIN_X = 0
};

/* A group stage is written as
 *
 *   SHARED float tile[N];
 *   EACH_GROUP (g, groups) {          the groups (g is an int), in any order and at once
 *     EACH_THREAD (i, N) { ... }      the group's threads share these iterations
 *     BARRIER ();
 *     EACH_THREAD (i, M) { ... }
 *     BARRIER ();                     before the next group reuses the tile
 *   }
 *
 * Code outside EACH_THREAD runs in every thread, so it must have no effect on memory, and only
 * SHARED variables carry values from one EACH_THREAD to the next. They may take 48 KiB. */
#ifdef __CUDACC__

#define DEVICE static __device__ __forceinline__
#define TABLE static __device__ const
#define SHARED __shared__
#define UNROLL _Pragma ("unroll")
#define BARRIER() __syncthreads ()
#define EACH_GROUP(g, count) for (int g = blockIdx.x; g < (count); g += gridDim.x)
#define EACH_THREAD(i, count) for (int i = threadIdx.x; i < (count); i += blockDim.x)
/* The same in a group of that many `threads`, each of which has several loads on their way at once.
 */
#define IN_TURNS(i, count, threads)                                                                \
  _Pragma ("unroll 4") for (int i = threadIdx.x; i < (count); i += (threads))
#define SHARED_ADD(counter, amount) atomicAdd (&(counter), (amount))
#define SHARED_TAKE(counter) atomicAdd (&(counter), 1u)
#define GLOBAL_ADD(counter, amount) atomicAdd (&(counter), (amount))
#define LOWEST_BIT(word) (__ffs (word) - 1)
#define INFINITY __int_as_float (0x7f800000)
#define NAN __int_as_float (0x7fffffff)
#define M_PI 3.14159265358979323846
#define float_bits(value) __float_as_uint (value)
#define bits_float(bits) __uint_as_float (bits)
#define double_bits(value) ((u64) __double_as_longlong (value))
#define bits_double(bits) __longlong_as_double ((i64) (bits))

#else

#include <tgmath.h>
#undef I
#undef complex
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif

#define DEVICE static inline __attribute__ ((always_inline, unused))
#define TABLE static const
#define SHARED
#define UNROLL _Pragma ("GCC unroll 32")
#define BARRIER() ((void) 0)
#define SHARE_OF(count, part) ((i64) (count) * (part) / parts_)
#define EACH_GROUP(g, count)                                                                       \
  for (int g = SHARE_OF (count, part_), g##_end = SHARE_OF (count, part_ + 1); g < g##_end; g++)
#define EACH_THREAD(i, count) for (int i = 0; i < (count); i++)
#define IN_TURNS(i, count, threads) EACH_THREAD (i, count)
#define SHARED_ADD(counter, amount) ((counter) += (amount))
#define SHARED_TAKE(counter) ((counter)++)
#define LOWEST_BIT(word) __builtin_ctz (word)
#define GLOBAL_ADD(counter, amount) __atomic_fetch_add (&(counter), (amount), __ATOMIC_RELAXED)
#define REINTERPRET(from, to, value)                                                               \
  ((union {                                                                                        \
    from given;                                                                                    \
    to taken;                                                                                      \
  }){ .given = (value) }                                                                           \
          .taken)
#define float_bits(value) REINTERPRET (float, u32, value)
#define bits_float(bits) REINTERPRET (u32, float, bits)
#define double_bits(value) REINTERPRET (double, u64, value)
#define bits_double(bits) REINTERPRET (u64, double, bits)

#endif

DEVICE int
min_int (int a, int b)
{
  return a < b ? a : b;
}

DEVICE int
max_int (int a, int b)
{
  return a > b ? a : b;
}

DEVICE int
clamp_int (int i, int lo, int hi)
{
  return min_int (max_int (i, lo), hi);
}

/* A GPU skips the side that is not taken. A CPU computes both, since gcc 12 gives the wrong masks
 * to conditional loads in a loop over pairs of pixels. */
#ifdef __CUDACC__
#define EITHER_FLOAT(test, a, b) ((test) ? (a) : (b))
#else
DEVICE float
EITHER_FLOAT (int test, float a, float b)
{
  return test ? a : b;
}
#endif

/* `count` bits of a word, from the `first` on. A GPU picks a byte in one instruction, but its
 * compiler would use two. */
DEVICE u32
take_bits (u32 word, int first, int count)
{
#ifdef __CUDACC__
  if (count == 8 && (first == 8 || first == 16))
    return __byte_perm (word, 0, 0x4440 + first / 8);
#endif
  return word >> first & ((1u << count) - 1);
}

/* value / full_scale for an integer `value`, as exact as a division and cheaper. `full_scale` is a
 * constant. */
DEVICE float
from_level (float value, double full_scale)
{
  const float high = (float) (1 / full_scale), low = (float) (1 / full_scale - (double) high);
  return fmaf (value, high, value * low);
}

/* `value` held within 0 and 1. NaN is 0. */
DEVICE float
to_unit (float value)
{
#ifdef __CUDACC__
  return __saturatef (value);
#else
  /* Floats that are not negative sort as their bits do, and that takes fewer instructions. */
  const int bits = (int) float_bits (value) & -(value > 0);
  return bits_float ((u32) min_int (bits, 0x3f800000));
#endif
}

/* sqrtf for a `value` that is 0, or 4e-31 at the least. On a GPU that saves the
 * branch for tiny values, which would keep neighbouring pixels from overlapping. */
DEVICE float
sqrt_of_normal (float value)
{
#ifdef __CUDACC__
  const float inverse = rsqrtf (value), root = value * inverse;
  const float better = fmaf (fmaf (-root, root, value), 0.5f * inverse, root);
  return better == better ? better : value;
#else
  return sqrtf (value);
#endif
}

/* How every integer is stored: ties go to even, the rest saturates, and NaN is 0. The constants
 * `lo` and `hi` lie within 2^22 of zero. */
DEVICE int
to_level (float value, int lo, int hi)
{
#ifdef __CUDACC__
  return clamp_int (__float2int_rn (value), lo, hi);
#else
  /* Adding 1.5 * 2^23 rounds, and leaves the integer in the low bits; this form vectorises. */
  const int bits = (int) float_bits (value + 12582912.0f), zero = 0x4b400000;
  return (value == value ? -1 : 0) & (clamp_int (bits, zero + lo, zero + hi) - zero);
#endif
}

/* The same for a `value` that is known to round to 0 ... 2^22 - 1. It needs no conversion, which is
 * a slow instruction on a GPU. */
DEVICE u32
round_level (float value)
{
  return float_bits (value + 12582912.0f) - 0x4b400000u;
}

/* An integer is a level already. */
#ifdef __CUDACC__
DEVICE u32
round_level (int value)
{
  return value;
}

DEVICE u32
round_level (double value)
{
  return round_level ((float) value);
}
#else
#define round_level(value)                                                                         \
  _Generic((value), u8 : (value), u16 : (value), default : round_level (value))
#endif

/* The same for wider integers, to 32 bits. */
DEVICE i64
to_wide_level (double value, double lo, double hi)
{
  return value == value ? (i64) rint (value < lo ? lo : value > hi ? hi : value) : 0;
}
