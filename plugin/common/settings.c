/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of the properties that are set while the element is stopped. */
#include "common/settings.h"

void
msdag_settings_init (MsdagSettingsStore *store)
{
  g_mutex_init (&store->lock);
  store->trace_file = NULL;
  store->values = (MsdagSettings){
    .cuda_device_id = -1,
    .scheduler = MSDAG_SCHEDULER_MSDAG,
    .fuse = TRUE,
    .cuda_graph = TRUE,
    .allow_code = TRUE,
  };
}

void
msdag_settings_clear (MsdagSettingsStore *store)
{
  g_mutex_clear (&store->lock);
  g_free (store->trace_file);
}

MsdagSettings
msdag_settings_get (MsdagSettingsStore *store)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&store->lock);

  return store->values;
}

char *
msdag_settings_dup_trace_file (MsdagSettingsStore *store)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&store->lock);

  return g_strdup (store->trace_file);
}
