/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiled code, kept in the process and on disk. A disk that cannot be used only costs time. */
#pragma once

#include "base/error.h"

typedef struct {
  const char *text;
  const char *include_dir; /* absolute, or NULL */
} MsdagSource;

typedef struct MsdagCompiler MsdagCompiler;
struct MsdagCompiler {
  char *identity; /* its version, options and target: all but the source that decides the code */
  GBytes *(*compile) (const MsdagCompiler *compiler, const MsdagSource *source, GError **error);
};

/* `compiled` says whether the compiler ran. Of threads that want the same code, one compiles. */
GBytes *msdag_cache_compile (
    const MsdagCompiler *compiler, const MsdagSource *source, gboolean *compiled, GError **error);
/* Sets the error for a compiler that refused a source, with the start of its messages. */
void msdag_compiler_set_error (GError **error, const char *compiler, const char *messages);

char *msdag_cache_get_folder (void);
/* Makes the folder if need be, and says why it cannot be written. */
gboolean msdag_cache_check_folder (const char *folder, GError **error);

#define MSDAG_CACHE_DISK_BYTES ((guint64) 256 << 20)
#define MSDAG_CACHE_DISK_ENTRIES 4096

/* The disk alone. `key` is a SHA-256 in hexadecimal. A damaged entry reads as NULL. */
GBytes *msdag_cache_read (const char *folder, const char *key);
void msdag_cache_write (const char *folder, const char *key, GBytes *code);
