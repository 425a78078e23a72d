/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens the CUDA driver, and names the card. */
#include "driver.h"

#include "measure.h"

Driver cuda;

gboolean
driver_fail (GError **error, const char *text)
{
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, text);
  return FALSE;
}

gboolean
driver_open (GError **error)
{
  const struct {
    const char *name;
    void *function;
  } symbols[] = {
    { "cuInit", &cuda.init },
    { "cuDeviceGetName", &cuda.get_name },
    { "cuDeviceGetAttribute", &cuda.get_attribute },
    { "cuDevicePrimaryCtxRetain", &cuda.retain },
    { "cuCtxSetCurrent", &cuda.set_current },
    { "cuMemAllocHost_v2", &cuda.allocate_host },
    { "cuMemAlloc_v2", &cuda.allocate },
    { "cuStreamCreate", &cuda.create_stream },
    { "cuMemcpyHtoDAsync_v2", &cuda.upload },
    { "cuMemcpyDtoHAsync_v2", &cuda.download },
    { "cuStreamSynchronize", &cuda.wait },
  };
  if (cuda.context)
    return TRUE;
  GModule *driver = g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL);
  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (!driver || !g_module_symbol (driver, symbols[i].name, symbols[i].function))
      return driver_fail (error, "no CUDA driver");
  return (!cuda.init (0) && !cuda.retain (&cuda.context, 0)) ||
      driver_fail (error, "no CUDA device");
}

gboolean
measure_card (const GstStructure *request, GstStructure *reply, GError **error)
{
  char name[256] = "";
  if (!driver_open (error))
    return FALSE;
  cuda.get_name (name, sizeof name, 0);
  gst_structure_set (reply, "card", G_TYPE_STRING, name, NULL);
  return TRUE;
}
