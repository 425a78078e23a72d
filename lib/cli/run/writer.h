/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sink that writes its buffers to a target, for the kinds of file that have no muxer. */
#pragma once

#include "cli/run/target.h"

#include <gst/gst.h>

typedef enum {
  MSDAG_WRITE_RAW,      /* one after the other, and frames without padding */
  MSDAG_WRITE_NPY,      /* the same after NumPy's header */
  MSDAG_WRITE_PICTURE,  /* there must be only one */
  MSDAG_WRITE_PICTURES, /* each to a file of its own */
} MsdagWriting;

typedef struct MsdagWriter MsdagWriter;

/* Opens the first file. `name` is for messages, and must outlast the writer, as `target` must.
 * Free it with g_free(). */
MsdagWriter *msdag_writer_new (
    MsdagWriting writing, MsdagTarget *target, const char *name, GError **error);
/* Writes all that reaches the sink pad of `sink`, and posts its errors there. */
void msdag_writer_attach (MsdagWriter *writer, GstElement *sink);
/* After the stream has ended. */
gboolean msdag_writer_finish (MsdagWriter *writer, GError **error);
