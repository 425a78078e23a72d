/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element does when its output side calls: errors, latency, and upstream events and
 * queries. */
#pragma once

#include "output/side.h"

/* Their user data is the MsdagBin. */
extern const MsdagOutputCallbacks msdag_bin_output_callbacks;
