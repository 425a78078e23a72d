/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions of NPP 13 that the jobs need, and each job's arguments for them. */
#include "npp-calls.h"

#include <gmodule.h>

/* Values of NPP's enums. */
enum {
  BAYER_RGGB = 1,
  BORDER_REPLICATE = 2,
  FILTER_SOBEL = 0,
  INTER_UNDEFINED = 0,
  INTER_CUBIC = 4,
  INTER_SUPER = 8,
  MASK_3_X_3 = 200,
};

typedef struct {
  int width, height;
} Size;

typedef struct {
  int x, y;
} Point;

typedef struct {
  Point corner;
  Size size;
} Rect;

/* Every filter's arguments begin with the source's address, stride, size and offset, and then the
 * destination's address, stride and size. */
#define IMAGES const guint8 *, int, Size, Point, void *, int, Size
#define FRAMES(from, from_bytes, to, to_bytes)                                                     \
  from, (from_bytes) *NPP_WIDTH, frame.size, frame.corner, to, (to_bytes) *NPP_WIDTH, frame.size
#define GREY(work) FRAMES ((work)->in, 1, (work)->out, 1)

static const Rect frame = { { 0, 0 }, { NPP_WIDTH, NPP_HEIGHT } };

static struct {
  int (*convert) (const guint8 *const planes[2], int, guint8 *, int, Size, NppContext);
  int (*demosaic) (const guint8 *, int, Size, Rect, guint8 *, int, int grid, int interpolation,
      guint8 alpha, NppContext);
  int (*resize) (
      const guint8 *, int, Size, Rect, guint8 *, int, Size, Rect, int interpolation, NppContext);
  int (*rows) (IMAGES, const float *weights, int taps, int anchor, int border, NppContext);
  int (*columns) (IMAGES, const float *weights, int taps, int anchor, int border, NppContext);
  int (*gaussian) (IMAGES, int taps, const float *weights, int border, NppContext);
  int (*convolve) (IMAGES, const float *weights, Size window, Point anchor, int border, NppContext);
  int (*median) (IMAGES, Size window, Point anchor, guint8 *scratch, int border, NppContext);
  int (*box) (IMAGES, Size window, Point anchor, int border, NppContext);
  int (*largest) (IMAGES, Size window, Point anchor, int border, NppContext);
  int (*harris) (IMAGES, int filter, int filter_size, int window, float k, float scale, int border,
      guint8 *scratch, NppContext);
  int (*bilateral) (IMAGES, int radius, int step, float level_variance, float place_variance,
      int border, NppContext);
} npp;

gboolean
npp_open (void)
{
  const struct {
    const char *library, *name;
    void *function;
  } symbols[] = {
    { "libnppicc.so.13", "nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx", &npp.convert },
    { "libnppicc.so.13", "nppiCFAToRGBA_8u_C1AC4R_Ctx", &npp.demosaic },
    { "libnppig.so.13", "nppiResize_8u_C4R_Ctx", &npp.resize },
    { "libnppif.so.13", "nppiFilterRowBorder32f_8u_C4R_Ctx", &npp.rows },
    { "libnppif.so.13", "nppiFilterColumnBorder32f_8u_C4R_Ctx", &npp.columns },
    { "libnppif.so.13", "nppiFilterGaussAdvancedBorder_8u_C4R_Ctx", &npp.gaussian },
    { "libnppif.so.13", "nppiFilterBorder32f_8u_C1R_Ctx", &npp.convolve },
    { "libnppif.so.13", "nppiFilterMedianBorder_8u_C1R_Ctx", &npp.median },
    { "libnppif.so.13", "nppiFilterBoxBorder_8u_C1R_Ctx", &npp.box },
    { "libnppif.so.13", "nppiFilterMaxBorder_8u_C1R_Ctx", &npp.largest },
    { "libnppif.so.13", "nppiFilterHarrisCornersBorder_8u32f_C1R_Ctx", &npp.harris },
    { "libnppif.so.13", "nppiFilterBilateralGaussBorder_8u_C1R_Ctx", &npp.bilateral },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++) {
    GModule *library = g_module_open (symbols[i].library, G_MODULE_BIND_LOCAL);
    if (!library || !g_module_symbol (library, symbols[i].name, symbols[i].function)) {
      g_printerr ("no NPP peer: %s\n", g_module_error ());
      return FALSE;
    }
  }
  return TRUE;
}

