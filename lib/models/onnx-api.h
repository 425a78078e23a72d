/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of ONNX Runtime's C API that is used here, so that building needs none of its files.
 * Its table of functions only ever grows at the end, so each keeps its place in every version. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MSDAG_ORT_API_VERSION 18

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtCUDAProviderOptionsV2 OrtCUDAProviderOptionsV2;
typedef struct OrtEnv OrtEnv;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtTypeInfo OrtTypeInfo;
typedef struct OrtValue OrtValue;

typedef struct {
  void *const *(*GetApi) (uint32_t version);
  const char *(*GetVersionString) (void);
} MsdagOrtBase;

typedef struct {
  int use_arena;
  void *threadpool_args;
} MsdagOrtDnnlOptions;

typedef void (*MsdagOrtLogger) (void *data, unsigned level, const char *category, const char *id,
    const char *place, const char *message);

enum {
  MSDAG_ORT_OPTIMIZE_NOTHING = 0,
  MSDAG_ORT_OPTIMIZE_BASIC = 1,
  MSDAG_ORT_OPTIMIZE_ALL = 99,
};

enum {
  MSDAG_ORT_DEVICE_ALLOCATOR = 0,
  MSDAG_ORT_DEFAULT_MEMORY = 0,
  MSDAG_ORT_CPU_OUTPUT_MEMORY = -1,
};

/* F (place in the table, result, name, parameters...). Enums are given as their integer types. */
/* clang-format off */
#define MSDAG_ORT_FUNCTIONS(F) \
  F (2, const char *, GetErrorMessage, const OrtStatus *) \
  F (4, OrtStatus *, CreateEnvWithCustomLogger, MsdagOrtLogger, void *, unsigned, const char *, \
      OrtEnv **) \
  F (6, OrtStatus *, DisableTelemetryEvents, const OrtEnv *) \
  F (7, OrtStatus *, CreateSession, const OrtEnv *, const char *, const OrtSessionOptions *, \
      OrtSession **) \
  F (9, OrtStatus *, Run, OrtSession *, const OrtRunOptions *, const char *const *, \
      const OrtValue *const *, size_t, const char *const *, size_t, OrtValue **) \
  F (10, OrtStatus *, CreateSessionOptions, OrtSessionOptions **) \
  F (23, OrtStatus *, SetSessionGraphOptimizationLevel, OrtSessionOptions *, unsigned) \
  F (24, OrtStatus *, SetIntraOpNumThreads, OrtSessionOptions *, int) \
  F (30, OrtStatus *, SessionGetInputCount, const OrtSession *, size_t *) \
  F (31, OrtStatus *, SessionGetOutputCount, const OrtSession *, size_t *) \
  F (33, OrtStatus *, SessionGetInputTypeInfo, const OrtSession *, size_t, OrtTypeInfo **) \
  F (34, OrtStatus *, SessionGetOutputTypeInfo, const OrtSession *, size_t, OrtTypeInfo **) \
  F (36, OrtStatus *, SessionGetInputName, const OrtSession *, size_t, OrtAllocator *, char **) \
  F (37, OrtStatus *, SessionGetOutputName, const OrtSession *, size_t, OrtAllocator *, char **) \
  F (39, OrtStatus *, CreateRunOptions, OrtRunOptions **) \
  F (49, OrtStatus *, CreateTensorWithDataAsOrtValue, const OrtMemoryInfo *, void *, size_t, \
      const int64_t *, size_t, unsigned, OrtValue **) \
  F (55, OrtStatus *, CastTypeInfoToTensorInfo, const OrtTypeInfo *, \
      const OrtTensorTypeAndShapeInfo **) \
  F (60, OrtStatus *, GetTensorElementType, const OrtTensorTypeAndShapeInfo *, unsigned *) \
  F (61, OrtStatus *, GetDimensionsCount, const OrtTensorTypeAndShapeInfo *, size_t *) \
  F (62, OrtStatus *, GetDimensions, const OrtTensorTypeAndShapeInfo *, int64_t *, size_t) \
  F (63, OrtStatus *, GetSymbolicDimensions, const OrtTensorTypeAndShapeInfo *, const char **, \
      size_t) \
  F (66, OrtStatus *, GetTypeInfo, const OrtValue *, OrtTypeInfo **) \
  F (68, OrtStatus *, CreateMemoryInfo, const char *, int, int, int, OrtMemoryInfo **) \
  F (76, OrtStatus *, AllocatorFree, OrtAllocator *, void *) \
  F (78, OrtStatus *, GetAllocatorWithDefaultOptions, OrtAllocator **) \
  F (93, void, ReleaseStatus, OrtStatus *) \
  F (94, void, ReleaseMemoryInfo, OrtMemoryInfo *) \
  F (95, void, ReleaseSession, OrtSession *) \
  F (96, void, ReleaseValue, OrtValue *) \
  F (97, void, ReleaseRunOptions, OrtRunOptions *) \
  F (98, void, ReleaseTypeInfo, OrtTypeInfo *) \
  F (100, void, ReleaseSessionOptions, OrtSessionOptions *) \
  F (124, OrtStatus *, AddFreeDimensionOverrideByName, OrtSessionOptions *, const char *, int64_t) \
  F (130, OrtStatus *, AddSessionConfigEntry, OrtSessionOptions *, const char *, const char *) \
  F (131, OrtStatus *, CreateAllocator, const OrtSession *, const OrtMemoryInfo *, OrtAllocator **) \
  F (132, void, ReleaseAllocator, OrtAllocator *) \
  F (165, OrtStatus *, AddRunConfigEntry, OrtRunOptions *, const char *, const char *) \
  F (204, OrtStatus *, SessionOptionsAppendExecutionProvider_CUDA_V2, OrtSessionOptions *, \
      const OrtCUDAProviderOptionsV2 *) \
  F (205, OrtStatus *, CreateCUDAProviderOptions, OrtCUDAProviderOptionsV2 **) \
  F (206, OrtStatus *, UpdateCUDAProviderOptions, OrtCUDAProviderOptionsV2 *, const char *const *, \
      const char *const *, size_t) \
  F (208, void, ReleaseCUDAProviderOptions, OrtCUDAProviderOptionsV2 *) \
  F (239, OrtStatus *, SessionOptionsAppendExecutionProvider_Dnnl, OrtSessionOptions *, \
      const MsdagOrtDnnlOptions *) \
  F (263, OrtStatus *, UpdateCUDAProviderOptionsWithValue, OrtCUDAProviderOptionsV2 *, \
      const char *, void *)
/* clang-format on */
