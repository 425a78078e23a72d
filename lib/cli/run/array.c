/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pushes the numbers of a mapped .npy file, with the caps that its header calls for. */
#include "cli/run/array.h"

#include "cli/run/decoders.h"
#include "cli/run/elements.h"
#include "formats/samples/encoding.h"
#include "formats/spec.h"
#include "tables/npy.h"
#include "tables/table.h"

#include <gst/video/video.h>

#define BLOCK_SIZE (1 << 20)
#define MOST_COLOURS 4

struct MsdagArrayFile {
  char *name;
  GMappedFile *file;
  MsdagNpyLayout layout;
  gsize at, step; /* where the next buffer starts, and its size */
  gboolean is_film;
  GstVideoInfo video; /* with no format for tensors and bytes */
};

static gboolean
refuse (const MsdagArrayFile *array, const char *reason, GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT, "Cannot read %s, whose shape is (%s): %s",
      array->name, array->layout.shape_text, reason);
  return FALSE;
}

static gboolean
read_header (MsdagArrayFile *array, const char *path, GError **error)
{
  if (!(array->file = msdag_table_map_file (path, error)))
    return FALSE;

  const guint8 *bytes = (const guint8 *) g_mapped_file_get_contents (array->file);
  const gsize size = g_mapped_file_get_length (array->file);
  if (!msdag_npy_read_layout (&array->layout, bytes, size, error) ||
      !msdag_npy_check_size (&array->layout, size, error))
    return FALSE;
  if (array->layout.fortran_order && array->layout.rank > 1) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "the array is in Fortran order; save numpy.ascontiguousarray() of it");
    return FALSE;
  }
  return TRUE;
}

MsdagArrayFile *
msdag_array_file_open (const char *path, GError **error)
{
  MsdagArrayFile *array = g_new0 (MsdagArrayFile, 1);

  array->name = g_strdup (path);
  gst_video_info_init (&array->video);
  if (!read_header (array, path, error)) {
    g_prefix_error (error, "%s: ", path);
    g_clear_pointer (&array, msdag_array_file_free);
  }
  return array;
}

void
msdag_array_file_free (MsdagArrayFile *array)
{
  g_clear_pointer (&array->file, g_mapped_file_unref);
  g_free (array->name);
  g_free (array);
}

/* SigMF's name of the type. */
static char *
name_samples (const MsdagNpyLayout *layout, gboolean is_complex)
{
  return g_strdup_printf ("%c%c%u%s", is_complex ? 'c' : 'r', layout->kind, 8 * layout->width,
      layout->width == 1       ? ""
          : layout->big_endian ? "_be"
                               : "_le");
}

static gsize
count_channels (const MsdagNpyLayout *layout)
{
  return layout->rank > 1 ? layout->count / layout->shape[0] : 1;
}

gboolean
msdag_array_file_ask_for_unpack (const MsdagArrayFile *array, GError **error)
{
  g_autofree char *type = name_samples (&array->layout, array->layout.parts == 2);
  MsdagEncoding encoding;

  if (!msdag_encoding_parse (&encoding, MSDAG_MEDIA_BYTES, type, NULL))
    return refuse (array, "samples cannot have its type; save it with astype('float32')", error);

  g_autofree char *advice = g_strdup_printf (
      "as samples x channels it needs unpack(in, '%s', 48000, channels=%zu), with its own rate",
      type, count_channels (&array->layout));
  return refuse (array, advice, error);
}

/* Pairs of real columns may be read as complex, since that is how an output is written. */
gboolean
msdag_array_file_check_unpacking (
    const MsdagArrayFile *array, const MsdagSpec *read, GError **error)
{
  const MsdagNpyLayout *layout = &array->layout;
  const gboolean is_complex = read->format && read->format[0] == 'c';
  g_autofree char *type = name_samples (layout, is_complex);
  MsdagEncoding encoding;

  return (msdag_encoding_parse (&encoding, MSDAG_MEDIA_BYTES, type, NULL) &&
             g_strcmp0 (read->format, encoding.name) == 0 &&
             (gsize) read->channels * (is_complex ? 2 : 1) ==
                 count_channels (layout) * layout->parts) ||
      msdag_array_file_ask_for_unpack (array, error);
}

static GstVideoFormat
find_video_format (const MsdagNpyLayout *layout, gsize channels)
{
  static const GstVideoFormat formats[][MOST_COLOURS] = {
    { GST_VIDEO_FORMAT_GRAY8, [2] = GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_RGBA },
    { GST_VIDEO_FORMAT_GRAY16_LE, [3] = GST_VIDEO_FORMAT_RGBA64_LE },
  };

  return layout->kind == 'u' && layout->width <= 2 && channels <= MOST_COLOURS
      ? formats[layout->width - 1][channels - 1]
      : GST_VIDEO_FORMAT_UNKNOWN;
}

