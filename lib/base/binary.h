/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells binary files from text, by their first bytes. */
#pragma once

#include "base/error.h"

#define MSDAG_NPY_MAGIC "\x93NUMPY"

gboolean msdag_starts_with (const guint8 *bytes, gsize size, const char *magic);
/* Whether it begins with the byte order mark of UTF-16 or UTF-32. */
gboolean msdag_has_wide_mark (const guint8 *bytes, gsize size);
/* Whether it begins as UTF-16 or UTF-32 without such a mark does. */
gboolean msdag_is_wide_text (const guint8 *bytes, gsize size);

/* Fails with MSDAG_ERROR_FILE and the kind of file, such as "PNG image", unless it may be text. */
gboolean msdag_refuse_binary (const guint8 *bytes, gsize size, GError **error);
