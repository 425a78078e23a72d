/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes each batch's header into the ring that the device fetches it from. */
#pragma once

#include "runtime/compute.h"

typedef struct {
  const MsdagPlan *plan;
  MsdagHeaderLayout layout;
  guint8 *ring; /* pinned */
  guint next;
  const MsdagStage **uniforms;
  int *rows; /* for each band, each kernel's ready rows; NULL if frames are never sliced */
} MsdagHeaders;

gboolean msdag_headers_init (
    MsdagHeaders *headers, MsdagDevice *device, const MsdagPlan *plan, GError **error);
void msdag_headers_clear (MsdagHeaders *headers, MsdagDevice *device);

/* Returns the header, in the ring. */
const guint8 *msdag_headers_write (MsdagHeaders *headers, const MsdagWork *work);
/* The value of a constant, a param or a uniform, in a header. */
double msdag_headers_get_number (
    const MsdagHeaders *headers, const guint8 *header, const MsdagStage *stage);
/* How many rows a kernel has made after `bands_done` of the plan's slices. */
int msdag_headers_get_rows (const MsdagHeaders *headers, guint kernel, guint bands_done);
