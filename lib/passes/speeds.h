/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A GPU of today, for estimates in microseconds. Work is counted in one thread's instructions. */
#pragma once

#define MSDAG_LAUNCH_TIME 2.0
#define MSDAG_BYTES_PER_MICROSECOND 4e6
#define MSDAG_WORK_PER_MICROSECOND 25e6
#define MSDAG_LONE_WORK_PER_MICROSECOND 500.0
/* A stage's `work` leaves out the clamps and addresses that it needs outside a patch. */
#define MSDAG_CALL_FACTOR 2.5
