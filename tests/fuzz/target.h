/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What libFuzzer, or replay.c, calls with each input. A target aborts on a broken promise. */
#pragma once

#include "base/error.h"

#include <gst/gst.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* A reader gives a result or one readable message, and never blames itself. */
static inline void
check_outcome (gboolean succeeded, const GError *error)
{
  g_assert_true (succeeded == (error == NULL));
  if (error == NULL)
    return;
  if (error->domain != MSDAG_ERROR || error->code == MSDAG_ERROR_INTERNAL ||
      *error->message == '\0' || !g_utf8_validate (error->message, -1, NULL))
    g_error ("a bad message: %s", error->message);
}

/* Up to its first zero byte. */
static inline char *
copy_text (const uint8_t *data, size_t size)
{
  return g_strndup (size > 0 ? (const char *) data : "", size);
}

/* No target needs another plugin than ours, so none is looked for. */
static inline void
start_gstreamer (void)
{
  if (gst_is_initialized ())
    return;
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init (NULL, NULL);
}
