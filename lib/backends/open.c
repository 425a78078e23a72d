/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keep this function alone in its file: tests/backend defines one of the same name, and the linker
 * then leaves this file out. */
#include "backends/backends.h"
#include "backends/list.h"

MsdagDevice *
msdag_device_open (const MsdagDeviceOptions *options, GError **error)
{
  return msdag_device_new (msdag_backend_get_table (options->backend), options, error);
}
