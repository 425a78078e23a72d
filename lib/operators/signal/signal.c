/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Signals section of the reference, and the helpers that its operators share. */
#include "operators/signal/signal.h"

static const MsdagOperator *const tables[] = { msdag_signal_byte_operators, NULL };

const MsdagOperatorGroup msdag_signal_operators = { "Signals", tables };

const char *
msdag_signal_text (MsdagIr *ir, double number)
{
  char *text = msdag_ir_alloc0 (ir, G_ASCII_DTOSTR_BUF_SIZE);
  return g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, "%.10g", number);
}
