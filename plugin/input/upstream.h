/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What kind of source feeds a sink pad. */
#pragma once

#include <gst/gst.h>

/* Whether the source pad `pad` hands on what its element gets, as far as the caller cares. */
typedef gboolean (*MsdagPadTest) (GstPad *pad);

/* The source pads upstream of `pad`, the nearest first, up to the first that fails `leads_on` or
 * has nothing before it. Where an element has several sink pads, this follows the first. */
GPtrArray *msdag_upstream_list_pads (GstPad *pad, MsdagPadTest leads_on);

/* Whether each of its buffers is a datagram, as it was sent. */
gboolean msdag_upstream_gives_datagrams (GstPad *pad);
/* Whether it also feeds something else, such as a sink for a film's sound. */
gboolean msdag_upstream_is_shared (GstPad *pad);
/* In nanoseconds, or 0 if it knows no end. */
gint64 msdag_upstream_get_duration (GstPad *pad);
