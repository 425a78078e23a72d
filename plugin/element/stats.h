/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The `stats` property. */
#pragma once

#include "output/queues.h"
#include "program/running.h"

GstStructure *msdag_stats_collect (MsdagRunning *running, MsdagQueues *queues);
