/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks into the headers of JPEG, PNG, WebP and TIFF. GStreamer's Exif parser needs the whole
 * segment, which with its thumbnail is longer than a stream's first buffer. */
#include "cli/run/still.h"

#include <string.h>

#define EXIF "Exif\0"
#define JPEG_APP1 0xe1
#define JPEG_SCAN 0xda
#define JPEG_END "\xff\xd9"
#define TIFF_ENTRY_SIZE 12
#define TIFF_BITS 0x0102
#define TIFF_ORIENTATION 0x0112
#define TIFF_EXTRA_SAMPLES 0x0152

typedef struct {
  const guint8 *bytes;
  gsize size;
  gboolean big_endian;
} File;

/* Past the end it is 0. */
static gsize
read_number (File file, gsize at, guint width)
{
  gsize number = 0;

  for (guint i = 0; i < width && at + width <= file.size; i++)
    number = number << 8 | file.bytes[at + (file.big_endian ? i : width - 1 - i)];
  return number;
}

static gboolean
has_word (File file, gsize at, const char *word)
{
  return at + strlen (word) <= file.size && memcmp (file.bytes + at, word, strlen (word)) == 0;
}

/* Exif data is a TIFF file too. */
static File
open_tiff (File file, gsize at)
{
  at = MIN (at + (has_word (file, at, EXIF) ? sizeof EXIF : 0), file.size);
  return (File){ file.bytes + at, file.size - at, has_word (file, at, "MM") };
}

/* The first of a tag's 16-bit values, or 0. More than two lie elsewhere in the file. */
static gsize
read_tag (File tiff, guint tag)
{
  const gsize directory = read_number (tiff, 4, 4);

  for (gsize i = 0; i < read_number (tiff, directory, 2); i++) {
    const gsize entry = directory + 2 + i * TIFF_ENTRY_SIZE, value = entry + 8;

    if (read_number (tiff, entry, 2) == tag)
      return read_number (
          tiff, read_number (tiff, entry + 4, 4) > 2 ? read_number (tiff, value, 4) : value, 2);
  }
  return 0;
}

static const char *
read_orientation (File tiff)
{
  static const char *const names[] = { NULL, NULL, "flip-rotate-0", "rotate-180", "flip-rotate-180",
    "flip-rotate-270", "rotate-90", "flip-rotate-90", "rotate-270" };
  const gsize code = read_tag (tiff, TIFF_ORIENTATION);

  return code < G_N_ELEMENTS (names) ? names[code] : NULL;
}

/* A segment is 0xff, a marker and a length. 0xc0 to 0xc2 are the usual kinds of frame. */
static void
examine_jpeg (MsdagStill *still, File file)
{
  for (gsize at = 2; has_word (file, at, "\xff"); at += 2 + read_number (file, at + 2, 2)) {
    const gsize marker = read_number (file, at + 1, 1);

    if (marker == JPEG_SCAN) {
      while (at < file.size && !has_word (file, at, JPEG_END))
        at++;
      still->is_cut_jpeg = at == file.size;
      break;
    }
    if (marker == JPEG_APP1 && has_word (file, at + 4, EXIF) && !still->orientation)
      still->orientation = read_orientation (open_tiff (file, at + 4));
    if (marker >= 0xc0 && marker <= 0xc2)
      still->is_colour_jpeg = read_number (file, at + 9, 1) > 1;
  }
}

/* A chunk is a length, a name, its data and a checksum. */
static void
examine_png (MsdagStill *still, File file)
{
  for (gsize at = 8; at < file.size && !has_word (file, at + 4, "IEND");
       at += 12 + read_number (file, at, 4)) {
    if (has_word (file, at + 4, "eXIf"))
      still->orientation = read_orientation (open_tiff (file, at + 8));
    still->is_animated_png |= has_word (file, at + 4, "acTL") && read_number (file, at + 8, 4) > 1;
  }
}

/* A chunk is a name, a length, and its data padded to an even length. */
static void
examine_webp (MsdagStill *still, File file)
{
  for (gsize at = 12; at < file.size; at += 8 + (read_number (file, at + 4, 4) + 1) / 2 * 2)
    if (has_word (file, at, "EXIF"))
      still->orientation = read_orientation (open_tiff (file, at + 8));
}

static const char *
find_tiff_fault (File tiff)
{
  if (read_tag (tiff, TIFF_BITS) > 8)
    return "more than 8 bits";
  if (read_tag (tiff, TIFF_EXTRA_SAMPLES) != 0)
    return "alpha";
  return read_orientation (tiff) ? "an orientation" : NULL;
}

MsdagStill
msdag_still_examine (const guint8 *bytes, gsize size)
{
  const File file = { bytes, size, .big_endian = TRUE };
  MsdagStill still = { 0 };

  if (has_word (file, 0, "\xff\xd8"))
    examine_jpeg (&still, file);
  else if (has_word (file, 0, "\x89PNG"))
    examine_png (&still, file);
  else if (has_word (file, 0, "RIFF") && has_word (file, 8, "WEBP"))
    examine_webp (&still, (File){ bytes, size, .big_endian = FALSE });
  else if (has_word (file, 0, "II*") || (has_word (file, 0, "MM") && has_word (file, 3, "*")))
    still.tiff_fault = find_tiff_fault (open_tiff (file, 0));
  return still;
}
