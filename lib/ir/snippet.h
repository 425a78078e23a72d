/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes built-in files of stage code apart. */
#pragma once

#include <glib.h>

/* The body of `STAGE (name)`. An unknown name is a programming error. */
char *msdag_snippet_find_stage (const char *file, const char *name);
/* The file without its stages and their comments; empty when nothing else is there. */
char *msdag_snippet_find_helpers (const char *file);
