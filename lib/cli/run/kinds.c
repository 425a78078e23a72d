/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses an output's kind by its name. */
#include "cli/run/kinds.h"

#include "cli/run/npy.h"
#include "cli/run/png-encoder.h"
#include "cli/run/source.h"

#include <string.h>

#define VIDEO MSDAG_MEDIA_BIT (MSDAG_MEDIA_VIDEO)
#define AUDIO MSDAG_MEDIA_BIT (MSDAG_MEDIA_AUDIO)
#define TENSOR MSDAG_MEDIA_BIT (MSDAG_MEDIA_TENSOR)
#define LINES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define PROGRESSIVE "video/x-raw, interlace-mode=progressive, "

/* What every player takes: H.264 of 8 bits in 4:2:0, SDR at limited range, and AAC. */
#define FILM                                                                                       \
  VIDEO | AUDIO, PROGRESSIVE "format=I420, colorimetry={ bt709, bt601 }", NULL, h264_encoders,     \
      aac_encoders, "H.264"

static const char *const h264_encoders[] = {
  "x264enc speed-preset=veryfast pass=qual quantizer=18 vbv-buf-capacity=0",
  "openh264enc rate-control=off qp-min=18 qp-max=22 ! h264parse", NULL
};
static const char *const aac_encoders[] = { "avenc_aac bitrate=192000", "fdkaacenc",
  "voaacenc bitrate=192000", NULL };

static const MsdagKind kinds[] = {
  { " .mp4 .m4v ", FILM, "mp4mux", .is_film = TRUE },
  { " .mov ", FILM, "qtmux", .is_film = TRUE },
  { " .mkv ", FILM, "matroskamux", .is_film = TRUE },
  { " .png ", VIDEO, PROGRESSIVE "format=" MSDAG_PNG_FORMATS ", colorimetry=sRGB",
      .deep_caps = PROGRESSIVE "format={ GRAY16_BE, RGBA64_BE }, colorimetry=sRGB",
      .video_encoders = LINES (MSDAG_PNG_ENCODER_NAME), .video_codec = "PNG",
      .writing = MSDAG_WRITE_PICTURE },
  /* JFIF is BT.601's matrix at full range. jpegenc writes whatever it gets. */
  { " .jpg .jpeg ", VIDEO, PROGRESSIVE "format={ Y444, GRAY8 }, colorimetry=1:4:7:1",
      .video_encoders = LINES ("jpegenc quality=92 idct-method=islow"), .video_codec = "JPEG",
      .writing = MSDAG_WRITE_PICTURE },
  { " .wav ", AUDIO,
      .audio_caps =
          "audio/x-raw, format={ F32LE, S32LE, S24LE, S16LE, U8, F64LE }, layout=interleaved",
      .muxer = "wavenc", .is_wav = TRUE },
  { " .npy ", VIDEO | AUDIO | TENSOR, MSDAG_NPY_VIDEO_CAPS, MSDAG_NPY_AUDIO_CAPS,
      .writing = MSDAG_WRITE_NPY },
};

static const MsdagKind raw = { "", G_MAXUINT, .audio_caps = "audio/x-raw, layout=interleaved" };

/* Raw data under one of these names would look like a broken file. */
static const char unwritten[] =
    " .aac .aif .aiff .apng .avi .avif .bmp .csv .exr .flac .flv .gif .h264 .heic .json .jsonl "
    ".m4a .mp3 .mpeg .mpg .msdag .npz .oga .ogg .ogv .opus .pgm .ppm .sigmf .sigmf-meta .svg .tif "
    ".tiff .ts .txt .webm .webp .wma .wmv .y4m ";

const MsdagKind *
msdag_kind_find (const char *name, GError **error)
{
  const char *dot = strrchr (name, '.');
  g_autofree char *suffix = g_ascii_strdown (dot ? dot : "", -1);
  g_autofree char *word = g_strdup_printf (" %s ", suffix);

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (strstr (kinds[i].suffixes, word))
      return &kinds[i];
  if (!strstr (unwritten, word))
    return &raw;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
      "%s: an output cannot be %s; use .mp4, .mkv, .png, .jpg, .wav, .npy or .raw. Reports go to "
      "standard output",
      name, suffix);
  return NULL;
}

gboolean
msdag_kind_check (const MsdagKind *kind, const char *name, MsdagMedia media, GError **error)
{
  static const char *const advice[] = {
    [MSDAG_MEDIA_VIDEO] = "video; use .mp4, .mkv, .png, .jpg, .npy or .raw",
    [MSDAG_MEDIA_AUDIO] = "a signal; use .wav, .npy or .raw",
    [MSDAG_MEDIA_BYTES] = "packed bytes; use .raw, or leave 'pack' out",
    [MSDAG_MEDIA_TENSOR] = "tensors; use .npy or .raw",
  };

  if (kind->media & MSDAG_MEDIA_BIT (media))
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT, "Cannot write %s: the result is %s", name,
      advice[media]);
  return FALSE;
}
