/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeks and durations. For raw bytes, time is turned into an offset and back. */
#pragma once

#include "types.h"

/* Takes `event`. A seek that arrives by several pads goes upstream once. */
gboolean msdag_seek_forward (MsdagOutlet *outlet, GstEvent *event);
/* For duration and seeking queries. */
gboolean msdag_seek_answer (MsdagBin *self, GstQuery *query);
