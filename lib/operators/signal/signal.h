/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the signal operators share. */
#pragma once

#include "operators/operator.h"

extern const MsdagOperator msdag_signal_byte_operators[];

/* A number for a message, the same in every locale. */
const char *msdag_signal_text (MsdagIr *ir, double number);
