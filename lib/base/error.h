/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's one error domain. Messages are complete sentences for the user. */
#pragma once

#include <glib.h>

#define MSDAG_ERROR (msdag_error_quark ())

typedef enum {
  MSDAG_ERROR_GRAPH,       /* a mistake in a graph, in params or in a task graph */
  MSDAG_ERROR_MEDIA,       /* the graph needs another kind of input: video, audio or bytes */
  MSDAG_ERROR_FORMAT,      /* a format that cannot be read or written */
  MSDAG_ERROR_FILE,        /* a file that cannot be read, understood or written */
  MSDAG_ERROR_LIMIT,       /* a stated limit, memory-limit among them */
  MSDAG_ERROR_UNAVAILABLE, /* no driver, device, library or compiler */
  MSDAG_ERROR_COMPILE,     /* a compiler refused the code, or died */
  MSDAG_ERROR_MEMORY,      /* an allocation failed */
  MSDAG_ERROR_DEVICE,      /* any other failed device call */
  MSDAG_ERROR_INTERNAL,    /* a fault of ours, caught by a check */
} MsdagError;

GQuark msdag_error_quark (void);
