/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Task graphs from files: JSON, or the Standard Task Graph Set's format. The content tells which.
 * A returned graph has no cycle. A mistake is MSDAG_ERROR_GRAPH, with its line and cause. */
#pragma once

#include "schedule/schedule.h"

MsdagTaskGraph *msdag_task_graph_load (const char *path, GError **error);
/* The same from a file's bytes. `name` is for messages. */
MsdagTaskGraph *msdag_task_graph_parse (
    const char *name, const void *bytes, gsize size, GError **error);
