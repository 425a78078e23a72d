/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every video format, as a row of one table. */
#include "formats/video/format.h"

#include "formats/ports.h"

/* `layout` lists the fields of each plane's group from the lowest bit up, each as a letter and its
 * width. M is a sample of a mosaic, x is written as zeros and X as ones. A comma ends a word, and a
 * bar a plane. Fields that fill no word of 1, 2, 4 or 8 bytes are read byte by byte, and if such a
 * group is big-endian, its fields are listed from the highest bit down. */
typedef struct {
  const char *name, *layout;
  int block_x, block_y; /* 0 means 1 */
  int big_endian;
  gboolean short_rows;
} Row;

/* clang-format off */
#define BOTH_ENDS(name, layout, x, y) { name "LE", layout, x, y }, { name "BE", layout, x, y, 2 }
#define DEEP_BAYER(name, layout) { name "le", layout }, { name "be", layout, .big_endian = 2 }
#define BAYER(name) { name, "M8" }, DEEP_BAYER (name "10", "M10 x6"), \
  DEEP_BAYER (name "12", "M12 x4"), DEEP_BAYER (name "14", "M14 x2"), DEEP_BAYER (name "16", "M16")

/* The most common come first. */
static const Row rows[] = {
  { "RGBA", "R8 G8 B8 A8" },
  { "BGRA", "B8 G8 R8 A8" },
  { "ARGB", "A8 R8 G8 B8" },
  { "ABGR", "A8 B8 G8 R8" },
  { "RGBx", "R8 G8 B8 X8" },
  { "BGRx", "B8 G8 R8 X8" },
  { "xRGB", "X8 R8 G8 B8" },
  { "xBGR", "X8 B8 G8 R8" },
  { "RGB", "R8, G8, B8" },
  { "BGR", "B8, G8, R8" },
  { "RGBP", "R8 | G8 | B8" },
  { "NV12", "Y8 | U8 V8", 2, 2 },
  { "NV21", "Y8 | V8 U8", 2, 2 },
  { "I420", "Y8 | U8 | V8", 2, 2 },
  { "YV12", "Y8 | V8 | U8", 2, 2 },
  { "Y42B", "Y8 | U8 | V8", 2, 1 },
  { "Y444", "Y8 | U8 | V8" },
  { "YUY2", "Y8 U8 Y8 V8", 2, 1 },
  { "UYVY", "U8 Y8 V8 Y8", 2, 1 },
  { "GRAY8", "Y8" },
  BOTH_ENDS ("RGBA64_", "R16 G16 B16 A16", 1, 1),
  BOTH_ENDS ("P010_10", "x6 Y10 | x6 U10 x6 V10", 2, 2),
  BOTH_ENDS ("I420_10", "Y10 x6 | U10 x6 | V10 x6", 2, 2),
  BOTH_ENDS ("GRAY16_", "Y16", 1, 1),

  { "BGRP", "B8 | G8 | R8" },
  { "GBR", "G8 | B8 | R8" },
  { "GBRA", "G8 | B8 | R8 | A8" },
  BOTH_ENDS ("BGRA64_", "B16 G16 R16 A16", 1, 1),
  BOTH_ENDS ("ARGB64_", "A16 R16 G16 B16", 1, 1),
  BOTH_ENDS ("ABGR64_", "A16 B16 G16 R16", 1, 1),
  { "ARGB64", "A16 R16 G16 B16" },
  BOTH_ENDS ("GBR_10", "G10 x6 | B10 x6 | R10 x6", 1, 1),
  BOTH_ENDS ("GBRA_10", "G10 x6 | B10 x6 | R10 x6 | A10 x6", 1, 1),
  BOTH_ENDS ("GBR_12", "G12 x4 | B12 x4 | R12 x4", 1, 1),
  BOTH_ENDS ("GBRA_12", "G12 x4 | B12 x4 | R12 x4 | A12 x4", 1, 1),
  { "RGB10A2_LE", "R10 G10 B10 A2" },
  { "BGR10A2_LE", "B10 G10 R10 A2" },
  { "r210", "B10 G10 R10 x2", 1, 1, 4 },
  { "RGB16", "B5 G6 R5" },
  { "BGR16", "R5 G6 B5" },
  { "RGB15", "B5 G5 R5 x1" },
  { "BGR15", "R5 G5 B5 x1" },

  { "AYUV", "A8 Y8 U8 V8" },
  { "VUYA", "V8 U8 Y8 A8" },
  { "AYUV64", "A16 Y16 U16 V16" },
  { "v308", "Y8, U8, V8" },
  { "IYU2", "U8, Y8, V8" },
  { "NV24", "Y8 | U8 V8" },
  { "Y410", "U10 Y10 V10 A2" },
  BOTH_ENDS ("Y412_", "x4 U12 x4 Y12 x4 V12 x4 A12", 1, 1),
  BOTH_ENDS ("Y444_10", "Y10 x6 | U10 x6 | V10 x6", 1, 1),
  BOTH_ENDS ("Y444_12", "Y12 x4 | U12 x4 | V12 x4", 1, 1),
  BOTH_ENDS ("Y444_16", "Y16 | U16 | V16", 1, 1),
  BOTH_ENDS ("A444_10", "Y10 x6 | U10 x6 | V10 x6 | A10 x6", 1, 1),

  { "YVYU", "Y8 V8 Y8 U8", 2, 1 },
  { "VYUY", "V8 Y8 U8 Y8", 2, 1 },
  { "NV16", "Y8 | U8 V8", 2, 1 },
  { "NV61", "Y8 | V8 U8", 2, 1 },
  BOTH_ENDS ("I422_10", "Y10 x6 | U10 x6 | V10 x6", 2, 1),
  BOTH_ENDS ("I422_12", "Y12 x4 | U12 x4 | V12 x4", 2, 1),
  BOTH_ENDS ("A422_10", "Y10 x6 | U10 x6 | V10 x6 | A10 x6", 2, 1),
  { "Y210", "x6 Y10 x6 U10 x6 Y10 x6 V10", 2, 1 },
  BOTH_ENDS ("Y212_", "x4 Y12 x4 U12 x4 Y12 x4 V12", 2, 1),
  { "v216", "U16 Y16 V16 Y16", 2, 1 },
  { "v210", "U10 Y10 V10 x2, Y10 U10 Y10 x2, V10 Y10 U10 x2, Y10 V10 Y10 x2", 2, 1 },
  { "UYVP", "U10 Y10 V10 Y10", 2, 1, 5 },
  { "NV16_10LE32", "Y10 Y10 Y10 x2 | U10 V10 U10 x2, V10 U10 V10 x2", 2, 1, .short_rows = TRUE },

  { "A420", "Y8 | U8 | V8 | A8", 2, 2 },
  { "AV12", "Y8 | U8 V8 | A8", 2, 2 },
  BOTH_ENDS ("A420_10", "Y10 x6 | U10 x6 | V10 x6 | A10 x6", 2, 2),
  BOTH_ENDS ("I420_12", "Y12 x4 | U12 x4 | V12 x4", 2, 2),
  BOTH_ENDS ("P012_", "x4 Y12 | x4 U12 x4 V12", 2, 2),
  BOTH_ENDS ("P016_", "Y16 | U16 V16", 2, 2),
  { "NV12_10LE32", "Y10 Y10 Y10 x2 | U10 V10 U10 x2, V10 U10 V10 x2", 2, 2, .short_rows = TRUE },
  { "NV12_10LE40", "Y10 Y10 Y10 Y10 | U10 V10 U10 V10", 2, 2 },
  { "Y41B", "Y8 | U8 | V8", 4, 1 },
  { "IYU1", "U8, Y8, Y8, V8, Y8, Y8", 4, 1 },
  { "YUV9", "Y8 | U8 | V8", 4, 4 },
  { "YVU9", "Y8 | V8 | U8", 4, 4 },
  { "GRAY10_LE32", "Y10 Y10 Y10 x2" },

  BAYER ("bggr"), BAYER ("gbrg"), BAYER ("grbg"), BAYER ("rggb"),
};
/* clang-format on */

