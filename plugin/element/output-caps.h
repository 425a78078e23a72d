/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that a source pad says it can have: what the graph makes of what upstream offers. */
#pragma once

#include "element/bin.h"

/* Answers a caps query on the pad of the output with this name. */
gboolean msdag_bin_answer_output_caps (MsdagBin *self, const char *output, GstQuery *query);
