/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The `ports` property. */
#pragma once

#include "program/graph-properties.h"
#include "program/running.h"

GstStructure *msdag_ports_describe (MsdagGraphProperties *properties, MsdagRunning *running);
