/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One output: the kind of file that its name asks for, and the elements that make it. */
#pragma once

#include "cli/run/source.h"

typedef struct MsdagFileOutput MsdagFileOutput;

/* Begins the file `name`, for the graph's output `port`. */
MsdagFileOutput *msdag_file_output_new (
    const char *port, const char *name, MsdagClaims *claims, GError **error);
/* Removes the file unless it was committed. The pipeline must have stopped. */
void msdag_file_output_free (MsdagFileOutput *output);

const char *msdag_file_output_get_port (const MsdagFileOutput *output);
/* A bit for each MsdagMedia that such a file can hold. */
guint msdag_file_output_list_media (const MsdagFileOutput *output);
gboolean msdag_file_output_is_film (const MsdagFileOutput *output);
/* For an input that is a tensor, whose depth the element does not pass on to video. */
void msdag_file_output_keep_16_bits (MsdagFileOutput *output);

/* Writes what leaves `pad`. With `converts`, that is an element which meets downstream's caps. A
 * film may be given more streams, and `is_coded` says that one is AAC. */
gboolean msdag_file_output_add (MsdagFileOutput *output, GstBin *pipeline, GstPad *pad,
    MsdagMedia media, gboolean converts, gboolean is_coded, GError **error);
/* Has a film end with its first stream, though the others have been read further. */
void msdag_file_output_cut (MsdagFileOutput *output);

/* When the pipeline has stopped, all outputs are finished and then all are committed. */
gboolean msdag_file_output_finish (MsdagFileOutput *output, GError **error);
gboolean msdag_file_output_commit (MsdagFileOutput *output, GError **error);
