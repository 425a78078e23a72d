/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the language's tests share. */
#pragma once

#include "language/graph.h"

#define VIDEO "RGB:32x24"
#define AUDIO "F32LE:2:48000"

/* Parses and lowers. */
MsdagIr *lower_text (const char *text, const char *input, GError **error);
/* The value of a constant expression, after the statements in `before`. */
double value_of (const char *before, const char *expression);
/* Fails the test unless `message` has `part`. */
void assert_mentions (const char *message, const char *part);
/* Writes a file under the test's own folder, and returns its path. */
char *write_file (const char *name, const char *bytes, gssize size);
