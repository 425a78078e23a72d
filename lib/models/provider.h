/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the process ready for ONNX Runtime's CUDA provider, which is a library of its own. */
#pragma once

#include "models/onnx.h"

/* Call it once, after msdag_onnx_load() and before the provider is first asked for. */
gboolean msdag_provider_prepare (GError **error);
