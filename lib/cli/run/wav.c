/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* RF64 is WAV with a first chunk that holds the lengths in 64 bits. */
#include "cli/run/wav.h"

#include <errno.h>
#include <gst/gst.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_SIZE (1 << 20)
#define FIRST_CHUNK 12
#define CHUNK_HEAD 8   /* a name and a length */
#define SAMPLE_SIZE 32 /* where the first chunk, "fmt ", says it */
#define DS64_SIZE 36

/* Moves all chunks up, from the end. `block` is left with the first bytes of the file. */
static gboolean
make_room (int descriptor, off_t size, guint8 *block)
{
  for (off_t end = size, start; end > 0; end = start) {
    start = (end - 1) / BLOCK_SIZE * BLOCK_SIZE;
    errno = ENOSPC; /* a short write sets none */
    if (pread (descriptor, block, end - start, start) != end - start ||
        pwrite (descriptor, block, end - start, start + DS64_SIZE) != end - start)
      return FALSE;
  }
  return TRUE;
}

gboolean
msdag_wav_widen (int descriptor)
{
  guint8 head[FIRST_CHUNK + DS64_SIZE] = "RF64\xff\xff\xff\xffWAVEds64\x1c";
  struct stat status;
  off_t data = FIRST_CHUNK;

  if (fstat (descriptor, &status) != 0 || status.st_size <= G_MAXUINT32)
    return TRUE;

  g_autofree guint8 *block = g_malloc (BLOCK_SIZE);
  if (!make_room (descriptor, status.st_size, block))
    return FALSE;
  while (data < BLOCK_SIZE - CHUNK_HEAD && memcmp (block + data, "data", 4) != 0)
    data += CHUNK_HEAD + (off_t) GST_READ_UINT32_LE (block + data + 4);
  g_return_val_if_fail (data < BLOCK_SIZE - CHUNK_HEAD, FALSE);

  /* Tags may follow the samples. The low bits of the stated length tell how many bytes they are. */
  const guint64 rest = status.st_size - data - CHUNK_HEAD;
  const guint64 length = rest - (guint32) (rest - GST_READ_UINT32_LE (block + data + 4));
  GST_WRITE_UINT64_LE (head + 20, status.st_size + DS64_SIZE - CHUNK_HEAD);
  GST_WRITE_UINT64_LE (head + 28, length);
  GST_WRITE_UINT64_LE (head + 36, length / GST_READ_UINT16_LE (block + SAMPLE_SIZE));
  return pwrite (descriptor, head, sizeof head, 0) == sizeof head &&
      pwrite (descriptor, "\xff\xff\xff\xff", 4, data + DS64_SIZE + 4) == 4;
}
