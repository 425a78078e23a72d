/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The list of back ends. */
#pragma once

#include "device/backend.h"

const MsdagBackendTable *msdag_backend_get_table (MsdagBackend backend);