typedef struct {
  MsdagVideoFormat formats[G_N_ELEMENTS (rows)];
  const char *names[2][G_N_ELEMENTS (rows) + 1]; /* of raw video, and of Bayer */
} Table;

/* Adds the sample at bit `at` of the last plane's group. */
static void
add_sample (MsdagVideoFormat *format, char letter, int at, int bits)
{
  const int index = strchr ("GU", letter) ? 1
      : strchr ("BV", letter)             ? 2
      : letter == 'A'                     ? MSDAG_ALPHA
                                          : 0;
  const gboolean is_chroma = letter == 'U' || letter == 'V';
  MsdagComponent *component = &format->components[index];
  MsdagVideoPlane *plane = &format->planes[format->n_planes];

  component->bits = bits;
  component->plane = format->n_planes;
  component->at[component->samples++] = at;
  plane->pixels = MAX (plane->pixels, component->samples * (is_chroma ? format->block_x : 1));
  plane->rows = is_chroma ? format->block_y : 1;
}

static void
parse_plane (MsdagVideoFormat *format, const char *text)
{
  MsdagVideoPlane *plane = &format->planes[format->n_planes];
  const gboolean from_the_top = format->big_endian % 2 != 0;
  int at = 0, words = 1;

  while (*text != '\0') {
    const char letter = *text++;
    words += letter == ',';
    if (!g_ascii_isalpha (letter))
      continue;

    const int bits = (int) g_ascii_strtoll (text, (char **) &text, 10);
    if (letter == 'X')
      plane->ones |= (((guint64) 1 << bits) - 1) << at;
    else if (letter != 'x')
      add_sample (format, letter, from_the_top ? 8 * format->big_endian - at - bits : at, bits);
    at += bits;
  }

  const int bits = at / words;
  plane->word = bits == 64 ? MSDAG_TYPE_U64
      : bits == 32         ? MSDAG_TYPE_U32
      : bits == 16         ? MSDAG_TYPE_U16
                           : MSDAG_TYPE_U8;
  plane->words = at / 8 / (int) msdag_type_size (plane->word);
  format->n_planes++;
}

