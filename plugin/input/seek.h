/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeks and durations for raw bytes: time is converted to an offset, and back. */
#pragma once

#include "program/running.h"

/* Pushes a seek in bytes out of `sink`, in place of the seek in time `event`, which is borrowed.
 * FALSE unless the input is bytes that have a rate. */
gboolean msdag_seek_in_bytes (GstPad *sink, MsdagRunning *running, GstEvent *event);
/* Answers a duration or seeking query from upstream's answer, in bytes if it has none in time. */
gboolean msdag_seek_answer (GstPad *sink, MsdagRunning *running, GstQuery *query);
