/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the input's pixels lie in an output. */
#include "media/geometry.h"

#include <math.h>

#include "picture/describe.h"

/* Coordinates that differ by less than this, in pixels, differ only by rounding. */
#define NOISE 1e-6
/* Keeps a box's corners, and the distance between them, within an int. */
#define FARTHEST 1e9

static gboolean
holds (MsdagRectangle outer, MsdagRectangle inner)
{
  return outer.left < inner.left + NOISE && outer.top < inner.top + NOISE &&
      outer.right > inner.right - NOISE && outer.bottom > inner.bottom - NOISE;
}

MsdagGeometry
msdag_geometry_of (const MsdagStage *value, const MsdagSpec *input)
{
  const MsdagPicture *picture = &value->about.picture;
  const MsdagAffine *map = &picture->to_input;

  if (input->media != MSDAG_MEDIA_VIDEO || !msdag_shape_is_image (value->shape))
    return (MsdagGeometry){ MSDAG_GEOMETRY_AS_GIVEN };
  if (!picture->has_map || picture->input != 0)
    return (MsdagGeometry){ MSDAG_GEOMETRY_WARPED };

  const MsdagRectangle whole = { 0, 0, input->width, input->height };
  const MsdagRectangle frame = { 0, 0, value->shape.x, value->shape.y };
  const MsdagRectangle covered = msdag_affine_bound (map, frame);
  MsdagGeometry self = { MSDAG_GEOMETRY_AS_GIVEN, *map, msdag_affine_invert (map),
    msdag_rectangle_intersect (picture->shown, covered), frame };

  if (map->xx <= 0 || map->yy <= 0 || map->xy != 0 || map->yx != 0)
    self.kind = MSDAG_GEOMETRY_TURNED;
  else if (!holds (self.shown, whole) || !holds (whole, covered))
    self.kind = MSDAG_GEOMETRY_SHIFTED;
  else if (value->shape.x != input->width || value->shape.y != input->height)
    self.kind = MSDAG_GEOMETRY_SCALED;
  return self;
}

static MsdagRectangle
rectangle_of (GstVideoRectangle box)
{
  return (MsdagRectangle){ box.x, box.y, (double) box.x + box.w, (double) box.y + box.h };
}

static int
round_down (double x)
{
  return (int) CLAMP (floor (x + NOISE), -FARTHEST, FARTHEST);
}

static GstVideoRectangle
cover (MsdagRectangle moved)
{
  const int x = round_down (moved.left), y = round_down (moved.top);

  return (
      GstVideoRectangle){ x, y, -round_down (-moved.right) - x, -round_down (-moved.bottom) - y };
}

gboolean
msdag_geometry_shows_all_of (const MsdagGeometry *self, GstVideoRectangle box)
{
  return holds (self->shown, rectangle_of (box)) &&
      holds (self->frame, msdag_affine_bound (&self->to_output, rectangle_of (box)));
}

GstVideoRectangle
msdag_geometry_move (const MsdagGeometry *self, GstVideoRectangle box)
{
  return cover (msdag_affine_bound (&self->to_output, rectangle_of (box)));
}

static gboolean
is_empty (MsdagRectangle part, gboolean has_width, gboolean has_height)
{
  return part.right - part.left < (has_width ? NOISE : -NOISE) ||
      part.bottom - part.top < (has_height ? NOISE : -NOISE);
}

gboolean
msdag_geometry_move_shown (const MsdagGeometry *self, GstVideoRectangle *box)
{
  const MsdagRectangle part = msdag_rectangle_intersect (self->shown, rectangle_of (*box));
  /* After a rotation, `shown` has corners that the frame cuts off. */
  const MsdagRectangle moved =
      msdag_rectangle_intersect (self->frame, msdag_affine_bound (&self->to_output, part));
  /* A box that never had a width or a height marks a line or a point, and is kept. */
  const gboolean has_area = box->w > 0 && box->h > 0;

  if (is_empty (part, box->w > 0, box->h > 0) || is_empty (moved, has_area, has_area))
    return FALSE;
  *box = cover (moved);
  return TRUE;
}

GstEvent *
msdag_geometry_take_back (const MsdagGeometry *self, GstEvent *event)
{
  double x, y;

  if (self->kind == MSDAG_GEOMETRY_AS_GIVEN ||
      !gst_navigation_event_get_coordinates (event, &x, &y))
    return event;
  if (self->kind == MSDAG_GEOMETRY_WARPED) {
    gst_event_unref (event);
    return NULL;
  }
  msdag_affine_apply (&self->to_input, &x, &y);
  event = gst_event_make_writable (event);
  gst_navigation_event_set_coordinates (event, x, y);
  return event;
}
