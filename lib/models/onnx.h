/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds and opens ONNX Runtime, once. It is never closed. */
#pragma once

#include "base/error.h"
#include "models/onnx-api.h"

#define MSDAG_ORT_DECLARE(place, result, name, ...) result (*name) (__VA_ARGS__);

typedef struct {
  MSDAG_ORT_FUNCTIONS (MSDAG_ORT_DECLARE)
  OrtEnv *env;
  const char *version, *path;
} MsdagOnnx;

/* Constant once msdag_onnx_load() has succeeded. */
extern MsdagOnnx msdag_ort;

gboolean msdag_onnx_load (GError **error);
/* Frees `status`, and returns whether it is a success. If not, the error has the runtime's own
 * words, to which the caller adds what it was doing. */
gboolean msdag_onnx_check (OrtStatus *status, GError **error);

/* The runtime's own numbers. */
typedef enum {
  MSDAG_LOG_VERBOSE,
  MSDAG_LOG_INFO,
  MSDAG_LOG_WARNING,
  MSDAG_LOG_ERROR,
} MsdagLogLevel;

typedef void (*MsdagLogFunction) (MsdagLogLevel level, const char *text);

/* Call this before the runtime is loaded. Without it, the log is dropped. The runtime
 * writes its verbose lines only if asked to. */
void msdag_onnx_set_log (MsdagLogFunction function, gboolean verbose);
void msdag_onnx_log (MsdagLogLevel level, const char *format, ...) G_GNUC_PRINTF (2, 3);
