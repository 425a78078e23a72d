/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a run shows: reports as JSON lines, warnings, and a progress bar that keeps out of their
 * way. Any thread may call these. */
#pragma once

#include <gst/gst.h>
#include <stdio.h>

typedef struct {
  GMutex lock;
  FILE *reports;
  gboolean has_bar, bar_is_shown;
  gint64 start;
} MsdagConsole;

/* The bar is drawn only if standard error is a terminal. */
void msdag_console_init (MsdagConsole *console, FILE *reports, gboolean quiet);
/* Takes the fields of an "msdag-report" message. */
gboolean msdag_console_report (MsdagConsole *console, const GstStructure *fields, GError **error);
void msdag_console_warn (MsdagConsole *console, const char *text);
/* Shows how far the stream that leaves `pad` has come. */
void msdag_console_show_progress (MsdagConsole *console, GstPad *pad);
void msdag_console_hide_progress (MsdagConsole *console);
