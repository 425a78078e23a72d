/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of sample formats. */
#include "formats/samples/encoding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const *
msdag_audio_format_names (void)
{
  static const char *const names[] = { "F32LE", "S16LE", "S32LE", "S24LE", "S24_32LE", "F64LE",
    "F32BE", "S16BE", "S32BE", "S24BE", "S24_32BE", "F64BE", "U16LE", "U32LE", "U24LE", "U24_32LE",
    "U16BE", "U32BE", "U24BE", "U24_32BE", "S8", "U8", NULL };
  return names;
}

/* `text` is a letter for the kind and then the depth, as in both families of names. */
static MsdagEncoding
read_kind_and_depth (const char *text)
{
  const char letter = g_ascii_tolower (text[0]);
  const int depth = (int) strtol (text + 1, NULL, 10);
  MsdagEncoding encoding = { .kind = MSDAG_ENCODING_SIGNED,
    .depth = depth,
    .width = depth / 8,
    .full_scale = ldexp (1, depth - 1) };

  if (letter == 'f') {
    encoding.kind = MSDAG_ENCODING_FLOAT;
    encoding.full_scale = 1;
  } else if (letter == 'u') {
    encoding.kind = MSDAG_ENCODING_UNSIGNED;
    encoding.zero = encoding.full_scale;
  }
  return encoding;
}

static gboolean
parse_audio (MsdagEncoding *encoding, const char *name, GError **error)
{
  if (!g_strv_contains (msdag_audio_format_names (), name)) {
    g_autofree char *known = g_strjoinv (" ", (char **) msdag_audio_format_names ());
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
        "unknown audio format '%s'; the formats are %s", name, known);
    return FALSE;
  }
  *encoding = read_kind_and_depth (name);
  encoding->name = g_intern_string (name);
  encoding->big_endian = g_str_has_suffix (name, "BE");
  if (strstr (name, "_32"))
    encoding->width = 4;
  return TRUE;
}

static gboolean
parse_sigmf (MsdagEncoding *encoding, const char *name, GError **error)
{
  if (!g_regex_match_simple (
          "\\A[cr]([iu]8|[iu]16|[iuf]32|f64)(_le|_be)?\\z", name, G_REGEX_RAW, 0)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
        "unknown sample type '%s'; write c (complex) or r (real), then u8, i8, u16, i16, u32, i32, "
        "f32 or f64, and _be if a wider type is big-endian: 'cu8', 'ci16', 'rf32_be'",
        name);
    return FALSE;
  }
  *encoding = read_kind_and_depth (name + 1);
  encoding->is_complex = name[0] == 'c';
  encoding->big_endian = encoding->width > 1 && g_str_has_suffix (name, "_be");
  if (encoding->kind == MSDAG_ENCODING_UNSIGNED && encoding->depth == 8)
    encoding->zero = encoding->full_scale = 127.5;

  /* Each type has one name, in which a single byte has no order. */
  const char *order = encoding->width == 1 ? "" : encoding->big_endian ? "_be" : "_le";
  g_autofree char *full_name = g_strdup_printf ("%.*s%s", (int) strcspn (name, "_"), name, order);
  encoding->name = g_intern_string (full_name);
  return TRUE;
}

gboolean
msdag_encoding_parse (MsdagEncoding *encoding, MsdagMedia media, const char *name, GError **error)
{
  if (media == MSDAG_MEDIA_AUDIO)
    return parse_audio (encoding, name ? name : "", error);
  return parse_sigmf (encoding, name, error);
}
