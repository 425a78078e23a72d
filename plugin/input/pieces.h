/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a large buffer of samples into pieces, without a copy. Each piece is a job of its own, so
 * the queues bound what the buffer becomes, and a stop need not wait for the rest of it. */
#pragma once

#include "program/compiled.h"

typedef struct MsdagPieces MsdagPieces;

/* The bytes of input in a piece: a whole number of batches. */
gsize msdag_pieces_choose_size (const MsdagCompiledGraph *compiled);

/* Takes `whole`, which is released when these and every piece have been. */
MsdagPieces *msdag_pieces_new (const MsdagInput *whole);
void msdag_pieces_release (MsdagPieces *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagPieces, msdag_pieces_release)
/* Makes `piece` the next `size` bytes, or what is left. Returns whether more follows it. */
gboolean msdag_pieces_cut (MsdagPieces *self, gsize size, MsdagInput *piece);
