/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The channel mask of an audio output, which says what speaker each channel is for. */
#include "media/channels.h"

#include "media/demand.h"

/* GStreamer has a usual layout for up to this many channels. */
#define MOST_WITH_A_LAYOUT 8

static gboolean
has_channels_of (int channels, const MsdagFormat *input)
{
  return input->spec.media == MSDAG_MEDIA_AUDIO && input->spec.channels == channels;
}

guint64
msdag_channels_get_mask (int channels, const MsdagFormat *input)
{
  guint64 mask = 0;

  if (!has_channels_of (channels, input))
    return channels <= MOST_WITH_A_LAYOUT ? gst_audio_channel_get_fallback_mask (channels) : 0;
  if (!GST_AUDIO_INFO_IS_UNPOSITIONED (&input->audio))
    gst_audio_channel_positions_to_mask (input->audio.position, channels, FALSE, &mask);
  return mask;
}

/* Channels may be given positions, or lose them. But the element does not mix, so a channel that
 * came for one speaker never leaves for another. */
static gboolean
can_have (guint64 mask, int channels, const MsdagFormat *input, char **reason)
{
  const guint64 own = msdag_channels_get_mask (channels, input);

  if (mask == 0 || mask == own)
    return TRUE;
  if (__builtin_popcountll (mask) != channels)
    return FALSE;
  if (own == 0 || !has_channels_of (channels, input))
    return TRUE;
  if (!*reason)
    *reason = g_strdup_printf ("Its channel-mask is 0x%" G_GINT64_MODIFIER
                               "x, as the input's. Put audioconvert after the element to mix it "
                               "for other speakers.",
        own);
  return FALSE;
}

GstCaps *
msdag_channels_meet_demands (
    int channels, const MsdagFormat *input, const GstCaps *demands, char **reason)
{
  GstCaps *met = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (demands); i++) {
    const GstStructure *demand = gst_caps_get_structure (demands, i);
    const GValue *mask;

    if (!msdag_demand_allows_int (demand, "channels", channels))
      continue;
    if (!gst_structure_has_field (demand, "channel-mask"))
      gst_caps_append_structure (met, gst_structure_copy (demand));
    for (guint j = 0; (mask = msdag_demand_get_item (demand, "channel-mask", j)); j++)
      if (GST_VALUE_HOLDS_BITMASK (mask) &&
          can_have (gst_value_get_bitmask (mask), channels, input, reason)) {
        GstStructure *one = gst_structure_copy (demand);
        gst_structure_set_value (one, "channel-mask", mask);
        gst_caps_append_structure (met, one);
      }
  }
  return met;
}
