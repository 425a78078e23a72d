/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the device tests share. All that is made for a test is freed after it, and must leave no
 * device or pinned memory behind. */
#pragma once

#include "../backend.h"
#include "device/blocks.h"

#include <string.h>

#define LENGTH 1000 /* as in kernels.cu */

extern GError *failure;

/* Asserts that a call, which was given &failure, succeeded. */
#define OK(call)                                                                                   \
  G_STMT_START                                                                                     \
  {                                                                                                \
    const gboolean succeeded = (call) != 0;                                                        \
    g_assert_no_error (failure);                                                                   \
    g_assert_true (succeeded);                                                                     \
  }                                                                                                \
  G_STMT_END

/* Asserts that it failed with this code, and with a message that matches the pattern. */
#define FAILS(call, code, pattern)                                                                 \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_assert_false (call);                                                                         \
    expect_failure (code, pattern);                                                                \
  }                                                                                                \
  G_STMT_END

void expect_failure (MsdagError code, const char *pattern);

void add_test (const char *path, GTestFunc test);
/* Frees `object` after the test, or at free_all(), in reverse order. */
gpointer keep (gpointer object, gpointer free_func);
void free_all (void);
/* Until the end of the test. NULL unsets it. */
void set_variable (const char *name, const char *value);
/* A path in the test's own folder, and a file written there. */
const char *scratch_path (const char *name);
const char *write_scratch (const char *name, const char *text);
/* FALSE in the parent, once the child has run the same test and passed. */
gboolean is_in_child (void);

/* Marks the test as skipped when it returns FALSE. */
gboolean needs_backend (MsdagBackend backend);

/* These keep what they make. */
MsdagDevice *open_with (MsdagDeviceOptions options);
MsdagDevice *open_device (void);
MsdagStream *new_stream (MsdagDevice *device, const char *name);
MsdagEvent *new_event (MsdagDevice *device);
gpointer new_memory (MsdagDevice *device, gsize size);
gpointer new_pinned (MsdagDevice *device, gsize size);
/* Pinned, with element i being first + i * step. */
int *new_ramp (MsdagDevice *device, int first, int step);
/* kernels.cu, after `preamble`. */
const char *make_source (const char *preamble);
MsdagFunction *load_kernel (MsdagDevice *device, const char *preamble, const char *name);
MsdagLaunch make_launch (MsdagFunction *function, gpointer a, gconstpointer b);

void copy_bytes (
    MsdagStream *stream, MsdagCopyKind kind, gpointer to, gconstpointer from, gsize size);
void assert_ramp (const int *values, int first, int step);
/* Runs `fold`, and returns the FACTOR that it was compiled with. */
int measure_factor (MsdagDevice *device, MsdagFunction *fold);

void add_block_tests (void);
void add_cache_tests (void);
void add_driver_tests (void);
void add_fault_tests (void);
void add_fft_tests (void);
void add_stream_tests (void);
void add_trace_tests (void);
void add_float_mode_tests (void);
void add_worker_tests (void);
