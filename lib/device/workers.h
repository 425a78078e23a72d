/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's one pool of worker threads. They start on demand, spin briefly after a job and then
 * sleep, and are gone when the last holder is. */
#pragma once

#include <glib.h>

#define MSDAG_MAX_THREADS 256

typedef void (*MsdagPartFunc) (gpointer data, guint part, guint parts);

/* `threads` is the most that the holder will ask for, and is the same in both calls. */
void msdag_workers_hold (guint threads);
void msdag_workers_release (guint threads);

/* Calls `func` once for each part, on at most `threads` threads, the caller's among them, and
 * returns when all have. It never waits for a worker to come. Any threads may call at once. */
void msdag_workers_run (MsdagPartFunc func, gpointer data, guint parts, guint threads);
