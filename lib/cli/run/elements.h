/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds GStreamer's elements and ours, and names the package of one that is missing. */
#pragma once

#include "base/error.h"

#include <gst/gst.h>

/* Starts GStreamer, and loads the plugin that was built or installed with this program. */
gboolean msdag_elements_init (GError **error);

/* Adds one element to `bin`, which owns it. */
GstElement *msdag_elements_add (GstBin *bin, const char *factory, GError **error);
/* The same for a launch line, as a bin with the pads "sink" and "src". */
GstElement *msdag_elements_add_line (GstBin *bin, const char *line, GError **error);
/* Links two pads, of which one or both may be given as their element. */
gboolean msdag_elements_link (gpointer from, gpointer to, GError **error);

/* The first of the launch lines whose first element is installed. The list ends with NULL. */
const char *msdag_elements_choose (const char *const *lines, const char *purpose, GError **error);
/* A sentence that says what a "missing-plugin" message lacks, and which package has it. */
char *msdag_elements_explain_missing (const GstStructure *missing);

/* Names the file that `element` and its children work on, for their errors. */
void msdag_elements_set_subject (GstElement *element, const char *action, const char *name);
/* Makes `error` end the run. Any thread may call it. */
void msdag_elements_post_error (GstElement *element, const GError *error);
/* An error message, in this program's words and error codes. */
GError *msdag_elements_read_error (GstMessage *message);
