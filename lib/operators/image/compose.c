/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators that make one picture of several: concat and overlay. */
#include "operators/image/image.h"

#include "operators/site.h"
#include "picture/alpha.h"
#include "picture/colour.h"
#include "picture/concat.h"
#include "picture/fields.h"
#include "picture/parts.h"
#include "picture/view.h"

#define CODE "operators/image/compose.cu"
/* The place of `over` among the operands of concat. */
#define OVER 2

static guint
operand_of_piece (guint i)
{
  return i + (i >= OVER);
}

/* Whether piece i suits those before it. */
static gboolean
check_piece (MsdagCall *call, MsdagStage *const *pieces, guint i, MsdagAxis axis)
{
  const MsdagShape own = pieces[i]->shape;
  const char name = MSDAG_AXIS_NAMES[axis];
  g_autofree char *text = msdag_shape_to_string (own);
  const guint n = operand_of_piece (i);
  const gboolean needs_video = (axis == MSDAG_AXIS_X || axis == MSDAG_AXIS_Y) &&
      msdag_stage_has_time (pieces[i]) && msdag_ir_lead (call->ir)->media != MSDAG_MEDIA_VIDEO;

  if (own.size[axis] == 0)
    msdag_call_fail_nth (call, needs_video ? MSDAG_ERROR_MEDIA : MSDAG_ERROR_GRAPH, n,
        "concat joins along %c, which this value (%s) lacks; name another axis, as in over='n'",
        name, text);
  for (guint k = 0; k < i && call->error == NULL; k++) {
    const MsdagShape other = pieces[k]->shape;
    const MsdagAxis across = axis == MSDAG_AXIS_X ? MSDAG_AXIS_Y : MSDAG_AXIS_X;
    g_autofree char *other_text = msdag_shape_to_string (other);
    gboolean lines_up = own.z == other.z;

    for (int a = 0; a < MSDAG_AXIS_Z; a++)
      lines_up &= a == (int) axis || own.size[a] == other.size[a] ||
          (a >= MSDAG_AXIS_C && MIN (own.size[a], other.size[a]) <= 1) ||
          (a == MSDAG_AXIS_C && msdag_shape_is_picture (own) && msdag_shape_is_picture (other));
    if (axis <= MSDAG_AXIS_X && msdag_shape_is_image (own) && msdag_shape_is_image (other) &&
        own.size[across] != other.size[across])
      msdag_call_fail_nth (call, MSDAG_ERROR_GRAPH, n,
          "pictures that are joined along %c need the same %s, but this is %dx%d and an earlier "
          "one is %dx%d; fit it with letterbox, resize or pad",
          name, axis == MSDAG_AXIS_X ? "height" : "width", own.x, own.y, other.x, other.y);
    else if (!lines_up)
      msdag_call_fail_nth (call, MSDAG_ERROR_GRAPH, n,
          "values that are joined along %c must match along the other axes, but this is (%s) and "
          "an earlier one is (%s)",
          name, text, other_text);
    else if (msdag_stage_has_time (pieces[k]))
      msdag_call_check_rates (call, pieces[k], pieces[i]);
  }
  return call->error == NULL;
}

static MsdagStage *
concat_values (MsdagStage **pieces, guint count, MsdagAxis axis)
{
  for (guint i = 0; i < count; i++)
    pieces[i] = msdag_picture_deinterlace (pieces[i]);

  MsdagStage *stage = msdag_stage_concat (pieces, count, axis);
  for (guint i = 0; i < count; i++)
    if (msdag_stage_has_time (pieces[i]))
      stage->about.tail = MIN (stage->about.tail, pieces[i]->about.tail);
  if (axis == MSDAG_AXIS_N) {
    stage->about.transform_size = stage->about.real_size = 0;
    stage->about.framing = (MsdagFraming){ 0 };
  } else {
    msdag_describe_warp (stage);
  }
  return stage;
}

