/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Meets what downstream demands of a video output, field by field. The library converts the picture
 * to whatever is chosen here, so a field is only ever given a value that can be made true. */
#include "media/negotiate-video.h"

#include <math.h>

#include "formats/ports.h"
#include "formats/video/pack.h"
#include "media/caps.h"
#include "media/colorimetry.h"
#include "media/demand.h"
#include "media/format-loss.h"
#include "media/geometry.h"
#include "picture/describe.h"

/* What meeting a demand costs. The most important comes first. */
enum {
  FORMAT,
  SIZE,
  INTERLACING,
  COLORIMETRY,
  CHROMA_SITE,
  N_COSTS
};

/* The answer to one demand, as it is worked out. */
typedef struct {
  const MsdagOutput *output;
  const MsdagFormat *input;
  const GstVideoInfo *video; /* the input's, or NULL if that is no video */
  const GstStructure *demand;
  char **reason;

  MsdagSpec spec;
  GstStructure *fields;
  guint64 costs[N_COSTS];
} Answer;

static gboolean G_GNUC_PRINTF (2, 3) refuse (Answer *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (!*self->reason)
    *self->reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return FALSE;
}

static void
set_string (Answer *self, const char *field, const char *text)
{
  gst_structure_set (self->fields, field, G_TYPE_STRING, text, NULL);
}

static gboolean
has_colorimetry_for (const GPtrArray *colorimetries, const char *format)
{
  GstVideoColorimetry names;

  for (guint i = 0; i < colorimetries->len; i++)
    if (gst_video_colorimetry_from_string (&names, colorimetries->pdata[i]) &&
        msdag_colorimetry_suits (&names, gst_video_format_from_string (format)))
      return TRUE;
  return colorimetries->len == 0;
}

/* An element such as videoconvert or jpegenc takes a mosaic as grey too, but lists colour first. */
static gboolean
wants_demosaicing (const Answer *self, const GPtrArray *names)
{
  const MsdagVideoFormat *first = names->len > 0 ? msdag_video_format_find (names->pdata[0]) : NULL;

  return names->len > 0 && (!first || msdag_video_format_is_colour (first)) &&
      msdag_video_shows_mosaic (self->output->value);
}

static gboolean
choose_format (Answer *self)
{
  g_autoptr (GPtrArray) names = msdag_demand_list_strings (self->demand, "format");
  g_autoptr (GPtrArray) colorimetries = msdag_demand_list_strings (self->demand, "colorimetry");
  const gboolean needs_colour = wants_demosaicing (self, names);

  if (!gst_structure_has_field (self->demand, "format"))
    for (const char *const *name = msdag_video_format_names (); *name; name++)
      g_ptr_array_add (names, (gpointer) *name);
  self->costs[FORMAT] = G_MAXUINT64;
  for (guint i = 0; i < names->len; i++) {
    const MsdagVideoFormat *format = msdag_video_format_find (names->pdata[i]);
    if (!format || format->model == MSDAG_MODEL_BAYER)
      continue;

    const guint64 cost = (guint64) !has_colorimetry_for (colorimetries, format->name) << 62 |
        (guint64) (needs_colour && !msdag_video_format_is_colour (format)) << 61 |
        msdag_format_loss (format, self->output, &self->input->spec);
    if (cost < self->costs[FORMAT]) {
      self->costs[FORMAT] = cost;
      self->spec.format = format->name;
    }
  }
  set_string (self, "format", self->spec.format);
  return self->costs[FORMAT] != G_MAXUINT64;
}

/* Sets `*side` to a whole number beside `exact` that the demand's `field` allows. That is the
 * nearer one, unless it is a new size that splits a chroma block, which encoders refuse. */
static gboolean
choose_side (const Answer *self, const char *field, double exact, int block, int *side)
{
  const int nearer = (int) CLAMP (round (exact), 1, MSDAG_MAX_FRAME_SIDE + 2);
  const int other = exact < nearer ? nearer - 1 : exact > nearer ? nearer + 1 : nearer;
  const gboolean other_first = nearer != *side && nearer % block != 0 && other % block == 0;
  const int choices[] = { other_first ? other : nearer, other_first ? nearer : other };

  for (guint i = 0; i < G_N_ELEMENTS (choices); i++)
    if (choices[i] >= 1 && choices[i] <= MSDAG_MAX_FRAME_SIDE &&
        msdag_demand_allows_int (self->demand, field, choices[i])) {
      *side = choices[i];
      return TRUE;
    }
  return FALSE;
}

