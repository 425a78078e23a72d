/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The state machine that replaces the running graph, and what the threads share through it: the
 * pending graph, and the requests to the worker. state.c has the table of transitions.
 *
 * Each call takes the lock itself. */
#pragma once

#include "program/compiled.h"

typedef enum {
  MSDAG_REPLACE_STOPPED,   /* the element is in NULL or READY */
  MSDAG_REPLACE_NO_GRAPH,  /* caps have not come or are changing, or the first buffer is needed */
  MSDAG_REPLACE_REFUSED,   /* no graph compiled for the last caps; new caps may mend that */
  MSDAG_REPLACE_RUNNING,   /* a graph runs, and no other is on its way */
  MSDAG_REPLACE_COMPILING, /* a graph runs, and the worker has been asked to compile the next */
  MSDAG_REPLACE_PENDING,   /* a graph runs, and the next is compiled and waits for a buffer */
  MSDAG_REPLACE_PENDING_AND_COMPILING, /* as PENDING, but the worker is not idle yet */
} MsdagReplaceState;

typedef struct {
  GMutex lock; /* for all that follows */
  MsdagReplaceState state;
  MsdagCompiledGraph *pending; /* in the two PENDING states */
  GThreadPool *worker;         /* one thread; NULL while STOPPED */
  /* Requests to the worker: made, seen when its latest run began, and answered. One run answers all
   * that were made before it began. */
  guint64 asked, begun, done;
  GCond progress; /* `done` has risen */
} MsdagReplaceMachine;

void msdag_replace_init (MsdagReplaceMachine *self);
void msdag_replace_clear (MsdagReplaceMachine *self);
/* `run` is one run of the worker, and gets `user_data` as its second argument. */
void msdag_replace_start (MsdagReplaceMachine *self, GFunc run, gpointer user_data);
/* Waits for a run that has begun. */
void msdag_replace_stop (MsdagReplaceMachine *self);

/* Asks for a run of the worker. Returns FALSE, and does nothing, if no graph is running. */
gboolean msdag_replace_request (MsdagReplaceMachine *self);
/* A new reference to the pending graph, or NULL. */
MsdagCompiledGraph *msdag_replace_get_pending (MsdagReplaceMachine *self);
gboolean msdag_replace_is_refused (MsdagReplaceMachine *self);

/* For the worker. */

void msdag_replace_begin_run (MsdagReplaceMachine *self);
/* Takes `compiled`. It replaces an older pending graph, or is freed if the caps have changed. */
void msdag_replace_set_pending (MsdagReplaceMachine *self, MsdagCompiledGraph *compiled);
void msdag_replace_end_run (MsdagReplaceMachine *self);

/* For the streaming thread. */

/* The pending graph, which is now the caller's; or NULL. With `wait`, the worker first answers the
 * requests that have been made. */
MsdagCompiledGraph *msdag_replace_take_pending (MsdagReplaceMachine *self, gboolean wait);
/* The running graph has been given up. This frees the pending one, and waits for the worker. */
void msdag_replace_note_caps_change (MsdagReplaceMachine *self);
/* After an attempt to compile for new caps. With neither a graph nor an error, a tag is awaited. */
void msdag_replace_note_attempt (
    MsdagReplaceMachine *self, const MsdagCompiledGraph *compiled, const GError *error);