static Size
window (int radius)
{
  return (Size){ 2 * radius + 1, 2 * radius + 1 };
}

static Point
centre (int radius)
{
  return (Point){ radius, radius };
}

/* To RGB, since NPP has no conversion of NV12 to RGBA. */
static int
convert (const NppWork *work, int radius)
{
  const guint8 *planes[] = { work->in, work->in + NPP_WIDTH * NPP_HEIGHT };
  return npp.convert (planes, NPP_WIDTH, work->out, 3 * NPP_WIDTH, frame.size, work->context);
}

static int
blur_in_one_call (const NppWork *work, int radius)
{
  return npp.gaussian (FRAMES (work->in, 4, work->out, 4), 2 * radius + 1, work->weights,
      BORDER_REPLICATE, work->context);
}

static int
blur_rows_and_columns (const NppWork *work, int radius)
{
  const int taps = 2 * radius + 1;
  const int status = npp.rows (FRAMES (work->in, 4, work->scratch, 4), work->weights, taps, radius,
      BORDER_REPLICATE, work->context);
  return status < 0 ? status
                    : npp.columns (FRAMES (work->scratch, 4, work->out, 4), work->weights, taps,
                          radius, BORDER_REPLICATE, work->context);
}

static int
convolve (const NppWork *work, int radius)
{
  return npp.convolve (GREY (work), work->weights, window (radius), centre (radius),
      BORDER_REPLICATE, work->context);
}

static int
median (const NppWork *work, int radius)
{
  return npp.median (GREY (work), window (radius), centre (radius), work->scratch, BORDER_REPLICATE,
      work->context);
}

static int
box (const NppWork *work, int radius)
{
  return npp.box (GREY (work), window (radius), centre (radius), BORDER_REPLICATE, work->context);
}

static int
dilate (const NppWork *work, int radius)
{
  return npp.largest (
      GREY (work), window (radius), centre (radius), BORDER_REPLICATE, work->context);
}

/* To floats, which are all that NPP offers. */
static int
harris (const NppWork *work, int radius)
{
  return npp.harris (FRAMES (work->in, 1, work->out, 4), FILTER_SOBEL, MASK_3_X_3, MASK_3_X_3,
      0.04f, 1, BORDER_REPLICATE, work->scratch, work->context);
}

static int
bilateral (const NppWork *work, int radius)
{
  return npp.bilateral (GREY (work), radius, 1, 25.5f * 25.5f, 4, BORDER_REPLICATE, work->context);
}

static int
demosaic (const NppWork *work, int radius)
{
  return npp.demosaic (work->in, NPP_WIDTH, frame.size, frame, work->out, 4 * NPP_WIDTH, BAYER_RGGB,
      INTER_UNDEFINED, 255, work->context);
}

static int
resize (const NppWork *work, Size from, Size to, int interpolation)
{
  return npp.resize (work->in, 4 * from.width, from, (Rect){ frame.corner, from }, work->out,
      4 * to.width, to, (Rect){ frame.corner, to }, interpolation, work->context);
}

static int
cubic (const NppWork *work, int radius)
{
  return resize (work, (Size){ NPP_WIDTH / 2, NPP_HEIGHT / 2 }, frame.size, INTER_CUBIC);
}

static int
area (const NppWork *work, int radius)
{
  return resize (work, frame.size, (Size){ 854, 480 }, INTER_SUPER);
}

const NppWay npp_ways[] = {
  { "4k-convert", convert },
  { "4k-blur2", blur_in_one_call, 6 },
  { "4k-blur2", blur_rows_and_columns, 6 },
  { "4k-blur8", blur_in_one_call, 24 },
  { "4k-blur8", blur_rows_and_columns, 24 },
  { "4k-convolve7", convolve, 3 },
  { "4k-median1", median, 1 },
  { "4k-median2", median, 2 },
  { "4k-harris", harris },
  { "4k-bilateral", bilateral, 2 },
  { "4k-demosaic", demosaic },
  { "4k-cubic", cubic },
  { "4k-area", area },
  { "4k-dilate7", dilate, 7 },
  { "4k-box15", box, 15 },
  { NULL },
};

gboolean
npp_has_job (const char *job)
{
  const NppWay *way = npp_ways;
  while (way->job && !g_str_equal (way->job, job))
    way++;
  return way->job != NULL;
}
