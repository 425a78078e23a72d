/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Posts a job's reports on the bus. */
#pragma once

#include "outlet.h"

void msdag_reports_post (MsdagOutlet *outlet, const MsdagEntry *entry);
