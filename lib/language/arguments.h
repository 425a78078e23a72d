/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of the check that matches a call's arguments with the formals of its routine. */
#pragma once

#include "language/program.h"

/* Sets the `formal` of each of the call's labels. Its `routine` is known. */
gboolean msdag_arguments_match (const MsdagProgram *program, MsdagStep *call, GError **error);
