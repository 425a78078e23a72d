/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this machine offers: a clock, cores and memory. */
#pragma once

#include "base/error.h"

/* Monotonic nanoseconds. */
gint64 msdag_clock_now (void);
/* The cores that this process may run on. */
guint msdag_host_count_cores (void);
/* The machine's bytes, or its container's limit. */
guint64 msdag_host_get_memory (void);
/* The CPU's model name, and a text with everything that -march=native depends on. */
const char *msdag_host_get_model (void);
const char *msdag_host_get_features (void);

/* Aligned like device memory. Release it with free(). */
gpointer msdag_host_alloc (gsize size, GError **error);

/* The file's path, size and time, which tell one build of a program or library from another. */
char *msdag_host_identify_file (const char *path);
