/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The types that the element's parts pass to each other. */
#pragma once

#include <gst/gst.h>
#include <stdatomic.h>

typedef struct MsdagBin MsdagBin;
typedef struct MsdagOutlet MsdagOutlet;
typedef struct MsdagProcessor MsdagProcessor;
typedef struct MsdagSetup MsdagSetup;
typedef struct MsdagRecipe MsdagRecipe;
