/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the stages of a built-in file, and the code between them. */
#include "ir/snippet.h"

#include "base/resource.h"

#define OPENING "\nSTAGE ("
#define CLOSING "\n}"

char *
msdag_snippet_find_stage (const char *file, const char *name)
{
  g_autofree char *head = g_strconcat (OPENING, name, ")", NULL);
  const char *start = strstr (msdag_resource_text (file), head);
  const char *body = start != NULL ? strchr (start, '{') : NULL;
  const char *end = body != NULL ? strstr (body, CLOSING) : NULL;

  if (end == NULL)
    g_error ("%s has no stage %s", file, name);
  return g_strstrip (g_strndup (body + 1, end - body - 1));
}

static void
drop_last_comments (GString *text)
{
  for (;;) {
    g_string_truncate (text, strlen (g_strchomp (text->str)));
    const char *comment = g_strrstr (text->str, "/*");
    if (comment == NULL || !g_str_has_suffix (text->str, "*/"))
      return;
    g_string_truncate (text, comment - text->str);
  }
}

char *
msdag_snippet_find_helpers (const char *file)
{
  GString *helpers = g_string_new (NULL);
  const char *rest = msdag_resource_text (file);

  for (const char *stage; (stage = strstr (rest, OPENING)) != NULL;) {
    g_string_append_len (helpers, rest, stage - rest);
    drop_last_comments (helpers);
    rest = strstr (stage, CLOSING) + strlen (CLOSING);
  }
  g_string_append (helpers, rest);
  return g_strstrip (g_string_free (helpers, FALSE));
}
