/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where each input shows in a picture that `concat` or `overlay` has joined. Later moves change
 * only the picture's own map and delay, and its parts follow from those. */
#include "picture/parts.h"

#include "picture/describe.h"

struct MsdagJoin {
  /* Of the picture when it was joined. */
  MsdagAffine from_input;
  gint64 delay;
  guint count; /* it stops at one more than MSDAG_MOST_PARTS */
  MsdagPart parts[];
};

GArray *
msdag_parts_new (void)
{
  return g_array_new (FALSE, TRUE, sizeof (MsdagPart));
}

MsdagPart
msdag_picture_as_part (const MsdagStage *image)
{
  return (MsdagPart){ image->about.picture, { 0, 0, image->shape.x, image->shape.y } };
}

/* `to_old` leads from the new frame to the part's. */
static MsdagPart
move_part (MsdagPart part, MsdagAffine to_old)
{
  const MsdagAffine to_new = msdag_affine_invert (&to_old);

  part.picture.to_input = msdag_affine_compose (&part.picture.to_input, to_old);
  part.area = msdag_affine_bound (&to_new, part.area);
  return part;
}

GArray *
msdag_picture_list_parts (const MsdagStage *image)
{
  const MsdagPart whole = msdag_picture_as_part (image);
  const MsdagJoin *join = whole.picture.join;

  if (join != NULL && join->count > MSDAG_MOST_PARTS)
    return NULL;

  GArray *parts = msdag_parts_new ();
  if (join == NULL)
    return g_array_append_val (parts, whole);
  for (guint i = 0; i < join->count; i++) {
    MsdagPart part = move_part (
        join->parts[i], msdag_affine_compose (&join->from_input, whole.picture.to_input));

    part.picture.delay += whole.picture.delay - join->delay;
    part.area = msdag_rectangle_intersect (part.area, whole.area);
    if (part.area.left < part.area.right && part.area.top < part.area.bottom)
      g_array_append_val (parts, part);
  }
  return parts;
}

void
msdag_parts_add (GArray *parts, const MsdagStage *piece, int left, int top)
{
  if (!piece->about.picture.from_pixels)
    return;

  g_autoptr (GArray) own = msdag_picture_list_parts (piece);
  if (own == NULL)
    g_array_set_size (parts, MSDAG_MOST_PARTS + 1);
  for (guint i = 0; own != NULL && i < own->len && parts->len <= MSDAG_MOST_PARTS; i++) {
    const MsdagPart part =
        move_part (g_array_index (own, MsdagPart, i), (MsdagAffine){ 1, 0, -left, 0, 1, -top });
    g_array_append_val (parts, part);
  }
}

void
msdag_describe_join (MsdagStage *whole, const GArray *parts)
{
  MsdagPicture *picture = &whole->about.picture;

  if (parts->len == 0)
    return;

  MsdagJoin *join = msdag_ir_alloc0 (whole->ir, sizeof *join + parts->len * sizeof (MsdagPart));
  *join = (MsdagJoin){ msdag_affine_invert (&picture->to_input), picture->delay, parts->len };
  memcpy (join->parts, parts->data, parts->len * sizeof (MsdagPart));
  picture->join = join;
}
