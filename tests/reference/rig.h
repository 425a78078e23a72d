/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One element between bare pads, with a flat interface for rig.py to call through ctypes.
 * Returned strings are the caller's to free with rig_free_text(). */
#pragma once

#include <gst/gst.h>

typedef struct Rig Rig;

/* Loads the plugin file. Returns NULL, or what went wrong. */
char *rig_load (const char *plugin);
void rig_free_text (char *text);
/* JSON: the default size, strides and offsets of video caps, their colorimetry and components. */
char *rig_video_layout (const char *caps);
/* Packs `pixels` into `frame`, or unpacks the other way, with the format's own function. `pixels`
 * is dense ARGB or AYUV of the layout's `unpacked_bits`, with each level in the high bits. */
gboolean rig_convert_frame (const char *caps, guint8 *frame, guint8 *pixels, gboolean pack);

Rig *rig_new (const char *factory);
/* Stops the element, which also ends any push into it. */
void rig_stop (Rig *rig);
void rig_free (Rig *rig);
/* Sets a property from text. */
gboolean rig_set (Rig *rig, const char *name, const char *value);
/* Links a pad that takes `caps` (NULL: anything) to the named source pad, requested if need be. */
gboolean rig_add_output (Rig *rig, const char *pad, const char *caps);
/* Links a pad to the element's request pad of that name. Returns a rig that is good only for
 * feeding it, from any thread, and lasts as long as `rig`. */
Rig *rig_add_input (Rig *rig, const char *pad);
gboolean rig_play (Rig *rig);
/* Starts a stream. With no caps it has a byte segment, as from filesrc. */
gboolean rig_start_stream (Rig *rig, const char *caps);
gboolean rig_set_caps (Rig *rig, const char *caps);
void rig_flush (Rig *rig);
/* Sends an image-orientation tag. */
gboolean rig_set_orientation (Rig *rig, const char *orientation);
/* Negative times are left unset. With `planes` above 0 the buffer gets a GstVideoMeta. */
gboolean rig_push (Rig *rig, const void *data, gsize size, gint64 pts, gint64 duration, guint flags,
    guint planes, const gint *strides, const gsize *offsets);
/* Sends EOS and waits until every output has it, or an error was posted. */
gboolean rig_end_stream (Rig *rig);

/* Stops the element. JSON: `stats`, and `log`, the caps, buffers and messages as they came. */
char *rig_describe (Rig *rig);
/* The bytes of the log's buffer with this `index`, valid until rig_free(). */
const void *rig_get_data (Rig *rig, guint index);
