/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text files built into the binary: device code and the standard library. */
#pragma once

#include <glib.h>

/* The text of `path`, relative to lib/ and listed in a meson.build's `lib_resources`. It lasts as
 * long as the process. An unknown path is a programming error. */
const char *msdag_resource_text (const char *path);
