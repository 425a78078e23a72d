/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The groups of built-in operators, in the order of the reference. */
#include "operators/operator.h"

const MsdagOperatorGroup *const msdag_operator_groups[] = {
  &msdag_anywhere_operators,
  &msdag_image_operators,
  &msdag_region_operators,
  &msdag_signal_operators,
  &msdag_frames_operators,
  &msdag_feedback_operators,
  &msdag_model_operators,
  NULL,
};
