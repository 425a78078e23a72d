/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How one number of a sample is stored, under GStreamer's names and SigMF's. */
#pragma once

#include "formats/ports.h"

#define MSDAG_MAX_CHANNELS 65536
#define MSDAG_MIN_RATE 1e-6
#define MSDAG_MAX_RATE 1e12

typedef enum {
  MSDAG_ENCODING_UNSIGNED,
  MSDAG_ENCODING_SIGNED,
  MSDAG_ENCODING_FLOAT,
} MsdagEncodingKind;

/* A stored number v means (v - zero) / full_scale. */
typedef struct {
  const char *name; /* static or interned; SigMF's always with its byte order */
  MsdagEncodingKind kind;
  int depth; /* the low bits that count */
  int width; /* bytes */
  gboolean big_endian;
  gboolean is_complex; /* SigMF only: numbers come in pairs */
  double zero, full_scale;
} MsdagEncoding;

/* Reads a format's name: GStreamer's for audio, SigMF's for bytes. */
gboolean msdag_encoding_parse (
    MsdagEncoding *encoding, MsdagMedia media, const char *name, GError **error);

/* The bytes of one channel of one sample. */
static inline int
msdag_encoding_size (const MsdagEncoding *encoding)
{
  return encoding->is_complex ? 2 * encoding->width : encoding->width;
}

/* The input's samples as numbers of `type`, F32 or F64. Makes the port if there is none. The
 * input's spec must be laid out. */
MsdagStage *msdag_encoding_decode (
    MsdagGraphInput *input, const MsdagEncoding *encoding, MsdagType type);
/* A new map whose elements are the bytes of `value`. */
MsdagStage *msdag_encoding_encode (MsdagStage *value, const MsdagEncoding *encoding);
