/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Posts the reports of jobs on the bus, in order of time.
 *
 * Reports that wait for different amounts of input are ready in different jobs. So a message is
 * held until no report can have an earlier one. */
#include "output/reports.h"

#include <math.h>

#include "formats/tensor/tensor.h"

/* The bound for a report that watches samples. */
#define WINDOWS_IN_A_SECOND 10
#define MESSAGES_IN_A_WINDOW 100

typedef struct {
  gint64 item;
  GstStructure *fields;
} Message;

/* One report's part of a job. */
typedef struct {
  MsdagReport *report;
  const MsdagCompiledOutput *output;
  const MsdagFormat *input;
  const MsdagResult *result;
  const GstSegment *segment;
  gsize length; /* of an item, in doubles: the condition and then the values */
} Scan;

static void
free_message (gpointer message)
{
  gst_structure_free (((Message *) message)->fields);
  g_free (message);
}

void
msdag_reports_clear (MsdagReports *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->all); i++) {
    MsdagReport *report = &self->all[i];
    msdag_history_clear (&report->history);
    g_queue_clear_full (&report->held, free_message);
    g_clear_pointer (&report->last, free_message);
    *report = (MsdagReport){ 0 };
  }
}

static void
set_value (GstStructure *report, const double *numbers, gsize count)
{
  GValue array = G_VALUE_INIT;

  if (count == 1) {
    gst_structure_set (report, "value", G_TYPE_DOUBLE, numbers[0], NULL);
    return;
  }
  gst_value_array_init (&array, count);
  for (gsize i = 0; i < count; i++) {
    GValue number = G_VALUE_INIT;
    g_value_init (&number, G_TYPE_DOUBLE);
    g_value_set_double (&number, numbers[i]);
    gst_value_array_append_and_take_value (&array, &number);
  }
  gst_structure_take_value (report, "value", &array);
}

static const double *
get_numbers (const Scan *scan, gint64 item)
{
  return (const double *) (gconstpointer) scan->result->data +
      (item - scan->result->first) * scan->length;
}

static Message *
make_message (const Scan *scan, gint64 item, guint64 skipped)
{
  Message *message = g_new (Message, 1);
  MsdagStamp stamp;

  msdag_history_get (&scan->report->history, scan->input, scan->output, item, 1, &stamp);
  message->item = item;
  message->fields = gst_structure_new ("msdag-report", "name", G_TYPE_STRING, scan->output->name,
      "timestamp", G_TYPE_UINT64, stamp.pts, "running-time", G_TYPE_UINT64,
      gst_segment_to_running_time (scan->segment, GST_FORMAT_TIME, stamp.pts), "duration",
      G_TYPE_UINT64, stamp.duration, "skipped", G_TYPE_UINT64, skipped, NULL);
  if (scan->output->found.regions != NULL)
    msdag_found_report (&scan->output->found, get_numbers (scan, item) + 1, message->fields);
  else
    set_value (message->fields, get_numbers (scan, item) + 1, scan->length - 1);
  return message;
}

static void
hold_all (const Scan *scan, gint64 first, gint64 end)
{
  for (gint64 item = first; item < end; item++)
    if (*get_numbers (scan, item) != 0)
      g_queue_push_tail (&scan->report->held, make_message (scan, item, 0));
}

static void
end_window (MsdagReport *report)
{
  if (report->last)
    g_queue_push_tail (&report->held, g_steal_pointer (&report->last));
  report->posted = 0;
  report->excess = 0;
}

/* For items within one window. Its last message is for the last item that meets the condition, and
 * counts those that were left out, so none goes unnoticed. */
static void
hold_some (const Scan *scan, gint64 first, gint64 end)
{
  MsdagReport *report = scan->report;
  gint64 last = -1;

  for (gint64 item = first; item < end; item++) {
    if (*get_numbers (scan, item) == 0)
      continue;
    if (report->posted < MESSAGES_IN_A_WINDOW - 1) {
      report->posted++;
      g_queue_push_tail (&report->held, make_message (scan, item, 0));
    } else {
      report->excess++;
      last = item;
    }
  }
  if (last >= 0) {
    g_clear_pointer (&report->last, free_message);
    report->last = make_message (scan, last, report->excess - 1);
  }
}

static void
hold_bounded (const Scan *scan, gint64 first, gint64 end)
{
  const MsdagRatio rate = scan->output->format.spec.rate;
  const gint64 window = MAX ((gint64) ceil (msdag_ratio_value (rate) / WINDOWS_IN_A_SECOND), 1);

  while (first < end) {
    gint64 window_end = (first / window + 1) * window;
    hold_some (scan, first, MIN (window_end, end));
    if (window_end <= end)
      end_window (scan->report);
    first = window_end;
  }
}

static void
scan_job (MsdagReport *report, const MsdagEntry *entry, guint index, const GstSegment *segment)
{
  const MsdagCompiledGraph *compiled = entry->compiled;
  const MsdagCompiledOutput *output = &compiled->outputs[index];
  const MsdagResult *result = msdag_job_get_result (entry->job, index);
  const Scan scan = { report, output, &compiled->input, result, segment,
    output->format.spec.item_size / sizeof (double) };

  report->next = result->first + result->count;
  msdag_history_add (&report->history, output, &entry->stamp);
  if (msdag_report_watches_samples (msdag_plan_get_output (compiled->plan, index)))
    hold_bounded (&scan, result->first, report->next);
  else
    hold_all (&scan, result->first, report->next);
  if (entry->is_last)
    end_window (report);
  msdag_history_skip_to (&report->history, output, report->next);
}

static gboolean
is_posted (const MsdagCompiledOutput *output)
{
  return output->is_report && !output->is_meta;
}

/* The report whose next message is the earliest, or may turn out to be. Of equal ones, the first in
 * the graph. Once the stream has `ended`, only the messages that are held count. */
static MsdagReport *
find_earliest (MsdagReports *self, const MsdagCompiledGraph *compiled, gboolean ended)
{
  MsdagReport *earliest = NULL;
  double least = INFINITY;

  for (guint i = 0; i < compiled->n_outputs; i++) {
    MsdagReport *report = &self->all[i];
    const MsdagRatio pace = compiled->outputs[i].pace;
    const Message *next = report->held.head ? report->held.head->data : report->last;
    if (!is_posted (&compiled->outputs[i]) || (ended && !next))
      continue;

    double place = (double) (next ? next->item : report->next) * (double) pace.d / (double) pace.n;
    if (place < least) {
      least = place;
      earliest = report;
    }
  }
  return earliest;
}

void
msdag_reports_post (
    MsdagReports *self, GstElement *element, const MsdagEntry *entry, const GstSegment *segment)
{
  MsdagReport *report;

  for (guint i = 0; i < entry->compiled->n_outputs; i++)
    if (is_posted (&entry->compiled->outputs[i]))
      scan_job (&self->all[i], entry, i, segment);
  while ((report = find_earliest (self, entry->compiled, entry->is_last)) && report->held.head) {
    g_autofree Message *message = g_queue_pop_head (&report->held);
    gst_element_post_message (
        element, gst_message_new_element (GST_OBJECT (element), message->fields));
  }
}
