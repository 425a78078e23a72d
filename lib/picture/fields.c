/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Interlaced pictures. */
#include "picture/fields.h"

#include "picture/alpha.h"
#include "picture/describe.h"

#define CODE "picture/fields.cu"
#define LAST_ITEM "t < 1 ? 0 : t - 1"

static gboolean
is_interlaced (const MsdagStage *image)
{
  return image != NULL && msdag_stage_has_time (image) && msdag_shape_is_image (image->shape) &&
      image->about.picture.interlacing != MSDAG_PROGRESSIVE;
}

MsdagStage *
msdag_picture_deinterlace (MsdagStage *image)
{
  if (!is_interlaced (image))
    return image;

  MsdagStage *stage = msdag_stage_map_from (image, CODE, "deinterlace");
  stage->reads[0]->t = MSDAG_SPAN (-1, 0);
  stage->reads[0]->y = MSDAG_SPAN (-1, 1);
  stage->cost = 14;
  stage->as.map.moves = TRUE;
  stage->as.map.period = 2;
  stage->code.tells_time = TRUE; /* the first frame counts as moving */
  msdag_stage_define (stage, "LAST", LAST_ITEM);
  msdag_stage_define (stage, "LAST_ROWS",
      "{ in0 (t = LAST, y = y - 1), in0 (t = LAST), in0 (t = LAST, y = y + 1) }");
  msdag_stage_read (stage,
      msdag_stage_frame_fact (
          image->ir, image->about.picture.input, MSDAG_FACT_FIELDS, image->pace));
  msdag_stage_define_int (stage, "INTERLACED", MSDAG_FRAME_INTERLACED);
  msdag_stage_define_int (
      stage, "REPEATED", image->about.picture.input > 0 ? MSDAG_FRAME_REPEATED : 0);
  msdag_stage_define_int (stage, "TOP_FIRST", MSDAG_FRAME_TOP_FIRST);
  msdag_stage_define_int (stage, "SWAPPED", msdag_picture_swaps_fields (&image->about.picture));
  stage->about.picture.interlacing = MSDAG_PROGRESSIVE;
  msdag_alpha_follow (stage);
  return stage;
}

MsdagStage *
msdag_picture_detach_last_frame (MsdagStage *stage)
{
  if (g_strcmp0 (stage->code.file, CODE) != 0)
    return NULL;

  MsdagStage *image = stage->reads[0]->source;
  MsdagStage *last = msdag_stage_map (image, "delay", "return in0 (t = " LAST_ITEM ");");
  last->name = stage->name;
  last->type = image->type;
  last->cost = 0;
  last->as.map.moves = TRUE;
  last->reads[0]->t = stage->reads[0]->t;

  stage->reads[0]->t = (MsdagFootprint){ 0 };
  msdag_stage_read (stage, last)->y = MSDAG_SPAN (-1, 1);
  msdag_stage_define (stage, "LAST_ROWS", "{ in2 (y = y - 1), in2 (), in2 (y = y + 1) }");
  return last;
}

void
msdag_picture_align_fields (MsdagStage **operands, guint count)
{
  /* A bit for progressive pictures, and one for each order of fields. */
  guint kinds = 0;

  for (guint i = 0; i < count; i++) {
    const MsdagPicture *picture = &operands[i]->about.picture;

    if (is_interlaced (operands[i]))
      kinds |= 2U << msdag_picture_swaps_fields (picture);
    else if (picture->from_pixels && msdag_shape_is_image (operands[i]->shape))
      kinds |= 1;
  }
  for (guint i = 0; (kinds & (kinds - 1)) != 0 && i < count; i++)
    operands[i] = msdag_picture_deinterlace (operands[i]);
}

MsdagStage *
msdag_picture_steady_fields (MsdagStage *image)
{
  return image != NULL && image->about.picture.interlacing == MSDAG_MIXED
      ? msdag_picture_deinterlace (image)
      : image;
}

void
msdag_stage_define_by_field (MsdagStage *stage, guint input, MsdagInterlacing interlacing)
{
  if (interlacing != MSDAG_MIXED) {
    msdag_stage_define_int (stage, "BY_FIELD", interlacing == MSDAG_INTERLEAVED);
    return;
  }
  msdag_stage_define (stage, "BY_FIELD",
      msdag_ir_printf (stage->ir, "((in%u () & %d) != 0)", stage->n_reads, MSDAG_FRAME_INTERLACED));
  msdag_stage_read (
      stage, msdag_stage_frame_fact (stage->ir, input, MSDAG_FACT_FIELDS, stage->pace));
}
