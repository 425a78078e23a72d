/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a user's CUDA file expects from the standard headers, which NVRTC does not have. Including
 * them finds empty files. */

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
/* The toolkit's headers define these again, and under NVRTC they say `long long`. */
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
typedef unsigned short ushort;
typedef unsigned int uint;

/* For nvcc, those are `long`, as size_t is, so files mix them in min() and max(). */
#define MSDAG_MIXED(name, Result, A, B)                                                            \
  inline __device__ Result name (A a, B b)                                                         \
  {                                                                                                \
    return name ((Result) a, (Result) b);                                                          \
  }                                                                                                \
  inline __device__ Result name (B b, A a)                                                         \
  {                                                                                                \
    return name ((Result) a, (Result) b);                                                          \
  }
#define MSDAG_ALL_MIXED(name)                                                                      \
  MSDAG_MIXED (name, int64_t, int64_t, long)                                                       \
  MSDAG_MIXED (name, uint64_t, int64_t, unsigned long)                                             \
  MSDAG_MIXED (name, uint64_t, uint64_t, long)                                                     \
  MSDAG_MIXED (name, uint64_t, uint64_t, unsigned long)
MSDAG_ALL_MIXED (min)
MSDAG_ALL_MIXED (max)

namespace std {
using ::abs;
using ::atan2;
using ::ceil;
using ::cos;
using ::exp;
using ::fabs;
using ::floor;
using ::fmax;
using ::fmin;
using ::int16_t;
using ::int32_t;
using ::int64_t;
using ::int8_t;
using ::log;
using ::pow;
using ::round;
using ::sin;
using ::size_t;
using ::sqrt;
using ::uint16_t;
using ::uint32_t;
using ::uint64_t;
using ::uint8_t;
} // namespace std

#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295u
#define INT64_MAX 9223372036854775807ll
#define UINT64_MAX 18446744073709551615ull
#define CHAR_BIT 8
#define UCHAR_MAX UINT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX

#define FLT_MIN 1.17549435e-38f
#define FLT_MAX 3.40282347e+38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_EPSILON 2.2204460492503131e-16
#define INFINITY __int_as_float (0x7f800000)
#define NAN __int_as_float (0x7fffffff)
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI_F 3.141592654f
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
