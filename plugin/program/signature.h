/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a graph makes of each kind of input, as far as that is known before there are caps. It is
 * found by expanding the graph for a few sample inputs. */
#pragma once

#include "language/graph.h"

typedef struct MsdagSignature MsdagSignature;

/* What one output is for one kind of input. */
typedef struct {
  MsdagMedia media;
  /* What it has in common with the input, whatever that is. Only for video from video, and for
   * audio from audio. A size is that of a frame, or the number of channels. */
  gboolean keeps_size, keeps_rate;
} MsdagOutputKind;

MsdagSignature *msdag_signature_new (const MsdagGraph *graph);
void msdag_signature_free (MsdagSignature *signature);

/* FALSE when no input of this kind could suit. It is TRUE for at least one, so that a wrong graph
 * gets its own message and no failure to link. */
gboolean msdag_signature_takes (const MsdagSignature *signature, MsdagMedia input);
/* NULL if the graph has no such output, or if it suits none of the samples of this kind. */
const MsdagOutputKind *msdag_signature_find_output (
    const MsdagSignature *signature, MsdagMedia input, const char *name);
/* A bit for each MsdagMedia that the output may have. There is one if the output is found above. */
guint msdag_signature_list_media (
    const MsdagSignature *signature, MsdagMedia input, const char *name);
