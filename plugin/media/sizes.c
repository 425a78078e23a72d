/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of caps that only a graph can change: the size of an item, and the rate. */
#include "media/sizes.h"

#include "media/caps.h"

static void
copy_field (GstStructure *to, const char *name, const GstStructure *from, const char *from_name)
{
  const GValue *value = gst_structure_get_value (from, from_name);

  if (value)
    gst_structure_set_value (to, name, value);
}

static void
copy_size (GstStructure *to, const GstStructure *from, gboolean transposed)
{
  copy_field (to, "width", from, transposed ? "height" : "width");
  copy_field (to, "height", from, transposed ? "width" : "height");
  copy_field (to, "channels", from, "channels");
}

static void
copy_rate (GstStructure *to, const GstStructure *from)
{
  copy_field (to, "framerate", from, "framerate");
  copy_field (to, "rate", from, "rate");
}

/* Any channels may leave without positions, so a mask of 0 asks nothing of the input. */
static void
copy_speakers (GstStructure *to, const GstStructure *from)
{
  guint64 mask = 0;

  if (gst_structure_get (from, "channel-mask", GST_TYPE_BITMASK, &mask, NULL) && mask != 0)
    copy_field (to, "channel-mask", from, "channel-mask");
}

/* Appends `limit`, which it takes, in place of the structures that it covers. A converter lists
 * what it need not convert and then all the rest, and that must not change what upstream makes. */
static void
add_limit (GstCaps *limits, GstStructure *limit)
{
  for (guint i = 0; i < gst_caps_get_size (limits); i++)
    if (gst_structure_is_subset (limit, gst_caps_get_structure (limits, i))) {
      gst_structure_free (limit);
      return;
    }
  for (guint i = gst_caps_get_size (limits); i-- > 0;)
    if (gst_structure_is_subset (gst_caps_get_structure (limits, i), limit))
      gst_caps_remove_structure (limits, i);
  gst_caps_append_structure (limits, limit);
}

/* The fields of `taken` that matter, under the name of `input` and within its ranges. */
static GstCaps *
list_limits (const GstStructure *input, const GstCaps *taken, gboolean size, gboolean rate,
    gboolean may_turn)
{
  const gboolean is_audio = gst_structure_has_name (input, MSDAG_AUDIO_CAPS);
  GstCaps *limits = gst_caps_new_empty ();

  for (int transposed = 0; transposed <= (may_turn && size && !is_audio); transposed++)
    for (guint i = 0; i < gst_caps_get_size (taken); i++) {
      const GstStructure *demand = gst_caps_get_structure (taken, i);
      if (!gst_structure_has_name (demand, is_audio ? MSDAG_AUDIO_CAPS : MSDAG_VIDEO_CAPS))
        continue;

      GstStructure *limit = gst_structure_new_empty (gst_structure_get_name (input));
      copy_size (limit, input, FALSE);
      copy_rate (limit, input);
      if (size) {
        copy_size (limit, demand, transposed);
        copy_speakers (limit, demand);
      }
      if (rate)
        copy_rate (limit, demand);
      add_limit (limits, limit);
    }
  return limits;
}

GstCaps *
msdag_sizes_narrow (
    GstCaps *input, const GstCaps *taken, gboolean size, gboolean rate, gboolean may_turn)
{
  GstCaps *narrowed = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (input); i++) {
    const GstStructure *fields = gst_caps_get_structure (input, i);
    g_autoptr (GstCaps) limits = list_limits (fields, taken, size, rate, may_turn);

    for (guint j = 0; j < gst_caps_get_size (limits); j++) {
      GstStructure *both = gst_structure_intersect (fields, gst_caps_get_structure (limits, j));
      if (both)
        gst_caps_append_structure_full (
            narrowed, both, gst_caps_features_copy (gst_caps_get_features (input, i)));
    }
  }
  return narrowed;
}

gboolean
msdag_sizes_are_settled (const GstCaps *offered, const GstCaps *caps)
{
  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  g_autoptr (GstStructure) limit = gst_structure_new_empty (gst_structure_get_name (fields));

  copy_size (limit, fields, FALSE);
  copy_rate (limit, fields);
  for (guint i = 0; i < gst_caps_get_size (offered); i++)
    if (!gst_structure_is_subset (gst_caps_get_structure (offered, i), limit))
      return FALSE;
  return !gst_caps_is_any (offered);
}
