/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every video format, as a row of one table. */
#include "formats/video/format.h"

#include "formats/ports.h"

/* clang-format off */
#define U8 MSDAG_TYPE_U8
#define U16 MSDAG_TYPE_U16
#define U32 MSDAG_TYPE_U32
#define U64 MSDAG_TYPE_U64
#define YUV MSDAG_MODEL_YUV
#define IN_ONE_PLANE(a, b, c, d) { { 0, a }, { 0, b }, { 0, c }, { 0, d } }

/* In order of preference. */
static const MsdagVideoFormat formats[] = {
  { "RGBA", MSDAG_MODEL_RGBA, 8, { { U32 } }, IN_ONE_PLANE (0, 8, 16, 24) },
  { "BGRA", MSDAG_MODEL_RGBA, 8, { { U32 } }, IN_ONE_PLANE (16, 8, 0, 24) },
  { "ARGB", MSDAG_MODEL_RGBA, 8, { { U32 } }, IN_ONE_PLANE (8, 16, 24, 0) },
  { "ABGR", MSDAG_MODEL_RGBA, 8, { { U32 } }, IN_ONE_PLANE (24, 16, 8, 0) },
  { "RGBx", MSDAG_MODEL_RGB, 8, { { U32 } }, IN_ONE_PLANE (0, 8, 16, 24) },
  { "BGRx", MSDAG_MODEL_RGB, 8, { { U32 } }, IN_ONE_PLANE (16, 8, 0, 24) },
  { "xRGB", MSDAG_MODEL_RGB, 8, { { U32 } }, IN_ONE_PLANE (8, 16, 24, 0) },
  { "xBGR", MSDAG_MODEL_RGB, 8, { { U32 } }, IN_ONE_PLANE (24, 16, 8, 0) },
  { "RGB", MSDAG_MODEL_RGB, 8, { { U8, .triple = TRUE } }, IN_ONE_PLANE (0, 1, 2, 0) },
  { "BGR", MSDAG_MODEL_RGB, 8, { { U8, .triple = TRUE } }, IN_ONE_PLANE (2, 1, 0, 0) },
  { "RGBP", MSDAG_MODEL_RGB, 8, { { U8 }, { U8 }, { U8 } }, { { 0 }, { 1 }, { 2 } } },
  { "NV12", YUV, 8, { { U8 }, { U16, 1, 1 } }, { { 0 }, { 1, 0 }, { 1, 8 } } },
  { "NV21", YUV, 8, { { U8 }, { U16, 1, 1 } }, { { 0 }, { 1, 8 }, { 1, 0 } } },
  { "I420", YUV, 8, { { U8 }, { U8, 1, 1 }, { U8, 1, 1 } }, { { 0 }, { 1 }, { 2 } } },
  { "YV12", YUV, 8, { { U8 }, { U8, 1, 1 }, { U8, 1, 1 } }, { { 0 }, { 2 }, { 1 } } },
  { "Y42B", YUV, 8, { { U8 }, { U8, 1, 0 }, { U8, 1, 0 } }, { { 0 }, { 1 }, { 2 } } },
  { "Y444", YUV, 8, { { U8 }, { U8 }, { U8 } }, { { 0 }, { 1 }, { 2 } } },
  { "YUY2", YUV, 8, { { U32, 1, 0 } }, IN_ONE_PLANE (0, 8, 24, 0) },
  { "UYVY", YUV, 8, { { U32, 1, 0 } }, IN_ONE_PLANE (8, 0, 16, 0) },
  { "GRAY8", MSDAG_MODEL_GREY, 8, { { U8 } } },
  { "RGBA64_LE", MSDAG_MODEL_RGBA, 16, { { U64 } }, IN_ONE_PLANE (0, 16, 32, 48) },
  { "P010_10LE", YUV, 10, { { U16 }, { U32, 1, 1 } }, { { 0, 6 }, { 1, 6 }, { 1, 22 } } },
  { "I420_10LE", YUV, 10, { { U16 }, { U16, 1, 1 }, { U16, 1, 1 } }, { { 0 }, { 1 }, { 2 } } },
  { "GRAY16_LE", MSDAG_MODEL_GREY, 16, { { U16 } } },
  { "bggr", MSDAG_MODEL_BAYER, 8, { { U8 } } },
  { "gbrg", MSDAG_MODEL_BAYER, 8, { { U8 } } },
  { "grbg", MSDAG_MODEL_BAYER, 8, { { U8 } } },
  { "rggb", MSDAG_MODEL_BAYER, 8, { { U8 } } },
};
/* clang-format on */

const MsdagVideoFormat *
msdag_video_format_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (g_strcmp0 (formats[i].name, name) == 0)
      return &formats[i];
  }
  return NULL;
}

int
msdag_video_format_count_planes (const MsdagVideoFormat *format)
{
  int count = 0;

  while (count < MSDAG_MAX_PLANES && format->planes[count].word != MSDAG_TYPE_F32)
    count++;
  return count;
}

MsdagShape
msdag_video_plane_shape (const MsdagVideoPlane *plane, int width, int height)
{
  return (MsdagShape){
    .y = ((height - 1) >> plane->y_shift) + 1,
    .x = ((width - 1) >> plane->x_shift) + 1,
    .c = plane->triple ? 3 : 0,
  };
}

static const char *const *
list_names (gboolean bayer)
{
  static const char *names[2][G_N_ELEMENTS (formats) + 1];
  static gsize listed;

  if (g_once_init_enter (&listed)) {
    int counts[2] = { 0, 0 };

    for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
      const int list = formats[i].model == MSDAG_MODEL_BAYER;

      names[list][counts[list]++] = formats[i].name;
    }
    g_once_init_leave (&listed, 1);
  }
  return names[bayer];
}

const char *const *
msdag_video_format_names (void)
{
  return list_names (FALSE);
}

const char *const *
msdag_bayer_format_names (void)
{
  return list_names (TRUE);
}
