/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ranks video formats by how much of a picture they would lose. */
#include "media/format-loss.h"

#include "formats/video/pack.h"

/* What a format must have to lose nothing. */
typedef struct {
  MsdagColourModel model;
  int bits, alpha_bits;
  int block_x, block_y;
} Needs;

static Needs
get_needs (const MsdagStage *value, const MsdagVideoFormat *input)
{
  const MsdagPicture *picture = &value->about.picture;
  const gboolean has_colour = value->shape.c > 1 || msdag_video_shows_mosaic (value);
  const gboolean has_alpha = value->shape.c == 4 || (value->shape.c == 3 && picture->alpha);
  Needs needs = { MSDAG_MODEL_RGB, input ? MAX (input->components[0].bits, 8) : 8,
    has_alpha ? 8 : 0, 1, 1 };

  if (!has_colour || !input || !msdag_video_format_is_colour (input)) {
    /* Grey needs no chroma, and colour that the graph made has no subsampling to keep. Of the
     * formats that are enough for them, 4:2:0 is the one that every player takes. */
    needs.model = has_colour ? MSDAG_MODEL_RGB : MSDAG_MODEL_GREY;
    needs.block_x = needs.block_y = 2;
  } else if (input->model == MSDAG_MODEL_YUV) {
    needs.model = MSDAG_MODEL_YUV;
    needs.block_x = input->block_x;
    needs.block_y = input->block_y;
  }
  return needs;
}

guint64
msdag_format_loss (
    const MsdagVideoFormat *format, const MsdagOutput *output, const MsdagSpec *input)
{
  const MsdagVideoFormat *given = msdag_video_format_of (input);
  const Needs needs = get_needs (output->value, given);
  const int bits = format->components[0].bits, alpha_bits = format->components[MSDAG_ALPHA].bits;
  const int coarser_x = format->block_x - needs.block_x;
  const int coarser_y = format->block_y - needs.block_y;
  /* The most important comes first. Each is a digit from 0 to 15. */
  const int losses[] = {
    format != msdag_video_format_of (&output->spec),
    needs.model != MSDAG_MODEL_GREY && format->model == MSDAG_MODEL_GREY,
    needs.alpha_bits - alpha_bits,
    format != given,
    needs.bits - bits,
    needs.bits == 8 && bits > 8,
    MAX (coarser_x, 0) + MAX (coarser_y, 0),
    format->model != needs.model,
    MAX (-coarser_x, 0) + MAX (-coarser_y, 0),
    bits - needs.bits,
    needs.alpha_bits == 0 && alpha_bits > 0,
  };
  guint64 loss = 0;

  for (guint i = 0; i < G_N_ELEMENTS (losses); i++)
    loss = 16 * loss + CLAMP (losses[i], 0, 15);
  return loss;
}
