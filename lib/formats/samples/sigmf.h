/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The metadata of a SigMF recording. */
#pragma once

#include "formats/samples/encoding.h"

typedef struct {
  MsdagEncoding encoding;
  double rate; /* 0 if the file has none */
  int channels;
} MsdagSigmf;

/* Fails with MSDAG_ERROR_FILE or MSDAG_ERROR_LIMIT. */
gboolean msdag_sigmf_parse (MsdagSigmf *meta, const guint8 *bytes, gsize size, GError **error);
/* The same from a file, which messages name. */
gboolean msdag_sigmf_load (MsdagSigmf *meta, const char *path, GError **error);
