/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns caps into a NumPy type and shape. */
#include "cli/run/npy.h"

#include <gst/video/video.h>
#include <string.h>

#define MAGIC "\223NUMPY\1\0"
#define PREFIX_SIZE 10 /* the magic, and the length of the rest */

static void
add_channels (MsdagNpy *npy, guint channels)
{
  if (channels > 1)
    npy->shape[npy->rank++] = channels;
}

/* NNStreamer's types are named like "uint8" and "float32", and its fastest axis comes first. */
static gboolean
describe_tensor (MsdagNpy *npy, const GstStructure *fields)
{
  const char *type = gst_structure_get_string (fields, "types");
  const char *dimensions = gst_structure_get_string (fields, "dimensions");

  if (!type || !dimensions)
    return FALSE;

  g_auto (GStrv) lengths = g_strsplit (dimensions, ":", G_N_ELEMENTS (npy->shape));
  npy->kind = type[0];
  npy->bytes = g_ascii_strtoull (type + strcspn (type, "0123456789"), NULL, 10) / 8;
  for (guint i = g_strv_length (lengths); i > 0; i--)
    npy->shape[npy->rank++] = g_ascii_strtoull (lengths[i - 1], NULL, 10);
  return TRUE;
}

gboolean
msdag_npy_describe (MsdagNpy *npy, const GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  GstVideoInfo video;
  int channels = 1;

  *npy = (MsdagNpy){ 'f', sizeof (float) };
  if (gst_structure_has_name (fields, "audio/x-raw")) {
    gst_structure_get_int (fields, "channels", &channels);
    add_channels (npy, channels);
    return TRUE;
  }
  if (!gst_structure_has_name (fields, "video/x-raw") || !gst_video_info_from_caps (&video, caps))
    return describe_tensor (npy, fields);
  *npy =
      (MsdagNpy){ 'u', video.finfo->bits / 8, 2, { video.height, video.width }, video.fps_n == 0 };
  add_channels (npy, video.finfo->n_components);
  return TRUE;
}

gboolean
msdag_npy_is_alike (const MsdagNpy *a, const MsdagNpy *b)
{
  return a->kind == b->kind && a->bytes == b->bytes &&
      memcmp (a->shape, b->shape, sizeof a->shape) == 0;
}

char *
msdag_npy_make_header (const MsdagNpy *npy, guint64 size)
{
  GString *header = g_string_new_len (MAGIC, sizeof MAGIC - 1);
  guint64 items = size / MAX (npy->bytes, 1);

  for (guint i = 0; i < npy->rank; i++)
    items /= npy->shape[i];
  g_string_append_c (header, (char) (MSDAG_NPY_HEADER_SIZE - PREFIX_SIZE));
  g_string_append_c (header, 0);
  /* A stream that ended before its caps is an empty array of bytes. */
  g_string_append_printf (header, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (",
      npy->kind ? npy->kind : 'u', MAX (npy->bytes, 1));
  if (items != 1 || !npy->may_be_still)
    g_string_append_printf (header, "%" G_GUINT64_FORMAT ",", items);
  for (guint i = 0; i < npy->rank; i++)
    g_string_append_printf (header, "%u,", npy->shape[i]);
  g_string_append_printf (header, ")}%*s\n", (int) (MSDAG_NPY_HEADER_SIZE - header->len - 3), "");
  return g_string_free (header, FALSE);
}
