/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses an output's caps from the graph's default and what downstream takes. */
#pragma once

#include "ir/ir.h"
#include "media/format.h"

/* Fills `format` for `output`. `peer` is what downstream takes, or NULL for anything. CUDA memory
 * is chosen when `may_use_cuda` and downstream asks for it by name. */
gboolean msdag_negotiate_output (MsdagFormat *format, const MsdagOutput *output,
    const MsdagFormat *input, const GstCaps *peer, gboolean may_use_cuda, GError **error);

/* The caps among which downstream may choose for `output`, while its spec is still the default. */
GstCaps *msdag_negotiate_list_choices (const MsdagOutput *output, gboolean may_use_cuda);

/* Sets the error for an output whose `caps` do not suit `peer`, and returns FALSE. `reason` is a
 * sentence to add, or NULL. */
gboolean msdag_negotiate_refuse (const char *output, const GstCaps *caps, const GstCaps *peer,
    const char *reason, GError **error);
