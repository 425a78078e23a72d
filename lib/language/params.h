/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph's params. */
#pragma once

#include "language/program.h"

/* Appends to `params` (MsdagParam) each that a checked program declares. */
gboolean msdag_params_collect (const MsdagProgram *program, GArray *params, GError **error);
