/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies host memory into pinned memory, as fast as the memory allows. */
#include "device/trace.h"
#include "device/workers.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define LINE ((gsize) 64)
#define CHUNK ((gsize) 128 << 10)
#define SHARED_FROM ((gsize) 256 << 10)
#define STREAMED_FROM ((gsize) 32 << 10)

typedef struct {
  const MsdagCopy *copies;
  guint n_copies;
  gsize total;
  gboolean streamed;
} Staging;

#ifdef __x86_64__

/* A streaming store does not first read the line that it fills, and leaves it where the bus finds
 * it without asking a core's cache. */
__attribute__ ((target ("avx2"))) static void
stream_lines_avx2 (guint8 *to, const guint8 *from, gsize size)
{
  for (gsize i = 0; i < size; i += LINE) {
    const __m256i low = _mm256_loadu_si256 ((const __m256i *) (from + i));
    const __m256i high = _mm256_loadu_si256 ((const __m256i *) (from + i + 32));
    /* The CPU's own prefetching stops at each page. */
    __builtin_prefetch (from + i + 2048, 0, 2);
    _mm256_stream_si256 ((__m256i *) (to + i), low);
    _mm256_stream_si256 ((__m256i *) (to + i + 32), high);
  }
}

static void
stream_lines (guint8 *to, const guint8 *from, gsize size)
{
  if (__builtin_cpu_supports ("avx2")) {
    stream_lines_avx2 (to, from, size);
    return;
  }
  for (gsize i = 0; i < size; i += 16)
    _mm_stream_si128 ((__m128i *) (to + i), _mm_loadu_si128 ((const __m128i *) (from + i)));
}

#define fence_stores _mm_sfence

#else

#define stream_lines memcpy
#define fence_stores() ((void) 0)

#endif

static void
copy_run (guint8 *to, const guint8 *from, gsize size, gboolean streamed)
{
  if (!streamed || size < 8 * LINE) {
    memcpy (to, from, size);
    return;
  }
  const gsize head = -(guintptr) to % LINE, body = (size - head) / LINE * LINE;
  memcpy (to, from, head);
  stream_lines (to + head, from + head, body);
  memcpy (to + head + body, from + head + body, size - head - body);
}

/* Bytes `begin` to `end` of a copy, counted along its rows. */
static void
copy_range (const MsdagCopy *copy, gsize begin, gsize end, gboolean streamed)
{
  gsize row = begin / copy->bytes, column = begin % copy->bytes;

  for (gsize left = end - begin; left > 0; row++, column = 0) {
    const gsize size = MIN (left, copy->bytes - column);
    copy_run (copy->to + row * copy->to_stride + column,
        copy->from + (gssize) row * copy->from_stride + column, size, streamed);
    left -= size;
  }
}

static void
stage_part (gpointer data, guint part, guint parts)
{
  const Staging *staging = data;
  const gsize begin = part * CHUNK, end = part + 1 == parts ? staging->total : begin + CHUNK;
  gsize start = 0;

  for (guint i = 0; i < staging->n_copies && start < end; i++) {
    const MsdagCopy copy = msdag_copy_flatten (&staging->copies[i]);
    const gsize size = copy.bytes * copy.rows;
    if (size > 0 && start + size > begin)
      copy_range (&copy, MAX (begin, start) - start, MIN (end - start, size), staging->streamed);
    start += size;
  }
  if (staging->streamed)
    fence_stores ();
}

void
msdag_device_stage (MsdagDevice *device, const MsdagCopy *copies, guint n_copies)
{
  Staging staging = { copies, n_copies };

  for (guint i = 0; i < n_copies; i++)
    staging.total += copies[i].bytes * copies[i].rows;
  /* A CPU kernel is about to read these bytes, and wants them in the cache. */
  staging.streamed = staging.total >= STREAMED_FROM && !device->info.shares_memory;
  const guint parts = staging.total < SHARED_FROM ? 1 : (staging.total + CHUNK / 2) / CHUNK;
  MSDAG_OBSERVE (msdag_workers_run (stage_part, &staging, parts, device->staging_threads), device,
      NULL, MSDAG_WORK_STAGING, NULL, staging.total);
}
