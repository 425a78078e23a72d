/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Collects figures, and prints them as Markdown. A figure that is missing is NaN. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GString *rates, *targets, *failures;
  guint met, missed, unmeasured;
} Report;

typedef enum {
  AT_LEAST,
  AT_MOST,
  WITHIN, /* a factor, either way */
} Bound;

void report_init (Report *report);
/* `reply` is that of measure_rate(). */
void report_rate (Report *report, const char *job, const char *input, const char *settings,
    const GstStructure *reply, double bus_limit);
/* The target is a bound on `figure` / `against`, both in `unit`. */
void report_target (Report *report, const char *what, const char *unit, double figure,
    const char *against_what, double against, Bound bound, double target);
void report_failure (Report *report, const char *what, const char *why);
/* Prints and clears the report. */
void report_finish (Report *report, const char *card);
