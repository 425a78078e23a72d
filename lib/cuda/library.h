/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds and opens NVIDIA's libraries at run time. None is ever closed: they do not survive it. */
#pragma once

#include "base/error.h"

typedef struct {
  const char *name;
  gsize offset; /* in a structure of function pointers */
} MsdagSymbol;

/* For function lists. The headers rename many (cuMemAlloc is cuMemAlloc_v2), and these follow. */
#define MSDAG_DECLARE_POINTER(name) __typeof__ (name) *name;
#define MSDAG_SYMBOL(type, name) { G_STRINGIFY (name), offsetof (type, name) },

/* Fills `table` from a list that ends with a NULL name. */
gboolean msdag_library_bind (
    void *library, const MsdagSymbol *symbols, gpointer table, GError **error);

/* The real path of a toolkit library such as "libnvrtc.so.13", or NULL. In the usual places it is
 * found without being loaded. */
char *msdag_library_find (const char *soname);
void *msdag_library_open (const char *path, GError **error);
