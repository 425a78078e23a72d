/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the orientation from the start of a JPEG. GStreamer's Exif parser needs the whole segment,
 * which with its thumbnail is longer than the first buffer. */
#include "cli/run/exif.h"

#include <string.h>

#define APP0 0xe0
#define APP1 0xe1
#define APP15 0xef
#define EXIF "Exif\0"
#define HEAD_SIZE (4 + sizeof EXIF) /* the marker, the length, and that name */
#define ENTRY_SIZE 12
#define ORIENTATION 0x0112

/* A number in a TIFF file, whose first byte gives the byte order. Past the end it is 0. */
static gsize
read_number (const guint8 *tiff, gsize size, gsize at, guint bytes)
{
  gsize number = 0;

  for (guint i = 0; i < bytes && at + bytes <= size; i++)
    number = number << 8 | tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)];
  return number;
}

static gsize
read_tiff (const guint8 *tiff, gsize size)
{
  const gsize directory = read_number (tiff, size, 4, 4);

  for (gsize i = 0; i < read_number (tiff, size, directory, 2); i++)
    if (read_number (tiff, size, directory + 2 + i * ENTRY_SIZE, 2) == ORIENTATION)
      return read_number (tiff, size, directory + 2 + i * ENTRY_SIZE + 8, 2);
  return 0;
}

/* The application segments come first. */
const char *
msdag_exif_find_orientation (const guint8 *jpeg, gsize size)
{
  static const char *const names[] = { NULL, NULL, "flip-rotate-0", "rotate-180", "flip-rotate-180",
    "flip-rotate-270", "rotate-90", "flip-rotate-90", "rotate-270" };

  for (gsize at = 2; at + HEAD_SIZE <= size; at += 2 + (jpeg[at + 2] << 8 | jpeg[at + 3])) {
    if (jpeg[at] != 0xff || jpeg[at + 1] < APP0 || jpeg[at + 1] > APP15)
      break;
    if (jpeg[at + 1] == APP1 && memcmp (jpeg + at + 4, EXIF, sizeof EXIF) == 0) {
      const gsize code = read_tiff (jpeg + at + HEAD_SIZE, size - at - HEAD_SIZE);

      return code < G_N_ELEMENTS (names) ? names[code] : NULL;
    }
  }
  return NULL;
}
