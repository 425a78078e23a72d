/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Posts a job's reports on the bus. */
#include "reports.h"

#include "bin.h"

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

static void
post_items (MsdagOutlet *outlet, const MsdagEntry *entry, guint index)
{
  const MsdagProduct *product = &entry->setup->products[index];
  const MsdagResult *result = msdag_job_get_result (entry->job, index);
  gsize length = product->format.spec.item_size / sizeof (double);
  GstElement *element = &outlet->bin->element;

  msdag_history_add (&outlet->reports[index], product, &entry->stamp);
  for (gint64 i = 0; i < result->count; i++) {
    const double *item = (const double *) (gconstpointer) result->data + i * length;
    MsdagStamp stamp;
    msdag_history_get (
        &outlet->reports[index], entry->setup, product, result->first + i, 1, &stamp);
    if (item[0] == 0)
      continue;

    GstStructure *report = gst_structure_new ("msdag-report", "name", G_TYPE_STRING, product->name,
        "timestamp", G_TYPE_UINT64, stamp.pts, "running-time", G_TYPE_UINT64,
        gst_segment_to_running_time (&outlet->segment, GST_FORMAT_TIME, stamp.pts), "duration",
        G_TYPE_UINT64, stamp.duration, NULL);
    set_value (report, item + 1, length - 1);
    gst_element_post_message (element, gst_message_new_element (GST_OBJECT (element), report));
  }
}

void
msdag_reports_post (MsdagOutlet *outlet, const MsdagEntry *entry)
{
  for (guint i = 0; i < entry->setup->n_products; i++)
    if (entry->setup->products[i].is_report)
      post_items (outlet, entry, i);
}