/* Gives the spec pixels of this shape, and a size at which the display keeps its own. */
static gboolean
try_pixel_aspect (Answer *self, MsdagRatio aspect)
{
  MsdagSpec *spec = &self->spec;
  const MsdagVideoFormat *format = msdag_video_format_of (spec);

  if (aspect.n <= 0)
    return FALSE;

  const MsdagRatio stretch =
      msdag_ratio_multiply (spec->pixel_aspect, msdag_ratio (aspect.d, aspect.n));
  const double width = (double) spec->width * (double) stretch.n / (double) stretch.d;
  const double height = (double) spec->height * (double) stretch.d / (double) stretch.n;
  if ((msdag_demand_allows_int (self->demand, "height", spec->height) &&
          choose_side (self, "width", width, format->block_x, &spec->width)) ||
      (msdag_demand_allows_int (self->demand, "width", spec->width) &&
          choose_side (self, "height", height, format->block_y, &spec->height))) {
    self->costs[SIZE] = stretch.n != stretch.d;
    spec->pixel_aspect = aspect;
    return TRUE;
  }
  return stretch.n != stretch.d &&
      refuse (self,
          "Its pixel aspect ratio is %d/%d. With %d/%d it keeps its shape only at %.0fx%d or "
          "%dx%.0f, and downstream takes neither size.",
          (int) spec->pixel_aspect.n, (int) spec->pixel_aspect.d, (int) aspect.n, (int) aspect.d,
          width, spec->height, spec->width, height);
}

static gboolean
choose_size (Answer *self)
{
  const MsdagSpec *spec = &self->spec;
  g_autoptr (GArray) aspects =
      msdag_demand_list_fractions (self->demand, "pixel-aspect-ratio", spec->pixel_aspect);

  for (guint i = 0; i < aspects->len; i++)
    if (try_pixel_aspect (self, g_array_index (aspects, MsdagRatio, i))) {
      gst_structure_set (
          self->fields, "width", G_TYPE_INT, spec->width, "height", G_TYPE_INT, spec->height, NULL);
      msdag_structure_set_ratio (self->fields, "pixel-aspect-ratio", spec->pixel_aspect);
      return TRUE;
    }
  return FALSE;
}

static gboolean
choose_field_order (Answer *self)
{
  const MsdagDescription *about = &self->output->value->about;
  GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER (&self->input->video);

  if (order != GST_VIDEO_FIELD_ORDER_UNKNOWN && !about->input &&
      msdag_picture_swaps_fields (&about->picture))
    order = order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
        ? GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
        : GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;

  const char *name = gst_video_field_order_to_string (order);
  if (order != GST_VIDEO_FIELD_ORDER_UNKNOWN)
    set_string (self, "field-order", name);
  return msdag_demand_allows_string (self->demand, "field-order", name) ||
      refuse (self, "Its field order is %s.", name);
}

static gboolean
choose_interlacing (Answer *self)
{
  static const char *const preferred[][3] = {
    [MSDAG_PROGRESSIVE] = { "progressive", "mixed", "interleaved" },
    [MSDAG_INTERLEAVED] = { "interleaved", "mixed", "progressive" },
    [MSDAG_MIXED] = { "mixed", "progressive", "interleaved" },
  };
  /* A change of height deinterlaces. */
  const MsdagInterlacing own =
      self->spec.height == self->output->spec.height ? self->spec.interlacing : MSDAG_PROGRESSIVE;

  for (guint i = 0; i < G_N_ELEMENTS (preferred[own]); i++) {
    const char *mode = preferred[own][i];
    if (!msdag_demand_allows_string (self->demand, "interlace-mode", mode))
      continue;
    self->costs[INTERLACING] = i;
    set_string (self, "interlace-mode", mode);
    return own == MSDAG_PROGRESSIVE || g_str_equal (mode, "progressive") ||
        choose_field_order (self);
  }
  return FALSE;
}

