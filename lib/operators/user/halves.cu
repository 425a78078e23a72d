/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows the user's file, which may have included 16-bit floats. To signature.cu they would be the
 * user's own structs, and an array of f32 would then be read as halves. */

namespace msdag {
#ifdef __CUDA_FP16_TYPES_EXIST__
template <> struct Element<__half> : Facts<2, false, 1> {
};
template <> struct Element<__half2> : Facts<2, false, 2> {
};
#endif
#ifdef __CUDA_BF16_TYPES_EXIST__
template <> struct Element<__nv_bfloat16> : Facts<2, false, 1> {
};
template <> struct Element<__nv_bfloat162> : Facts<2, false, 2> {
};
#endif
} // namespace msdag
