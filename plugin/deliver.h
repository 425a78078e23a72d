/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a source pad's task does with each entry: wait, wrap, stamp and push. */
#pragma once

#include "outlet.h"

void msdag_deliver_job (MsdagOutlet *outlet, MsdagEntry *entry, MsdagOutcome *outcome);
void msdag_deliver_event (MsdagOutlet *outlet, const MsdagEntry *entry, MsdagOutcome *outcome);
