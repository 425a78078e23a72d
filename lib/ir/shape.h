/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The axes and the element type of an array. */
#pragma once

#include <glib.h>

typedef enum {
  MSDAG_AXIS_Y,
  MSDAG_AXIS_X,
  MSDAG_AXIS_C,
  MSDAG_AXIS_N,
  MSDAG_AXIS_Z,
  MSDAG_N_AXES,
} MsdagAxis;

#define MSDAG_AXIS_NAMES "yxcnz"
/* Elements in one item. Operators refuse a larger result. */
#define MSDAG_MAX_ITEM_ELEMENTS ((gint64) 1 << 30)

/* A length of 0 means that the axis is missing. z is 0 or 2. */
typedef union {
  int size[MSDAG_N_AXES];
  struct {
    int y, x, c, n, z;
  };
} MsdagShape;

/* In stage code: u8 s8 u16 s16 u32 s32 u64 float double. Values that users see are F32, or F64
 * when made of constants, params and `time` alone. */
typedef enum {
  MSDAG_TYPE_F32,
  MSDAG_TYPE_F64,
  MSDAG_TYPE_U8,
  MSDAG_TYPE_S8,
  MSDAG_TYPE_U16,
  MSDAG_TYPE_S16,
  MSDAG_TYPE_U32,
  MSDAG_TYPE_S32,
  MSDAG_TYPE_U64,
} MsdagType;

gint64 msdag_shape_elements (MsdagShape shape);
/* "y=1080 x=1920 c=3", with "complex" after it if so; "one number" with no axis. */
char *msdag_shape_to_string (MsdagShape shape);
gsize msdag_type_size (MsdagType type);
const char *msdag_type_name (MsdagType type);
/* The type to compute such values in, which on a GPU may be wider. */
const char *msdag_type_fast_name (MsdagType type);

static inline gboolean
msdag_shape_is_image (MsdagShape shape)
{
  return shape.y > 0 && shape.x > 0;
}

/* An image that is grey, RGB or RGBA. */
static inline gboolean
msdag_shape_is_picture (MsdagShape shape)
{
  return msdag_shape_is_image (shape) && shape.c != 2 && shape.c <= 4 && shape.n <= 1 && !shape.z;
}
