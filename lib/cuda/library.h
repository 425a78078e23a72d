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

/* A library of the toolkit. */
typedef struct {
  const char *title;           /* begins a sentence, as "cuFFT" would */
  const char *for_13, *for_12; /* its soname in each version of CUDA */
} MsdagLibraryNames;

typedef struct {
  char *path;       /* the real one */
  int cuda_version; /* 12 or 13 */
} MsdagLibrary;

/* Finds the newest version that supports the GPU and its driver. `architecture` is 90 for sm_90,
 * and `driver_version` 13000 for CUDA 13.0. In the usual places it is found without being loaded.
 */
gboolean msdag_library_choose (const MsdagLibraryNames *names, int architecture, int driver_version,
    MsdagLibrary *library, GError **error);
/* The folders that may hold a toolkit, in the order to try them. */
GStrv msdag_library_list_toolkits (void);
void *msdag_library_open (const char *path, GError **error);
