/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times what a device does, for the trace file and for NVTX. Any thread may call these. A span that
 * cannot be timed is left out; the work itself then reports the failure. */
#pragma once

#include "device/backend.h"
#include "device/timeline.h"

typedef struct MsdagTrace MsdagTrace;

/* Writes an empty trace at once, so that a bad path is known from the start. */
MsdagTrace *msdag_trace_new (MsdagDevice *device, const char *path, GError **error);
/* Writes the file once more if it lacks anything. */
void msdag_trace_free (MsdagTrace *trace);
gboolean msdag_trace_write (MsdagTrace *trace, GError **error);
/* Streams of one name share a lane. */
guint msdag_trace_get_lane (MsdagTrace *trace, const char *name);

/* One piece of work while it is being queued. */
typedef struct {
  MsdagDevice *device;
  MsdagStream *stream; /* NULL for the host's own work */
  MsdagWorkKind work;
  const char *label; /* or NULL */
  guint64 bytes;
  gint64 queued;
  gpointer began; /* a timed event */
} MsdagSpan;

void msdag_span_open (MsdagSpan *span);
void msdag_span_close (MsdagSpan *span);

/* Goes around the call that does or queues the work. With a stream, the device has been entered. */
#define MSDAG_OBSERVE(call, observed_device, ...)                                                  \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (G_LIKELY (!(observed_device)->observed)) {                                                 \
      call;                                                                                        \
    } else {                                                                                       \
      MsdagSpan span = { observed_device, __VA_ARGS__ };                                           \
      msdag_span_open (&span);                                                                     \
      call;                                                                                        \
      msdag_span_close (&span);                                                                    \
    }                                                                                              \
  }                                                                                                \
  G_STMT_END
