/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts a timed event on each side of queued work, reads them once they are done, and keeps the
 * newest intervals in a ring. */
#include "device/trace.h"

#include "device/host.h"
#include "device/nvtx.h"
#include "device/scratch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INTERVALS 100000
#define MAX_LABELS 20000
#define MAX_LABEL_BYTES 200
#define MAX_PENDING 16384
#define COLLECT_COUNT 64
#define COLLECT_NANOSECONDS 100000000

typedef struct {
  MsdagInterval interval; /* starts when it was queued */
  gpointer began, ended;
} Pending;

struct MsdagTrace {
  MsdagDevice *device;
  char *path;
  gint64 origin;

  pthread_mutex_t lock;
  GPtrArray *lanes;
  GHashTable *labels; /* from as given to as shown */
  GPtrArray *spare_events;
  Pending *pending; /* a ring */
  guint first_pending, n_pending;
  MsdagInterval *intervals; /* a ring */
  guint64 n_intervals, n_written, n_untimed;
};

static char *
make_printable (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, (gssize) strnlen (text, MAX_LABEL_BYTES));
  GString *shown = g_string_new (NULL);

  for (const char *at = valid; *at; at = g_utf8_next_char (at))
    g_string_append_unichar (
        shown, g_unichar_isprint (g_utf8_get_char (at)) ? g_utf8_get_char (at) : ' ');
  return g_string_free (shown, FALSE);
}

static const char *
keep_label (MsdagTrace *trace, const char *label, MsdagWorkKind work)
{
  char *shown = label ? g_hash_table_lookup (trace->labels, label) : NULL;

  if (!shown && label && g_hash_table_size (trace->labels) < MAX_LABELS) {
    shown = make_printable (label);
    g_hash_table_insert (trace->labels, g_strdup (label), shown);
  }
  return shown ? shown : msdag_work_kind_get_name (work);
}

guint
msdag_trace_get_lane (MsdagTrace *trace, const char *name)
{
  g_autofree char *shown = make_printable (name ? name : "stream");
  guint lane;

  pthread_mutex_lock (&trace->lock);
  if (!g_ptr_array_find_with_equal_func (trace->lanes, shown, g_str_equal, &lane)) {
    lane = trace->lanes->len;
    g_ptr_array_add (trace->lanes, g_steal_pointer (&shown));
  }
  pthread_mutex_unlock (&trace->lock);
  return lane;
}

static void
add_interval (MsdagTrace *trace, MsdagInterval interval)
{
  interval.start = MAX (interval.start - trace->origin, 0);
  interval.end = MAX (interval.end - trace->origin, interval.start);
  trace->intervals[trace->n_intervals++ % MAX_INTERVALS] = interval;
}

/* Whether the work is over, for good or ill. */
static gboolean
settle (MsdagTrace *trace, Pending *pending)
{
  const MsdagBackendTable *table = trace->device->table;
  gboolean done = FALSE;

  if (table->query (pending->ended, &done, NULL) && !done)
    return FALSE;
  if (done &&
      table->event_time (trace->device->self, pending->began, &pending->interval.start, NULL) &&
      table->event_time (trace->device->self, pending->ended, &pending->interval.end, NULL))
    add_interval (trace, pending->interval);
  else
    trace->n_untimed++;
  g_ptr_array_add (trace->spare_events, pending->began);
  g_ptr_array_add (trace->spare_events, pending->ended);
  return TRUE;
}

static void
collect (MsdagTrace *trace)
{
  for (; trace->n_pending > 0 && settle (trace, &trace->pending[trace->first_pending]);
       trace->n_pending--)
    trace->first_pending = (trace->first_pending + 1) % MAX_PENDING;
}

static gpointer
record (MsdagTrace *trace, MsdagStream *stream)
{
  const MsdagBackendTable *table = trace->device->table;
  gpointer event = trace->spare_events->len
      ? g_ptr_array_steal_index (trace->spare_events, trace->spare_events->len - 1)
      : table->event_new (MSDAG_EVENT_TIMED, NULL);

  if (event && !table->record (stream->handle, event, NULL))
    g_clear_pointer (&event, table->event_free);
  return event;
}