static MsdagVideoFormat
parse_row (const Row *row)
{
  g_auto (GStrv) planes = g_strsplit (row->layout, "|", -1);
  MsdagVideoFormat format = {
    .name = row->name,
    .model = strchr (row->layout, 'U') ? MSDAG_MODEL_YUV
        : strchr (row->layout, 'R')    ? MSDAG_MODEL_RGB
        : strchr (row->layout, 'M')    ? MSDAG_MODEL_BAYER
                                       : MSDAG_MODEL_GREY,
    .block_x = MAX (row->block_x, 1),
    .block_y = MAX (row->block_y, 1),
    .big_endian = row->big_endian,
    .short_rows = row->short_rows,
  };

  for (char **plane = planes; *plane != NULL; plane++)
    parse_plane (&format, *plane);
  return format;
}

static const Table *
get_table (void)
{
  static Table table;
  static gsize filled;

  if (g_once_init_enter (&filled)) {
    int counts[2] = { 0, 0 };
    for (gsize i = 0; i < G_N_ELEMENTS (rows); i++) {
      table.formats[i] = parse_row (&rows[i]);
      const int list = table.formats[i].model == MSDAG_MODEL_BAYER;
      table.names[list][counts[list]++] = rows[i].name;
    }
    g_once_init_leave (&filled, 1);
  }
  return &table;
}

const MsdagVideoFormat *
msdag_video_format_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (g_strcmp0 (rows[i].name, name) == 0)
      return &get_table ()->formats[i];
  return NULL;
}

const MsdagVideoFormat *
msdag_video_format_of (const MsdagSpec *spec)
{
  return spec->media == MSDAG_MEDIA_VIDEO ? msdag_video_format_find (spec->format) : NULL;
}

MsdagShape
msdag_video_plane_shape (const MsdagSpec *spec, int index)
{
  const MsdagVideoFormat *format = msdag_video_format_of (spec);
  const MsdagVideoPlane *plane = &format->planes[index];
  const MsdagVideoPlane *measure = format->short_rows ? &format->planes[0] : plane;
  const int groups = msdag_divide_up (spec->width, measure->pixels);
  const int rows_of_words = msdag_divide_up (spec->height, plane->rows);

  if (msdag_video_plane_has_triples (plane))
    return (MsdagShape){ .y = rows_of_words, .x = groups, .c = 3 };
  return (MsdagShape){ .y = rows_of_words, .x = groups * measure->words };
}

const char *const *
msdag_video_format_names (void)
{
  return get_table ()->names[FALSE];
}

const char *const *
msdag_bayer_format_names (void)
{
  return get_table ()->names[TRUE];
}
