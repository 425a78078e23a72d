/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Specs as text. */
#include "formats/ports.h"

static gboolean
read_int (const char *text, int most, int *value)
{
  gint64 number;

  if (!g_ascii_string_to_signed (text, 10, 1, most, &number, NULL))
    return FALSE;
  *value = (int) number;
  return TRUE;
}

static gboolean
read_video (MsdagSpec *spec, const char *format, const char *size)
{
  g_auto (GStrv) sides = g_strsplit (size, "x", -1);

  *spec = (MsdagSpec){
    .media = MSDAG_MEDIA_VIDEO,
    .rate = { 30, 1 },
    .pixel_aspect = { 1, 1 },
  };
  if (g_strv_length (sides) != 2 || !read_int (sides[0], G_MAXINT, &spec->width) ||
      !read_int (sides[1], G_MAXINT, &spec->height))
    return FALSE;
  msdag_video_set_format (spec, format, NULL);
  return TRUE;
}

static gboolean
read_tensor (MsdagSpec *spec, const char *type, const char *size)
{
  g_auto (GStrv) sides = g_strsplit (size, "x", -1);

  *spec = (MsdagSpec){ .media = MSDAG_MEDIA_VIDEO,
    .format = g_intern_string (type),
    .rate = { 30, 1 },
    .pixel_aspect = { 1, 1 } };
  return g_strv_length (sides) == 3 && read_int (sides[0], G_MAXINT, &spec->width) &&
      read_int (sides[1], G_MAXINT, &spec->height) &&
      read_int (sides[2], G_MAXINT, &spec->channels) && g_ascii_islower (*type);
}

static gboolean
read_audio (MsdagSpec *spec, const char *format, const char *channels, const char *hertz)
{
  int rate = 0;

  *spec = (MsdagSpec){ .media = MSDAG_MEDIA_AUDIO, .format = g_intern_string (format) };
  if (!read_int (channels, G_MAXINT, &spec->channels) || !read_int (hertz, G_MAXINT, &rate))
    return FALSE;
  spec->rate = (MsdagRatio){ rate, 1 };
  return TRUE;
}

gboolean
msdag_spec_parse (MsdagSpec *spec, const char *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", -1);
  guint n_parts = g_strv_length (parts);

  *spec = (MsdagSpec){ .media = MSDAG_MEDIA_BYTES, .rate = { 0, 1 } };
  if (g_str_equal (text, "bytes") || (n_parts == 2 && read_video (spec, parts[0], parts[1])) ||
      (n_parts == 2 && read_tensor (spec, parts[0], parts[1])) ||
      (n_parts == 3 && read_audio (spec, parts[0], parts[1], parts[2])))
    return msdag_spec_lay_out (spec, error);

  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "'%s' is not an input; write video as NV12:1920x1080, audio as S16LE:2:48000, or bytes",
      text);
  return FALSE;
}

static void
append_dimensions (GString *text, const MsdagSpec *spec)
{
  for (int i = 0; i < spec->rank; i++)
    g_string_append_printf (text, "%c%d", i == 0 ? ' ' : ':', spec->dimensions[i]);
}

char *
msdag_spec_to_string (const MsdagSpec *spec)
{
  GString *text = g_string_new (NULL);

  switch (spec->media) {
    case MSDAG_MEDIA_VIDEO:
      g_string_printf (text, "%s:%dx%d", spec->format, spec->width, spec->height);
      if (msdag_spec_has_tensor_frames (spec))
        g_string_append_printf (text, "x%d", spec->channels);
      break;
    case MSDAG_MEDIA_AUDIO:
      g_string_printf (text, "%s:%d:%" G_GINT64_FORMAT, spec->format, spec->channels,
          spec->rate.n / spec->rate.d);
      break;
    case MSDAG_MEDIA_BYTES:
      g_string_assign (text, "bytes");
      if (spec->format != NULL)
        g_string_append_printf (text, " of %s", spec->format);
      break;
    case MSDAG_MEDIA_TENSOR:
      g_string_printf (text, "tensor %s", spec->format);
      append_dimensions (text, spec);
      break;
    case MSDAG_MEDIA_REPORT:
      g_string_assign (text, "report");
      append_dimensions (text, spec);
      break;
  }
  return g_string_free (text, FALSE);
}
