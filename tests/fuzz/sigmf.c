/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the reader of SigMF metadata. */
#include "formats/samples/sigmf.h"
#include "target.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  MsdagSigmf meta;
  const gboolean parsed = msdag_sigmf_parse (&meta, data, size, &error);

  check_outcome (parsed, error);
  g_assert_true (!parsed || (meta.encoding.width > 0 && meta.channels > 0 && meta.rate >= 0));
  return 0;
}
