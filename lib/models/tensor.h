/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The name, type and shape of a model's input or output. */
#pragma once

#include "models/onnx.h"

#define MSDAG_ONNX_MAX_RANK 8
#define MSDAG_FREE_LENGTH (-1)

/* ONNX's own numbers. */
typedef enum {
  MSDAG_ONNX_OTHER = 0,
  MSDAG_ONNX_F32 = 1,
  MSDAG_ONNX_U8 = 2,
  MSDAG_ONNX_S8 = 3,
  MSDAG_ONNX_U16 = 4,
  MSDAG_ONNX_S16 = 5,
  MSDAG_ONNX_S32 = 6,
  MSDAG_ONNX_S64 = 7,
  MSDAG_ONNX_BOOL = 9,
  MSDAG_ONNX_F16 = 10,
  MSDAG_ONNX_F64 = 11,
} MsdagOnnxType;

/* Its strings are interned, so it is copied by assignment. */
typedef struct {
  const char *name;
  MsdagOnnxType type; /* MSDAG_ONNX_OTHER for text, a sequence, a map, or too many axes */
  int rank;           /* 0 also where the model does not say */
  int64_t lengths[MSDAG_ONNX_MAX_RANK];
  const char *symbols[MSDAG_ONNX_MAX_RANK]; /* the name of a free length, or NULL */
} MsdagTensor;

/* Fills in all but the name, and frees `info`. */
gboolean msdag_tensor_read (MsdagTensor *tensor, OrtTypeInfo *info, GError **error);
/* 0 for MSDAG_ONNX_OTHER. */
gsize msdag_onnx_type_size (MsdagOnnxType type);
/* Negative while a length is free. A double, since a model may declare any lengths. */
double msdag_tensor_count_elements (const MsdagTensor *tensor);
gsize msdag_tensor_count_bytes (const MsdagTensor *tensor);
gboolean msdag_tensor_has_shape_of (const MsdagTensor *tensor, const MsdagTensor *other);
/* The same at every call. As floats it lies between 0 and 1, and `faint` noise is far smaller. */
void msdag_tensor_fill_with_noise (MsdagOnnxType type, guint8 *data, gsize bytes, gboolean faint);
/* "N x 3 x 240 x 320", with "?" for a free length that has no name. */
char *msdag_tensor_to_string (const MsdagTensor *tensor);
