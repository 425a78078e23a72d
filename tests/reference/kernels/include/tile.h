/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The blur's tile. */
#pragma once

#include <stdint.h>

#define TILE 16
#define RADIUS 2
