/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a timeline as JSON, one event to a line. A tree of them all would take ten times the
 * memory, so json-glib only quotes the strings. */
#include "device/timeline.h"

#include <json-glib/json-glib.h>

const char *
msdag_work_kind_get_name (MsdagWorkKind work)
{
  static const char *const names[MSDAG_WORK_KINDS] = { "staging", "upload", "kernel", "transform",
    "download", "copy", "clear" };
  return names[work];
}

static void
append_string (GString *json, const char *text)
{
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);
  g_autofree char *quoted = json_to_string (node, FALSE);
  g_string_append (json, quoted);
}

static void
append_name (GString *json, const char *of, guint thread, const char *name)
{
  g_string_append_printf (json,
      "{\"ph\":\"M\",\"pid\":1,\"tid\":%u,\"name\":\"%s_name\",\"args\":{\"name\":", thread, of);
  append_string (json, name);
  g_string_append (json, "}}");
}

static void
append_microseconds (GString *json, const char *key, gint64 nanoseconds)
{
  g_string_append_printf (json, ",\"%s\":%" G_GINT64_FORMAT ".%03d", key, nanoseconds / 1000,
      (int) (nanoseconds % 1000));
}

static void
append_interval (GString *json, const MsdagInterval *interval)
{
  g_string_append_printf (json,
      ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%u,\"cat\":\"%s\",\"name\":", interval->lane + 1,
      msdag_work_kind_get_name (interval->work));
  append_string (json, interval->label);
  append_microseconds (json, "ts", interval->start);
  append_microseconds (json, "dur", interval->end - interval->start);
  if (interval->bytes)
    g_string_append_printf (json, ",\"args\":{\"bytes\":%" G_GUINT64_FORMAT "}", interval->bytes);
  g_string_append_c (json, '}');
}

GString *
msdag_timeline_to_json (const MsdagTimeline *timeline)
{
  GString *json = g_string_new ("{\"traceEvents\":[\n");

  append_name (json, "process", 0, timeline->device);
  for (guint lane = 0; lane < timeline->n_lanes; lane++)
    append_name (g_string_append (json, ",\n"), "thread", lane + 1, timeline->lanes[lane]);
  for (guint i = 0; i < timeline->n_intervals; i++)
    append_interval (json, &timeline->intervals[i]);
  g_string_append_printf (json,
      "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped\":%" G_GUINT64_FORMAT "}}\n",
      timeline->n_dropped);
  return json;
}
