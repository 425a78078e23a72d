/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A NumPy file as an input: pictures, or samples for `unpack`. */
#pragma once

#include "ir/spec.h"

#include <gst/gst.h>

typedef struct MsdagArrayFile MsdagArrayFile;

MsdagArrayFile *msdag_array_file_open (const char *path, GError **error);
/* The pipeline must have stopped. */
void msdag_array_file_free (MsdagArrayFile *array);

/* Fails unless `unpack`, which gave an input this spec, reads the array's numbers as they are. */
gboolean msdag_array_file_check_unpacking (
    const MsdagArrayFile *array, const MsdagSpec *read, GError **error);
/* Fails, and says how to read the array as a signal. */
gboolean msdag_array_file_ask_for_unpack (const MsdagArrayFile *array, GError **error);

/* Adds a source of its bytes, or with `caps` of its pictures. That then gets their caps. */
GstElement *msdag_array_file_add (
    MsdagArrayFile *array, GstBin *pipeline, GstCaps **caps, GError **error);
