/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Temporary folders, and writing a file so that a full disk shows. */
#pragma once

#include "base/error.h"

/* Runs `attempt` in a new private folder, which is then removed. If it fails with MSDAG_ERROR_FILE,
 * the folder is to blame (full, or noexec), and other file systems are tried. */
typedef gpointer (*MsdagScratchFunc) (const char *folder, gconstpointer data, GError **error);
gpointer msdag_scratch_run (MsdagScratchFunc attempt, gconstpointer data, GError **error);
/* Fails with MSDAG_ERROR_FILE. */
gboolean msdag_write_file (const char *path, gconstpointer data, gsize size, GError **error);
