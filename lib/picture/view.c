/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves pixels without scaling them. */
#include "picture/view.h"

#include "picture/alpha.h"
#include "picture/fields.h"

/* How one of the source's axes is walked. */
typedef struct {
  char index; /* the result's axis that runs along it */
  int first, length;
  gboolean backwards;
} Walk;

static const char *
write_index (MsdagIr *ir, Walk walk)
{
  return walk.backwards
      ? msdag_ir_printf (ir, "%d - %c", walk.first + walk.length - 1, walk.index)
      : msdag_ir_printf (ir, "%c %c %d", walk.index, walk.first < 0 ? '-' : '+', ABS (walk.first));
}

static MsdagFootprint
footprint_of (Walk walk, char axis)
{
  return walk.backwards || walk.index != axis ? MSDAG_ALL : MSDAG_SPAN (walk.first, walk.first);
}

/* Defines the source's index along `axis` as `name`, and gives read 0 its footprint there. */
static void
walk_along (MsdagStage *stage, const char *name, char axis, Walk walk, MsdagStage *offset)
{
  const char *index = write_index (stage->ir, walk);

  *(axis == 'x' ? &stage->reads[0]->x : &stage->reads[0]->y) =
      offset != NULL ? MSDAG_ALL : footprint_of (walk, axis);
  if (offset != NULL) {
    index = msdag_ir_printf (stage->ir, "%s + in%u ()", index, stage->n_reads);
    msdag_stage_read (stage, offset);
  }
  msdag_stage_define (stage, name, index);
}

MsdagStage *
msdag_picture_view (MsdagStage *image, const MsdagView *view)
{
  MsdagIr *ir = image->ir;
  const MsdagOrientation turn = view->turn;
  const gboolean varies = view->left_by != NULL || view->top_by != NULL;
  const Walk own_x = { 'x', turn.transpose ? view->top : view->left, view->width, turn.flip_x };
  const Walk own_y = { 'y', turn.transpose ? view->left : view->top, view->height, turn.flip_y };
  const Walk x = turn.transpose ? own_y : own_x, y = turn.transpose ? own_x : own_y;

  if (turn.transpose || view->top_by != NULL)
    image = msdag_picture_deinterlace (image);

  MsdagStage *stage = msdag_stage_map (image, view->role, "return in0 (y = ROW, x = COLUMN);");
  stage->as.map.moves = TRUE;
  stage->shape.x = view->width;
  stage->shape.y = view->height;
  /* The place of a move's fill is taken by nothing else. */
  if (view->fill != NULL || varies)
    msdag_stage_read (stage, view->fill != NULL ? view->fill : msdag_stage_constant (ir, 0));
  walk_along (stage, "COLUMN", 'x', x, view->left_by);
  walk_along (stage, "ROW", 'y', y, view->top_by);
  if (view->fill != NULL) {
    stage->reads[0]->runs =
        MIN ((double) image->shape.x * image->shape.y / view->width / view->height, 1);
    stage->code.text =
        "const int inside = (u32) (ROW) < in0_SIZE_Y && (u32) (COLUMN) < in0_SIZE_X;\n"
        "  return inside ? in0 (y = ROW, x = COLUMN) : z == 0 ? in1 () : 0.0f;";
  } else {
    stage->type = image->type;
  }

  msdag_describe_move (stage,
      (MsdagMove){
          .left = x.first + (x.backwards ? x.length : 0),
          .top = y.first + (y.backwards ? y.length : 0),
          .step_x = { x.backwards ? -1 : 1, 1 },
          .step_y = { y.backwards ? -1 : 1, 1 },
          .transposed = turn.transpose,
      });
  if (varies)
    msdag_describe_warp (stage);
  msdag_alpha_follow (stage);
  return stage;
}

MsdagStage *
msdag_picture_turn (MsdagStage *image, const char *role, MsdagOrientation turn)
{
  const MsdagView view = {
    .role = role,
    .width = turn.transpose ? image->shape.y : image->shape.x,
    .height = turn.transpose ? image->shape.x : image->shape.y,
    .turn = turn,
  };
  return msdag_orientation_is_upright (turn) ? image : msdag_picture_view (image, &view);
}
