/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that copies the planes of panes into place. */

DEVICE int
panes_holds (int i, int size)
{
  return size > 0 && (u32) i < (u32) size;
}

/* Copies 16 bytes `count` times. Returns 0 if there is no source, or if it cannot be done. */
DEVICE int
panes_copy (void *to, const void *from, int count)
{
#ifdef __CUDACC__
  if (from == 0 || ((u64) from | (u64) to) % 16 != 0)
    return 0;
  UNROLL
  for (int k = 0; k < count; k++)
    ((uint4 *) to)[k] = ((const uint4 *) from)[k];
#else
  if (from == 0)
    return 0;
  __builtin_memcpy (to, from, 16 * count);
#endif
  return 1;
}

/* Each group takes a row, and each thread a RUN of its words, which is 16 bytes for each channel.
 * CHUNK is their address if they lie in one pane, and otherwise 0. WORD reads just one. */
STAGE (panes)
{
  const int rows = ROW_END - ROW_BEGIN;

  EACH_GROUP (g, COUNT * rows) {
    const i64 t = FIRST + (u32) g / rows;
    const int y = ROW_BEGIN + (u32) g % rows;

    EACH_THREAD (i, RUNS) {
      const int first = i * RUN;
      const void *from = CHUNK;

      if (panes_copy (&out (x = first, c = 0), from, SIZE_C))
        continue;
      for (int x = first; x < min_int (first + RUN, SIZE_X); x++)
        for (int c = 0; c < SIZE_C; c++)
          out () = WORD;
    }
  }
}
