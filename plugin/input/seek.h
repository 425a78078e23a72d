/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sends seeks to all the inputs. For raw bytes, time is converted to an offset, and back. */
#pragma once

#include "input/further/queue.h"
#include "program/running.h"

/* Pushes the seek, which is borrowed, out of `sink`. If that takes it, so do the further pads. */
gboolean msdag_seek_inputs (MsdagFurtherQueues *further, MsdagRunning *running, GstEvent *event);
/* Answers a duration or seeking query from upstream's answer, in bytes if it has none in time. */
gboolean msdag_seek_answer (GstPad *sink, MsdagRunning *running, GstQuery *query);
