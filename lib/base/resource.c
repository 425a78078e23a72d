/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds built-in text files. */
#include "base/resource.h"

#include "msdag-resources.h"

static GResource *
get_resource (void)
{
  static gsize registered;

  if (g_once_init_enter (&registered)) {
    msdag_register_resource ();
    g_once_init_leave (&registered, 1);
  }
  return msdag_get_resource ();
}

const char *
msdag_resource_text (const char *path)
{
  g_autofree char *name = g_strconcat ("/msdag/", path, NULL);
  g_autoptr (GBytes) bytes = g_resource_lookup_data (get_resource (), name, 0, NULL);

  if (bytes == NULL)
    g_error ("%s is not built in", path);
  /* Uncompressed resources point into the binary, and end with a NUL. */
  return g_bytes_get_data (bytes, NULL);
}
