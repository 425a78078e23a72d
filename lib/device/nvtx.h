/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ranges that Nsight shows, for either back end. They nest within a thread. */
#pragma once

#include <glib.h>

gboolean msdag_nvtx_is_watched (void);
void msdag_nvtx_push (const char *name);
void msdag_nvtx_pop (void);
