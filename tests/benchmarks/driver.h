/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA driver, opened at run time, so that the yardsticks share no code with the element. */
#pragma once

#include <gmodule.h>

/* Each call returns 0 on success. */
typedef struct {
  int (*init) (guint flags);
  int (*get_name) (char *name, int size, int device);
  int (*get_attribute) (int *value, int attribute, int device);
  int (*retain) (gpointer *context, int device);
  int (*set_current) (gpointer context);
  int (*allocate_host) (guint8 **host, gsize size);
  int (*allocate) (guint8 **device, gsize size);
  int (*create_stream) (gpointer *stream, guint flags);
  int (*upload) (guint8 *to, const void *from, gsize size, gpointer stream);
  int (*download) (void *to, const guint8 *from, gsize size, gpointer stream);
  int (*wait) (gpointer stream);
  gpointer context; /* device 0's primary one */
} Driver;

/* Filled in by driver_open(). */
extern Driver cuda;

gboolean driver_open (GError **error);
/* Sets the error and returns FALSE. */
gboolean driver_fail (GError **error, const char *text);
