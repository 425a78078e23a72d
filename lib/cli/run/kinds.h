/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kinds of file that an output can be. */
#pragma once

#include "cli/run/writer.h"
#include "ir/spec.h"

typedef struct {
  const char *suffixes; /* each between spaces */
  guint media;          /* a bit for each MsdagMedia that it holds */
  /* What is asked of the element, or NULL for its default. */
  const char *video_caps, *audio_caps;
  /* Launch lines with the best first, or NULL. */
  const char *const *video_encoders, *const *audio_encoders;
  const char *video_codec;
  const char *muxer; /* without one, a writer makes the file */
  MsdagWriting writing;
  gboolean is_film, is_wav;
  const char *deep_caps; /* those of `video_caps` that have 16 bits, or NULL */
} MsdagKind;

const MsdagKind *msdag_kind_find (const char *name, GError **error);
/* Fails if this kind cannot hold `media`, and says which can. */
gboolean msdag_kind_check (
    const MsdagKind *kind, const char *name, MsdagMedia media, GError **error);
