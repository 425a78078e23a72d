/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Says why the sink pad refuses caps that upstream has settled on. */
#include "input/refusal.h"

#include <gst/base/gstbasetransform.h>

#include "input/upstream.h"
#include "media/caps.h"
#include "output/src-pad.h"
#include "program/compile.h"

/* Whether a refusal of this source pad's caps is final. It is for a queue or a ghost pad, which
 * only forwards the query, and for a transform, which asks only after it has chosen its caps. */
static gboolean
has_no_other_choice (GstPad *pad)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (GST_OBJECT (pad));

  return GST_IS_PROXY_PAD (pad) || GST_PAD_IS_PROXY_CAPS (pad) || GST_IS_BASE_TRANSFORM (parent);
}

static const char *
get_format (const GstCaps *caps)
{
  return gst_structure_get_string (gst_caps_get_structure (caps, 0), "format");
}

static gboolean
has_same_video_format (const GstCaps *current, const GstCaps *caps)
{
  return msdag_caps_get_media (current) == MSDAG_MEDIA_VIDEO &&
      g_strcmp0 (get_format (current), get_format (caps)) == 0;
}

/* A source pad stores its caps before it sends them, so they can be found upstream. */
static gboolean
is_being_sent (
    GstPad *pad, const GstCaps *caps, gboolean (*like) (const GstCaps *, const GstCaps *))
{
  g_autoptr (GPtrArray) sources = msdag_upstream_list_pads (pad, has_no_other_choice);

  for (guint i = 0; i < sources->len; i++) {
    g_autoptr (GstCaps) current = gst_pad_get_current_caps (g_ptr_array_index (sources, i));

    if (like (current, caps))
      return TRUE;
  }
  return FALSE;
}

static GError *
explain_video_format (GstCaps *caps)
{
  MsdagFormat format;
  GError *error = NULL;

  msdag_format_read (&format, caps, MSDAG_MEDIA_VIDEO, &error);
  gst_clear_caps (&format.caps);
  return error;
}

/* The error that compiling for `caps` would give. */
static GError *
explain_graph (const MsdagOffers *offers, GstCaps *caps)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (offers->graph);
  g_autoptr (MsdagOpenBackend) backend = msdag_running_get_backend (offers->running);
  g_autoptr (GHashTable) downstream = msdag_src_pads_query_downstream (offers->output_side);
  const MsdagCompileRequest request = {
    .parsed = parsed, .backend = backend, .caps = caps, .downstream = downstream
  };
  GError *error = NULL;

  if (parsed && backend)
    msdag_compile_check (&request, &error);
  return error;
}

GError *
msdag_refusal_explain (const MsdagOffers *offers, GstPad *pad, GstCaps *caps)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);
  GError *error = NULL;

  /* After downstream has changed its mind, upstream may ask whether the present caps still suit. */
  if (!gst_caps_is_fixed (caps) || msdag_caps_equal (caps, current))
    return NULL;
  if (msdag_caps_get_media (caps) == MSDAG_MEDIA_VIDEO &&
      is_being_sent (pad, caps, has_same_video_format))
    error = explain_video_format (caps);
  if (!error && is_being_sent (pad, caps, msdag_caps_equal))
    error = explain_graph (offers, caps);
  return error;
}
