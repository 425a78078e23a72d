/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What reading JSON needs beyond JSON-GLib. */
#pragma once

#include "base/error.h"

/* Refuses what JSON-GLib would misread or crash on, and blanks out zeros in front of numbers. Lines
 * stay where they are. `text` is UTF-8, and must be an object; if not, the message is `no_object`.
 * `line` gets the line of a failure. Otherwise it gets the last line if a bracket is still open
 * there, else 0. */
gboolean msdag_json_screen (char *text, const char *no_object, guint *line, GError **error);
/* The cause of JSON-GLib's error, in plain words. */
const char *msdag_json_explain (const GError *error);
