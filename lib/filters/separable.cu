/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for filters that work along rows and then along columns. A pass starts from START and
 * takes in each tap with FOLD, one of the macros below. */

#define FOLD_WEIGHTED(so_far, weight, value) fmaf (weight, value, so_far)
#define FOLD_SUM(so_far, weight, value) ((so_far) + (value))
#define FOLD_LARGEST(so_far, weight, value) ((value) > (so_far) ? (value) : (so_far))
#define FOLD_SMALLEST(so_far, weight, value) ((value) < (so_far) ? (value) : (so_far))

/* TAPS reads each value and folds it into the result. */
STAGE (separable_taps)
{
  TYPE result = START, value;
  TAPS return result;
}
