/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's debug categories, and its errors and warnings on the bus. */
#pragma once

#include <gst/gst.h>
#include <stdatomic.h>

GST_DEBUG_CATEGORY_EXTERN (msdag_debug);
GST_DEBUG_CATEGORY_EXTERN (msdag_plan_debug);
GST_DEBUG_CATEGORY_EXTERN (msdag_memory_debug);
#define GST_CAT_DEFAULT msdag_debug

void msdag_debug_init (void);

/* The whole of the error's text is the main message, since many applications show nothing else. */
void msdag_post_error (GstElement *element, const GError *error);
/* For an error that the element survives. `outcome`, unless it is NULL, follows on a new line. */
void msdag_post_error_as_warning (GstElement *element, const GError *error, const char *outcome);
void msdag_post_warning (GstElement *element, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Lets only the first error of a stream reach the bus, whichever thread it happens on. */
typedef struct {
  GstElement *element;
  atomic_bool posted;
} MsdagStreamError;

/* Posts `error`, unless one has been posted already. Returns the flow that stands for it. */
GstFlowReturn msdag_stream_error_post (MsdagStreamError *stream_error, const GError *error);