/* What it costs to leave as `text` in place of `own`, or G_MAXUINT64 if that is no colorimetry. */
static guint64
rate_colorimetry (const Answer *self, const GstVideoColorimetry *own, const char *text)
{
  GstVideoColorimetry names = { 0 };

  if (!gst_video_colorimetry_from_string (&names, text))
    return G_MAXUINT64;

  const MsdagColour colour = msdag_colorimetry_get_colour (&names, &self->spec.colour);
  return 32 * !msdag_colorimetry_suits (&names, gst_video_format_from_string (self->spec.format)) +
      16 * (colour.transfer != self->spec.colour.transfer) +
      8 * !msdag_colour_means_the_same (&colour, &self->spec.colour) +
      4 * (names.range != own->range) + 2 * (names.matrix != own->matrix) +
      (names.transfer != own->transfer || names.primaries != own->primaries);
}

static gboolean
choose_colorimetry (Answer *self)
{
  MsdagSpec *spec = &self->spec;
  const gboolean same_light =
      msdag_colour_means_the_same (&spec->colour, &self->input->spec.colour);
  g_autoptr (GPtrArray) choices = msdag_demand_list_strings (self->demand, "colorimetry");

  msdag_video_set_format (spec, spec->format, &self->input->spec);
  GstVideoColorimetry names = msdag_colorimetry_describe (spec, self->video, same_light);
  g_autofree char *own = gst_video_colorimetry_to_string (&names);
  const char *best = own;

  for (guint i = 0; i < choices->len; i++) {
    const guint64 cost = rate_colorimetry (self, &names, choices->pdata[i]);
    if (i == 0 || cost < self->costs[COLORIMETRY]) {
      self->costs[COLORIMETRY] = cost;
      best = choices->pdata[i];
    }
  }
  if (!gst_video_colorimetry_from_string (&names, best))
    return refuse (self, "There is no colorimetry '%s'.", best);
  set_string (self, "colorimetry", best);

  const MsdagColour colour = msdag_colorimetry_get_colour (&names, &spec->colour);
  if (!same_light || !msdag_colour_means_the_same (&colour, &spec->colour))
    gst_structure_remove_fields (
        self->fields, "mastering-display-info", "content-light-level", NULL);
  return TRUE;
}

