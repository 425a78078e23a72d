/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks the outputs that a finished stream kept. */
#pragma once

#include "jobs.h"

gboolean check_by_formula (const Stream *stream, Formula formula, GError **error);
/* Compares the second frame with that of `reference`, a stream that has not begun. */
gboolean check_by_reference (const Stream *stream, Stream *reference, GError **error);
