/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arguments of `unpack` that describe packets. */
#pragma once

#include "formats/samples/encoding.h"
#include "operators/operator.h"

/* Sets the packets of `spec`, whose samples have been laid out, and makes room for their marks. */
void msdag_call_get_packets (MsdagCall *call, const MsdagEncoding *encoding, MsdagSpec *spec);