static GstVideoChromaSite
get_own_chroma_site (const Answer *self, const MsdagVideoFormat *format)
{
  const MsdagVideoFormat *given = msdag_video_format_of (&self->input->spec);
  const guint site = (self->spec.cosited_x ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
      (self->spec.cosited_y ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);

  if (given && given->block_x == format->block_x && given->block_y == format->block_y)
    return self->input->video.chroma_site;
  return site != 0 ? (GstVideoChromaSite) site : GST_VIDEO_CHROMA_SITE_NONE;
}

static gboolean
choose_chroma_site (Answer *self)
{
  const MsdagVideoFormat *format = msdag_video_format_of (&self->spec);

  if (format->block_x == 1)
    return TRUE;

  g_autoptr (GPtrArray) choices = msdag_demand_list_strings (self->demand, "chroma-site");
  const GstVideoChromaSite site = get_own_chroma_site (self, format);
  g_autofree char *own = gst_video_chroma_site_to_string (site);
  const char *best = own
      ? own
      : gst_structure_get_string (gst_caps_get_structure (self->input->caps, 0), "chroma-site");

  for (guint i = 0; i < choices->len; i++) {
    const guint64 cost = gst_video_chroma_site_from_string (choices->pdata[i]) != site;
    if (i == 0 || cost < self->costs[CHROMA_SITE]) {
      self->costs[CHROMA_SITE] = cost;
      best = choices->pdata[i];
    }
  }
  set_string (self, "chroma-site", best);
  return TRUE;
}

/* The fields that are left cannot be converted, so the demand must allow them as they are. */
static gboolean
check_other_fields (Answer *self)
{
  if (gst_structure_has_field (self->demand, "multiview-mode") &&
      !gst_structure_has_field (self->fields, "multiview-mode"))
    set_string (self, "multiview-mode", "mono");
  for (int i = 0; i < gst_structure_n_fields (self->fields); i++) {
    const char *field = gst_structure_nth_field_name (self->fields, i);
    const GValue *value = gst_structure_get_value (self->fields, field);
    if (!msdag_demand_allows (self->demand, field, value)) {
      g_autofree char *text = gst_value_serialize (value);
      return refuse (self, "Its %s is %s, which the element cannot change.", field, text);
    }
  }
  return TRUE;
}

/* Two views that share a frame are no longer where the caps say once its pixels have moved. */
static gboolean
keeps_views (const MsdagOutput *output, const MsdagFormat *input)
{
  const MsdagGeometry geometry = msdag_geometry_of (output->value, &input->spec);

  return GST_VIDEO_INFO_MULTIVIEW_MODE (&input->video) < GST_VIDEO_MULTIVIEW_MODE_SIDE_BY_SIDE ||
      output->value->about.input || geometry.kind <= MSDAG_GEOMETRY_SCALED;
}

/* The frame rate, and the input's fields that are not chosen here, unknown ones included. */
static GstStructure *
inherit (const MsdagOutput *output, const MsdagFormat *input)
{
  GstStructure *fields = msdag_video_format_of (&input->spec)
      ? gst_structure_copy (gst_caps_get_structure (input->caps, 0))
      : gst_structure_new_empty (MSDAG_VIDEO_CAPS);

  gst_structure_set_name (fields, MSDAG_VIDEO_CAPS);
  gst_structure_remove_fields (fields, "chroma-site", "field-order", NULL);
  if (!keeps_views (output, input))
    gst_structure_remove_fields (fields, "multiview-mode", "multiview-flags", "views", NULL);
  msdag_structure_set_ratio (fields, "framerate", output->spec.rate);
  return fields;
}

static gboolean
costs_less (const guint64 *costs, const guint64 *than)
{
  for (int i = 0; i < N_COSTS; i++)
    if (costs[i] != than[i])
      return costs[i] < than[i];
  return FALSE;
}

GstStructure *
msdag_negotiate_video (
    const MsdagOutput *output, const MsdagFormat *input, const GstCaps *demands, char **reason)
{
  GstStructure *best = NULL;
  guint64 least[N_COSTS] = { G_MAXUINT64 };

  for (guint i = 0; i < gst_caps_get_size (demands); i++) {
    g_autoptr (GstStructure) fields = inherit (output, input);
    Answer answer = {
      .output = output,
      .input = input,
      .video = msdag_video_format_of (&input->spec) ? &input->video : NULL,
      .demand = gst_caps_get_structure (demands, i),
      .reason = reason,
      .spec = output->spec,
      .fields = fields,
    };

    if (choose_format (&answer) && choose_size (&answer) && choose_interlacing (&answer) &&
        choose_colorimetry (&answer) && choose_chroma_site (&answer) &&
        check_other_fields (&answer) && costs_less (answer.costs, least)) {
      gst_clear_structure (&best);
      best = gst_structure_intersect (fields, answer.demand);
      memcpy (least, answer.costs, sizeof least);
    }
  }
  if (best)
    gst_structure_fixate (best);
  return best;
}

void
msdag_negotiate_complete_video (MsdagFormat *format, const MsdagOutput *output)
{
  const GstStructure *fields = gst_caps_get_structure (format->caps, 0);
  const MsdagMatrix matrix = format->spec.colour.matrix;
  GstVideoColorimetry names = { 0 };

  /* Where the caps name no transfer or no primaries, the value keeps its own. */
  gst_video_colorimetry_from_string (&names, gst_structure_get_string (fields, "colorimetry"));
  format->spec.colour = msdag_colorimetry_get_colour (&names, &output->spec.colour);
  format->spec.colour.matrix = matrix;
  if (format->spec.colour.transfer != output->spec.colour.transfer)
    format->spec.colour.peak = 0;
  format->spec.orientation = output->spec.orientation;
}
