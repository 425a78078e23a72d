/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of classes, from the graph's text or from a file. */
#include "operators/regions/regions.h"

#include "base/text.h"

#define LARGEST_FILE (16 << 20)

/* One on each line that is not empty. */
static const char *const *
load_labels (MsdagCall *call)
{
  g_autoptr (GError) error = NULL;
  const char *path = msdag_call_path (call, "labels");
  g_autofree char *text = path != NULL ? msdag_text_load (path, LARGEST_FILE, &error) : NULL;

  if (error != NULL)
    msdag_call_fail_as (call, error->code, "labels", "%s", error->message);
  if (text == NULL)
    return NULL;

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();
  for (char **line = lines; *line != NULL; line++)
    if (*g_strstrip (*line) != '\0')
      g_strv_builder_add (labels, *line);
  return msdag_ir_own (call->ir, g_strv_builder_end (labels), (GDestroyNotify) g_strfreev);
}

const char *const *
msdag_call_labels (MsdagCall *call, int classes)
{
  const MsdagValue *value = msdag_call_value (call, "labels");

  if (value == NULL || call->error != NULL)
    return NULL;

  const gboolean is_file = value->kind == MSDAG_VALUE_STRING && strpbrk (value->string, "./");
  const char *const *labels = is_file ? load_labels (call) : msdag_call_strings (call, "labels");
  const guint count = labels != NULL ? g_strv_length ((char **) labels) : 0;

  if (labels != NULL && count != (guint) classes)
    msdag_call_fail (call, "labels", "there %s %u label%s, but the scores have %d class%s; give %s",
        count == 1 ? "is" : "are", count, count == 1 ? "" : "s", classes, classes == 1 ? "" : "es",
        is_file ? "one on each line of the file" : "one for each, as in ['cat', 'dog']");
  return call->error == NULL ? labels : NULL;
}
