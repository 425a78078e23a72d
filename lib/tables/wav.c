/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a WAV file with libsndfile: a row for each channel, with full scale at 1. */
#include "base/binary.h"
#include "tables/readers.h"

#include <sndfile.h>
#include <stdio.h>
#include <string.h>

#define FRAMES_AT_ONCE 1024

typedef struct {
  const guint8 *bytes;
  sf_count_t size, at;
} Memory;

static sf_count_t
get_size (void *memory)
{
  return ((Memory *) memory)->size;
}

static sf_count_t
get_place (void *memory)
{
  return ((Memory *) memory)->at;
}

static sf_count_t
seek (sf_count_t offset, int whence, void *memory)
{
  Memory *self = memory;
  const sf_count_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self->at : self->size;

  self->at = from + CLAMP (offset, -from, self->size - from);
  return self->at;
}

static sf_count_t
copy_out (void *to, sf_count_t wanted, void *memory)
{
  Memory *self = memory;
  const sf_count_t count = CLAMP (wanted, 0, self->size - self->at);

  memcpy (to, self->bytes + self->at, count);
  self->at += count;
  return count;
}

/* libsndfile keeps the reason for a failed open in a global. */
static SNDFILE *
open_memory (Memory *memory, SF_INFO *info, GError **error)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  SF_VIRTUAL_IO calls = { get_size, seek, copy_out, NULL, get_place };
  SNDFILE *file = sf_open_virtual (&calls, SFM_READ, info, memory);

  if (file == NULL)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "this WAV file cannot be read, so save it again as PCM or floats; libsndfile says: %s",
        sf_strerror (NULL));
  return file;
}

static gboolean
read_channels (MsdagTable *table, SNDFILE *file, const SF_INFO *info, GError **error)
{
  if (info->frames <= 0)
    return MSDAG_TABLE_REFUSE (error, "this WAV file has no samples");
  if ((guint64) info->frames > MSDAG_TABLE_MAX_NUMBERS / info->channels) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "this WAV file is past the limit of 2^26 samples in all its channels; shorten it");
    return FALSE;
  }

  const gsize frames = info->frames, channels = info->channels;
  g_autofree double *block = g_new (double, channels *FRAMES_AT_ONCE);
  *table = (MsdagTable){ channels > 1 ? 2 : 1, .rate = info->samplerate };
  table->size[0] = (int) channels;
  table->size[table->rank - 1] = (int) frames;
  table->numbers = g_new (double, channels *frames);
  for (gsize done = 0; done < frames; done += FRAMES_AT_ONCE) {
    const gsize count = MIN (frames - done, FRAMES_AT_ONCE);

    if (sf_readf_double (file, block, (sf_count_t) count) != (sf_count_t) count)
      return MSDAG_TABLE_REFUSE (error, "this WAV file ends before its last sample; save it again");
    for (gsize i = 0; i < count * channels; i++)
      table->numbers[i % channels * frames + done + i / channels] = block[i];
  }
  return TRUE;
}

gboolean
msdag_table_is_wav (const guint8 *bytes, gsize size)
{
  return size >= 12 && memcmp (bytes + 8, "WAVE", 4) == 0 &&
      (msdag_starts_with (bytes, size, "RIFF") || msdag_starts_with (bytes, size, "RIFX") ||
          msdag_starts_with (bytes, size, "RF64"));
}

gboolean
msdag_table_read_wav (MsdagTable *table, const guint8 *bytes, gsize size, GError **error)
{
  Memory memory = { bytes, (sf_count_t) size };
  SF_INFO info = { 0 };
  SNDFILE *file = open_memory (&memory, &info, error);
  if (file == NULL)
    return FALSE;

  const gboolean done = read_channels (table, file, &info, error);
  sf_close (file);
  return done;
}
