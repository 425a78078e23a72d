/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The list of back ends. */
#include "backends/list.h"

#include "cpu/cpu.h"
#include "cuda/tools.h"

const MsdagBackendTable *
msdag_backend_get_table (MsdagBackend backend)
{
  static const MsdagBackendTable *const tables[] = {
    [MSDAG_BACKEND_CUDA] = &msdag_cuda_backend,
    [MSDAG_BACKEND_CPU] = &msdag_cpu_backend,
  };

  return tables[backend];
}
