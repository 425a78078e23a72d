/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colour from a Bayer mosaic. */
#pragma once

#include "ir/ir.h"

/* `mosaic` has one channel, and `pattern`, such as "rggb", lies at its top left corner. */
MsdagStage *msdag_picture_demosaic (MsdagStage *mosaic, const char *pattern);