/* For a stream's span, the lock is held from here until it closes. */
void
msdag_span_open (MsdagSpan *span)
{
  MsdagTrace *trace = span->device->trace;

  msdag_nvtx_push (span->label ? span->label : msdag_work_kind_get_name (span->work));
  span->queued = msdag_clock_now ();
  if (!trace || !span->stream)
    return;
  pthread_mutex_lock (&trace->lock);
  if (trace->n_pending >= COLLECT_COUNT ||
      span->queued - trace->pending[trace->first_pending].interval.start > COLLECT_NANOSECONDS)
    collect (trace);
  if (trace->n_pending < MAX_PENDING)
    span->began = record (trace, span->stream);
}

void
msdag_span_close (MsdagSpan *span)
{
  MsdagTrace *trace = span->device->trace;

  msdag_nvtx_pop ();
  if (!trace)
    return;
  MsdagInterval interval = { span->queued, msdag_clock_now (), span->bytes, .work = span->work };
  if (!span->stream)
    pthread_mutex_lock (&trace->lock);
  interval.label = keep_label (trace, span->label, span->work);
  interval.lane = span->stream ? span->stream->lane : 0;
  const Pending pending = { interval, span->began,
    span->stream && span->began ? record (trace, span->stream) : NULL };
  if (!span->stream) {
    add_interval (trace, interval);
  } else if (pending.ended) {
    trace->pending[(trace->first_pending + trace->n_pending++) % MAX_PENDING] = pending;
  } else {
    trace->n_untimed++;
    if (span->began)
      g_ptr_array_add (trace->spare_events, span->began);
  }
  pthread_mutex_unlock (&trace->lock);
}

static int
compare_starts (const void *a, const void *b)
{
  const MsdagInterval *x = a, *y = b;
  return (x->start > y->start) - (x->start < y->start);
}

static GString *
render (MsdagTrace *trace)
{
  const guint count = MIN (trace->n_intervals, MAX_INTERVALS);
  g_autofree MsdagInterval *sorted = g_memdup2 (trace->intervals, MAX (count, 1) * sizeof *sorted);
  g_autofree char *device = make_printable (trace->device->info.name);
  g_autofree char *path = g_ascii_strdown (trace->path, -1);
  const MsdagTimeline timeline = { device, (const char *const *) trace->lanes->pdata,
    trace->lanes->len, sorted, count, trace->n_intervals - count + trace->n_untimed };

  qsort (sorted, count, sizeof *sorted, compare_starts);
  return g_str_has_suffix (path, ".svg") ? msdag_timeline_to_svg (&timeline)
                                         : msdag_timeline_to_json (&timeline);
}

static gboolean
write_file (MsdagTrace *trace, gboolean always, GError **error)
{
  gboolean written = TRUE;

  msdag_device_enter (trace->device);
  pthread_mutex_lock (&trace->lock);
  collect (trace);
  if (always || trace->n_written != trace->n_intervals) {
    g_autoptr (GString) text = render (trace);
    written = msdag_write_file (trace->path, text->str, text->len, error);
    trace->n_written = trace->n_intervals;
  }
  pthread_mutex_unlock (&trace->lock);
  if (!written)
    g_prefix_error (error, "The trace-file cannot be kept. ");
  return msdag_device_end (trace->device, written);
}

gboolean
msdag_trace_write (MsdagTrace *trace, GError **error)
{
  return write_file (trace, TRUE, error);
}

MsdagTrace *
msdag_trace_new (MsdagDevice *device, const char *path, GError **error)
{
  MsdagTrace *trace = g_new0 (MsdagTrace, 1);

  trace->device = device;
  trace->path = g_canonicalize_filename (path, NULL);
  trace->origin = msdag_clock_now ();
  pthread_mutex_init (&trace->lock, NULL);
  trace->lanes = g_ptr_array_new_with_free_func (g_free);
  trace->labels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  trace->spare_events = g_ptr_array_new_with_free_func (device->table->event_free);
  trace->pending = g_new0 (Pending, MAX_PENDING);
  trace->intervals = g_new0 (MsdagInterval, MAX_INTERVALS);
  msdag_trace_get_lane (trace, msdag_work_kind_get_name (MSDAG_WORK_STAGING));
  if (!msdag_trace_write (trace, error))
    g_clear_pointer (&trace, msdag_trace_free);
  return trace;
}

void
msdag_trace_free (MsdagTrace *trace)
{
  write_file (trace, FALSE, NULL);
  msdag_device_release (trace->device, (GDestroyNotify) g_ptr_array_unref, trace->spare_events);
  g_ptr_array_unref (trace->lanes);
  g_hash_table_unref (trace->labels);
  pthread_mutex_destroy (&trace->lock);
  g_free (trace->pending);
  g_free (trace->intervals);
  g_free (trace->path);
  g_free (trace);
}
