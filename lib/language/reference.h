/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every operator that a user can call, for `msdag ops` and the reference page. */
#pragma once

#include <glib.h>

typedef struct {
  const char *group; /* its section's title */
  const char *name;
  const char *arguments; /* "x, sigma, radius=ceil(3*sigma)" */
  const char *summary;
  const char *example; /* a whole graph */
} MsdagReferenceEntry;

/* Built-in operators and standard defs, group by group. They last as long as the process. */
const MsdagReferenceEntry *msdag_reference_entries (guint *n_entries);
