/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element says: debug categories, and errors and warnings on the bus. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (msdag_debug);
GST_DEBUG_CATEGORY_EXTERN (msdag_plan_debug);
GST_DEBUG_CATEGORY_EXTERN (msdag_memory_debug);
#define GST_CAT_DEFAULT msdag_debug

void msdag_debug_init (void);

/* The whole of the error's text is the main message, since many applications show nothing else. */
void msdag_post_error (gpointer element, const GError *error);
/* The same, with `outcome` (or NULL) on a line after it. */
void msdag_post_setback (gpointer element, const GError *error, const char *outcome);
void msdag_post_warning (gpointer element, const char *format, ...) G_GNUC_PRINTF (2, 3);
