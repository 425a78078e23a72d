/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The error domain's quark. */
#include "base/error.h"

GQuark
msdag_error_quark (void)
{
  return g_quark_from_static_string ("msdag-error");
}
