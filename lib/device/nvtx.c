/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ranges for Nsight. NVTX is only a header: the profiler brings the library, and names it in the
 * environment. */
#include "device/nvtx.h"

#ifdef HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void) 0)
#define nvtxRangePop() ((void) 0)
#endif

gboolean
msdag_nvtx_is_watched (void)
{
  return g_getenv ("NVTX_INJECTION64_PATH") != NULL;
}

void
msdag_nvtx_push (const char *name)
{
  nvtxRangePushA (name);
}

void
msdag_nvtx_pop (void)
{
  nvtxRangePop ();
}
