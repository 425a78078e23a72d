/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What kind of source feeds a sink pad. */
#pragma once

#include <gst/gst.h>

/* Whether it also feeds something else, such as a sink for a film's sound. */
gboolean msdag_upstream_is_shared (GstPad *pad);
/* In nanoseconds, or 0 if it knows no end. */
gint64 msdag_upstream_get_duration (GstPad *pad);
