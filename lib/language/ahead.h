/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of the check that lets `previous` look ahead in its scope. */
#pragma once

#include "language/program.h"

/* Where a scope's statements define each name. `predefined` has the names that it starts with. */
GHashTable *msdag_ahead_list_nodes (const GArray *statements, GHashTable *predefined);
/* Marks the steps of the statement's `code` that look ahead, to the statements from the index
 * `undefined` on, and sets what it `needs`. */
gboolean msdag_ahead_mark (const MsdagProgram *program, GHashTable *nodes,
    MsdagStatement *statement, MsdagCode code, guint undefined, GError **error);