static const MsdagValue *
lower_concat (MsdagCall *call)
{
  static const char *const axes[] = { "y", "x", "c", "n", NULL };
  const MsdagAxis axis = (MsdagAxis) msdag_call_choice (call, "over", axes);
  const guint count = msdag_call_count (call) - 1;
  MsdagStage **pieces = msdag_ir_alloc0 (call->ir, count * sizeof (MsdagStage *));
  const MsdagValue *merged = msdag_call_nth (call, 0);
  gboolean are_pictures = axis <= MSDAG_AXIS_X;
  gint64 length = 0;

  for (guint i = 1; axis == MSDAG_AXIS_C && i < count; i++)
    merged = msdag_call_operator (
        call, "merge", merged, msdag_call_nth (call, operand_of_piece (i)), NULL);
  if (axis == MSDAG_AXIS_C || call->error)
    return merged;
  for (guint i = 0; i < count; i++) {
    if (msdag_call_nth (call, operand_of_piece (i))->kind == MSDAG_VALUE_STRING)
      msdag_call_fail_nth (call, MSDAG_ERROR_GRAPH, operand_of_piece (i),
          "concat takes its axis by name, as in over='y'");
    pieces[i] = msdag_call_nth_stage (call, operand_of_piece (i));
    if (pieces[i] == NULL || !check_piece (call, pieces, i, axis))
      return NULL;
    are_pictures &= msdag_shape_is_picture (pieces[i]->shape);
    length += pieces[i]->shape.size[axis];
  }
  if (length > MSDAG_MAX_ITEM_ELEMENTS)
    return msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, NULL,
        "the result would be past the limit of 2^30 elements in an item");
  return msdag_value_stage (are_pictures ? msdag_picture_concat (pieces, count, axis)
                                         : concat_values (pieces, count, axis));
}

/* A picture as its colours and its alpha, which is NULL if it is opaque. */
typedef struct {
  MsdagStage *colours, *alpha;
} Layer;

static Layer
take_apart (MsdagStage *image)
{
  Layer layer = { image, msdag_alpha_get (image) };

  if (image->shape.c == 4)
    layer.colours = msdag_alpha_split (image, &layer.alpha);
  return layer;
}

/* Whether each field of `picture` would lie on the same field of `base`. */
static gboolean
fields_agree (const MsdagStage *base, const MsdagStage *picture, MsdagPosition top)
{
  const MsdagPicture *below = &base->about.picture, *above = &picture->about.picture;

  return top.varying == NULL && below->interlacing == above->interlacing &&
      (msdag_picture_swaps_fields (below) != msdag_picture_swaps_fields (above)) ==
      (top.fixed % 2 != 0);
}

/* `picture` at that place in a frame like `base`, and transparent around it. Its colours repeat
 * their edge there: loads that need no branch are shared between channels. */
static Layer
place (MsdagStage *picture, const MsdagStage *base, MsdagPosition left, MsdagPosition top)
{
  const Layer given = take_apart (picture);
  MsdagStage *opaque = msdag_alpha_opaque (picture);
  MsdagView view = { "place", base->shape.x, base->shape.y, left.fixed, top.fixed,
    .left_by = left.varying, .top_by = top.varying };

  if (left.fixed == 0 && top.fixed == 0 && left.varying == NULL && top.varying == NULL &&
      picture->shape.x == base->shape.x && picture->shape.y == base->shape.y)
    return (Layer){ given.colours, given.alpha != NULL ? given.alpha : opaque };

  Layer placed = { msdag_picture_view (given.colours, &view) };
  MsdagStage *alpha = given.alpha != NULL ? msdag_picture_view (given.alpha, &view) : NULL;
  view.fill = msdag_stage_constant (picture->ir, 0);
  placed.alpha = msdag_picture_view (opaque, &view);
  if (alpha != NULL) {
    placed.alpha = msdag_stage_map_from (placed.alpha, CODE, "within");
    msdag_stage_read (placed.alpha, alpha);
  }
  return placed;
}

