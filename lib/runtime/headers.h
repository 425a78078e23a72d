/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the slots' headers, and sends one to the device when it changes. */
#pragma once

#include "runtime/compute.h"

typedef struct {
  const MsdagPlan *plan;
  MsdagHeaderLayout layout;
  guint count;
  guint8 *device;
  MsdagBlock *sent;   /* what the device has */
  guint8 *newest;     /* one header */
  gboolean stateless; /* no kernel cares which frame this is, so every batch can begin at 0 */
  const MsdagStage **uniforms;
  int *rows; /* for each band, each stage's ready rows; NULL if frames are never sliced */
} MsdagHeaders;

gboolean msdag_headers_init (MsdagHeaders *headers, MsdagDevice *device, MsdagBlockPool *blocks,
    const MsdagPlan *plan, GError **error);
void msdag_headers_clear (MsdagHeaders *headers, MsdagDevice *device);

/* Which of the `count` headers is the work's. */
guint msdag_headers_find (const MsdagHeaders *headers, const MsdagWork *work);
gboolean msdag_headers_send (
    MsdagHeaders *headers, const MsdagWork *work, MsdagStream *stream, GError **error);
/* From the newest header: a kernel's span, and the value of a constant, a param or a uniform. */
MsdagHeaderSpan msdag_headers_get_span (const MsdagHeaders *headers, guint kernel);
double msdag_headers_get_number (const MsdagHeaders *headers, const MsdagStage *stage);
/* How many rows of a stage are made after `bands_done` of the plan's slices. */
int msdag_headers_get_rows (const MsdagHeaders *headers, const MsdagStage *stage, guint bands_done);
