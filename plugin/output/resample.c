/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives finished audio another rate or other channels, with GStreamer's audio converter. */
#include "output/resample.h"

#include "media/caps.h"
#include "media/stamp.h"

#include <gst/audio/audio.h>

struct MsdagRateConverter {
  GstAudioConverter *converter;
  GstAudioInfo from, to;
  guint64 taken, made;     /* samples since the start */
  GstClockTimeDiff origin; /* the time of the first, or GST_CLOCK_STIME_NONE */
  guint flags;             /* for the next buffer */
};

static void
choose_number (GstStructure *taken, const char *field, int own)
{
  if (gst_structure_has_field (taken, field))
    gst_structure_fixate_field_nearest_int (taken, field, own);
  else
    gst_structure_set (taken, field, G_TYPE_INT, own, NULL);
}

static void
choose_word (GstStructure *taken, const char *field, const GstStructure *own)
{
  const char *word = gst_structure_get_string (own, field);

  if (gst_structure_has_field (taken, field))
    gst_structure_fixate_field_string (taken, field, word);
  else
    gst_structure_set (taken, field, G_TYPE_STRING, word, NULL);
}

static GstCaps *
choose_caps (const GstAudioInfo *from, const GstCaps *peer)
{
  g_autoptr (GstCaps) audio = gst_caps_new_empty_simple (MSDAG_AUDIO_CAPS);
  g_autoptr (GstCaps) own_caps = gst_audio_info_to_caps (from);
  g_autoptr (GstCaps) caps = gst_caps_make_writable (
      gst_caps_intersect_full ((GstCaps *) peer, audio, GST_CAPS_INTERSECT_FIRST));
  if (gst_caps_is_empty (caps))
    return NULL;

  const GstStructure *own = gst_caps_get_structure (own_caps, 0);
  GstStructure *taken = gst_caps_get_structure (caps, 0);
  int channels = 0;
  guint64 mask = 0;

  choose_word (taken, "format", own);
  choose_word (taken, "layout", own);
  choose_number (taken, "rate", from->rate);
  choose_number (taken, "channels", from->channels);
  gst_structure_get_int (taken, "channels", &channels);
  if (channels > 1 && !gst_structure_has_field (taken, "channel-mask")) {
    if (channels == from->channels)
      gst_structure_get (own, "channel-mask", GST_TYPE_BITMASK, &mask, NULL);
    else
      mask = gst_audio_channel_get_fallback_mask (channels);
    gst_structure_set (taken, "channel-mask", GST_TYPE_BITMASK, mask, NULL);
  }
  return gst_caps_fixate (g_steal_pointer (&caps));
}

MsdagRateConverter *
msdag_rate_converter_new (const GstCaps *caps, const GstCaps *peer, GstCaps **agreed)
{
  g_autofree MsdagRateConverter *self = g_new0 (MsdagRateConverter, 1);
  if (!gst_audio_info_from_caps (&self->from, caps))
    return NULL;

  g_autoptr (GstCaps) chosen = choose_caps (&self->from, peer);
  if (!chosen || !gst_audio_info_from_caps (&self->to, chosen))
    return NULL;

  /* With interpolated taps, the default, the result is an eighth of a sample late. */
  GstStructure *exact = gst_structure_new ("options", GST_AUDIO_RESAMPLER_OPT_FILTER_MODE,
      GST_TYPE_AUDIO_RESAMPLER_FILTER_MODE, GST_AUDIO_RESAMPLER_FILTER_MODE_FULL,
      GST_AUDIO_RESAMPLER_OPT_FILTER_INTERPOLATION, GST_TYPE_AUDIO_RESAMPLER_FILTER_INTERPOLATION,
      GST_AUDIO_RESAMPLER_FILTER_INTERPOLATION_NONE, NULL);
  self->converter = gst_audio_converter_new (0, &self->from, &self->to, exact);
  if (!self->converter)
    return NULL;
  *agreed = g_steal_pointer (&chosen);
  return g_steal_pointer (&self);
}

void
msdag_rate_converter_free (MsdagRateConverter *self)
{
  gst_audio_converter_free (self->converter);
  g_free (self);
}

static GstClockTimeDiff
time_of (guint64 samples, const GstAudioInfo *info)
{
  return (GstClockTimeDiff) GST_FRAMES_TO_CLOCK_TIME (samples, info->rate);
}

/* Converts `count` samples from `planes`, or of silence if that is NULL. The result never goes
 * past the end of what was taken. */
static GstBuffer *
convert (MsdagRateConverter *self, gpointer *planes, gsize count)
{
  const guint64 due = gst_util_uint64_scale_int_ceil (self->taken, self->to.rate, self->from.rate);
  const gsize ready = gst_audio_converter_get_out_frames (self->converter, count);
  const gsize made = MIN (ready, due - self->made);
  /* Even if nothing comes out, the converter needs somewhere to write. */
  const gsize room = MAX (made, 1);
  g_autoptr (GstBuffer) buffer = gst_buffer_new_allocate (NULL, room * self->to.bpf, NULL);
  GstAudioBuffer map;

  if (self->to.layout == GST_AUDIO_LAYOUT_NON_INTERLEAVED)
    gst_buffer_add_audio_meta (buffer, &self->to, room, NULL);
  if (!gst_audio_buffer_map (&map, &self->to, buffer, GST_MAP_WRITE))
    return NULL;
  gst_audio_converter_samples (self->converter, 0, planes, count, map.planes, made);
  gst_audio_buffer_unmap (&map);
  if (made == 0)
    return NULL;

  const GstClockTimeDiff start = time_of (self->made, &self->to);
  self->made += made;
  if (GST_CLOCK_STIME_IS_VALID (self->origin))
    GST_BUFFER_PTS (buffer) = MAX (self->origin + start, 0);
  GST_BUFFER_DURATION (buffer) = time_of (self->made, &self->to) - start;
  GST_BUFFER_FLAG_SET (buffer, self->flags);
  self->flags = 0;
  return g_steal_pointer (&buffer);
}

GstBuffer *
msdag_rate_converter_run (MsdagRateConverter *self, GstBuffer *buffer)
{
  g_autoptr (GstBuffer) given = buffer;
  GstAudioBuffer map;

  if (gst_buffer_get_size (given) == 0)
    return g_steal_pointer (&given);
  if (!gst_audio_buffer_map (&map, &self->from, given, GST_MAP_READ))
    return NULL;
  self->origin = GST_BUFFER_PTS_IS_VALID (given)
      ? (GstClockTimeDiff) GST_BUFFER_PTS (given) - time_of (self->taken, &self->from)
      : GST_CLOCK_STIME_NONE;
  self->taken += map.n_samples;
  self->flags |= GST_BUFFER_FLAGS (given) & MSDAG_ONCE_FLAGS;

  GstBuffer *converted = convert (self, map.planes, map.n_samples);
  gst_audio_buffer_unmap (&map);
  return converted;
}

GstBuffer *
msdag_rate_converter_finish (MsdagRateConverter *self)
{
  const gsize held = gst_audio_converter_get_max_latency (self->converter);
  GstBuffer *tail = held > 0 ? convert (self, NULL, held + 1) : NULL;

  gst_audio_converter_reset (self->converter);
  self->taken = self->made = 0;
  return tail;
}
