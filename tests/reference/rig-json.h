/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GStreamer's structures as JSON. */
#pragma once

#include <gst/gst.h>

/* Appends an object with the structure's fields, and its name under "@". */
void rig_append_structure (GString *json, const GstStructure *structure);
