/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Precompiled with -Db_pch=true, for the files that use GStreamer. */
#include <gio/gio.h>
#include <gst/video/video.h>
#include <math.h>