static MsdagStage *
blend_alphas (const char *role, MsdagStage *above, MsdagStage *below)
{
  MsdagStage *stage = msdag_stage_map_from (above, CODE, role);

  msdag_stage_read (stage, below);
  stage->cost = 4;
  return stage;
}

/* Both layers have the same size. */
static Layer
blend (Layer below, Layer above)
{
  MsdagStage *cover = below.alpha != NULL ? blend_alphas ("cover", above.alpha, below.alpha)
                                          : msdag_stage_copy (above.alpha, "cover");
  Layer result = { msdag_stage_map_from (below.colours, CODE, "overlay") };

  msdag_stage_read (result.colours, cover);
  msdag_stage_read (result.colours, above.colours);
  result.colours->shape.c = MAX (below.colours->shape.c, above.colours->shape.c);
  result.colours->cost = 4;
  result.colours->as.map.covers = TRUE;
  msdag_describe_parts (result.colours, (MsdagStage *[]){ below.colours, above.colours }, 2);
  if (below.alpha != NULL) {
    result.alpha = blend_alphas ("overlay_alpha", above.alpha, below.alpha);
    result.alpha->about.picture = result.colours->about.picture;
    msdag_describe_alpha (result.alpha);
  }
  result.colours->about.picture.alpha = result.alpha;
  return result;
}

static const MsdagValue *
lower_overlay (MsdagCall *call)
{
  MsdagStage *base = msdag_image_get_picture (call, "base");
  MsdagStage *picture = msdag_image_get_picture (call, "picture");

  if (call->error || (msdag_stage_has_time (base) && !msdag_call_check_rates (call, base, picture)))
    return NULL;
  if (picture->shape.n > 1 && picture->shape.n != base->shape.n)
    return msdag_call_fail (call, "picture",
        "these are %d pictures along n, and the base has %d; pick one with take", picture->shape.n,
        MAX (base->shape.n, 1));

  /* Further out, nothing of it shows. The view counts from the picture's corner to the base's. */
  const MsdagStage *stream = msdag_stage_has_time (base) ? base : picture;
  const MsdagPosition left =
      msdag_image_get_position (call, "left", stream, -picture->shape.x, base->shape.x, -1);
  const MsdagPosition top =
      msdag_image_get_position (call, "top", stream, -picture->shape.y, base->shape.y, -1);
  if (call->error)
    return NULL;
  if (!fields_agree (base, picture, top))
    picture = msdag_picture_deinterlace (picture);

  MsdagStage *parts[] = { base, picture };
  msdag_picture_share_colours (parts, 2);

  const Layer above = place (parts[1], base, left, top);
  const Layer result = blend (take_apart (parts[0]), above);
  g_autoptr (GArray) shown = msdag_parts_new ();

  msdag_parts_add (shown, parts[0], 0, 0);
  if (left.varying != NULL || top.varying != NULL)
    msdag_parts_add (shown, above.colours, 0, 0);
  else
    msdag_parts_add (shown, parts[1], -left.fixed, -top.fixed);
  if (picture->about.picture.from_pixels)
    msdag_describe_join (result.colours, shown);
  return msdag_value_stage (
      base->shape.c == 4 ? msdag_alpha_join (result.colours, result.alpha) : result.colours);
}

const MsdagOperator msdag_image_compose_operators[] = {
  { "concat", "a, b, ..., over='x'",
      "Joins pictures from left to right, or with over='y' from top to bottom. Their other sides "
      "must be equally long. Any values can be joined along 'n' or 'c'.",
      "concat(in, luma(in), 1 - in)", lower_concat },
  { "overlay", "base, picture, left=0, top=0",
      "Lays `picture` over `base`, blended by its alpha, with its top left pixel at that place. "
      "What lies outside `base` is cut off. A position is rounded to a whole pixel, and may be a "
      "param or a number for each frame.",
      "overlay(in, resize(in, 160), 20, 20)", lower_overlay },
  { NULL },
};
