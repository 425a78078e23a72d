/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colour tables in .cube files, as Adobe's programs and DaVinci Resolve write them. */
#pragma once

#include "base/error.h"

typedef struct {
  int size;               /* entries along each colour; 0 if the file has no such table */
  double low[3], high[3]; /* the R, G and B that its first and its last entry stand for */
  const double *rows;     /* R, G and B of each entry */
} MsdagCubeTable;

/* A colour goes through the curves first. At least one of the two tables is there. */
typedef struct {
  MsdagCubeTable curves;  /* `size` rows */
  MsdagCubeTable colours; /* `size` cubed, red fastest */
  GArray *numbers;        /* of both */
} MsdagCube;

/* Fails with MSDAG_ERROR_FILE or MSDAG_ERROR_LIMIT. */
MsdagCube *msdag_cube_parse (const guint8 *bytes, gsize size, GError **error);
/* The same from a file, which messages name. */
MsdagCube *msdag_cube_load (const char *path, GError **error);
void msdag_cube_free (MsdagCube *cube);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagCube, msdag_cube_free)