/* Three axes are one picture if the last can be its colours, and otherwise grey frames. */
static GstCaps *
describe_pictures (MsdagArrayFile *array, GError **error)
{
  const MsdagNpyLayout *layout = &array->layout;

  if (layout->rank < 2 || layout->rank > MSDAG_NPY_MAX_RANK || layout->parts == 2) {
    msdag_array_file_ask_for_unpack (array, error);
    return NULL;
  }
  array->is_film = layout->rank == 4 || (layout->rank == 3 && layout->shape[2] > MOST_COLOURS);

  const gsize *shape = layout->shape + array->is_film;
  const gsize channels = layout->rank - array->is_film == 3 ? shape[2] : 1;
  const GstVideoFormat format = find_video_format (layout, channels);
  g_autofree char *type = g_strdup_printf ("%s%u",
      layout->kind == 'f'       ? "float"
          : layout->kind == 'i' ? "int"
                                : "uint",
      8 * layout->width);
  g_autofree char *text = g_strdup_printf ("%s:%zux%zux%zu", type, shape[1], shape[0], channels);
  g_autoptr (GError) cause = NULL;
  MsdagSpec spec;

  if (layout->kind == 'b' || layout->big_endian || !msdag_spec_parse (&spec, text, &cause)) {
    refuse (array,
        g_error_matches (cause, MSDAG_ERROR, MSDAG_ERROR_LIMIT)
            ? "it is too large for a picture. If it is a signal, have the graph unpack it"
            : "a picture cannot have its type; save it with astype('uint8') or astype('float32')",
        error);
    return NULL;
  }
  array->step = shape[0] * shape[1] * channels * layout->width;

  const int rate = array->is_film ? MSDAG_FRAME_RATE : 0;
  if (format != GST_VIDEO_FORMAT_UNKNOWN) {
    gst_video_info_set_format (&array->video, format, shape[1], shape[0]);
    array->video.fps_n = rate;
    array->video.stride[0] = (int) (array->step / shape[0]);
    return gst_video_info_to_caps (&array->video);
  }

  g_autofree char *dimensions = g_strdup_printf ("%zu:%zu:%zu", channels, shape[1], shape[0]);
  return gst_caps_new_simple ("other/tensors", "format", G_TYPE_STRING, "static", "num_tensors",
      G_TYPE_INT, 1, "types", G_TYPE_STRING, type, "dimensions", G_TYPE_STRING, dimensions,
      "framerate", GST_TYPE_FRACTION, rate, 1, NULL);
}

static GstBuffer *
take_buffer (MsdagArrayFile *array, gboolean is_picture)
{
  GstVideoInfo *video = &array->video;
  const gsize size = g_mapped_file_get_length (array->file);
  const guint64 frame = (array->at - array->layout.start) / array->step;
  GstBuffer *buffer = gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY,
      g_mapped_file_get_contents (array->file), size, array->at,
      MIN (array->step, size - array->at), g_mapped_file_ref (array->file),
      (GDestroyNotify) g_mapped_file_unref);

  array->at += array->step;
  if (is_picture)
    msdag_decoders_stamp (buffer, frame);
  if (GST_VIDEO_INFO_FORMAT (video) != GST_VIDEO_FORMAT_UNKNOWN)
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_INFO_FORMAT (video), video->width, video->height, 1, video->offset,
        video->stride);
  return buffer;
}

static void
push_next (GstElement *source, guint wanted, MsdagArrayFile *array)
{
  GstFlowReturn flow;
  GstFormat format;

  if (array->at >= g_mapped_file_get_length (array->file)) {
    g_signal_emit_by_name (source, "end-of-stream", &flow);
    return;
  }
  g_object_get (source, "format", &format, NULL);

  g_autoptr (GstBuffer) buffer = take_buffer (array, format == GST_FORMAT_TIME);
  g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
}

GstElement *
msdag_array_file_add (MsdagArrayFile *array, GstBin *pipeline, GstCaps **caps, GError **error)
{
  GstElement *source = msdag_elements_add (pipeline, "appsrc", error);

  array->at = array->layout.start;
  array->step = BLOCK_SIZE;
  if (!source || (caps && !(*caps = describe_pictures (array, error))))
    return NULL;
  if (caps)
    g_object_set (source, "caps", *caps, "format", GST_FORMAT_TIME, NULL);
  if (array->is_film)
    g_object_set (source, "duration",
        gst_util_uint64_scale (array->layout.shape[0], GST_SECOND, MSDAG_FRAME_RATE), NULL);
  g_signal_connect (source, "need-data", G_CALLBACK (push_next), array);
  return source;
}
