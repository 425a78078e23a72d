/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sink pad: the buffers, events and queries that come from upstream. */
#pragma once

#include "types.h"

GstPad *msdag_sink_new (GstPadTemplate *template);
