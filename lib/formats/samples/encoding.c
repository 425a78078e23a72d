/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the stages that turn stored samples into numbers, and back. */
#include "formats/samples/encoding.h"

#define CODE "formats/samples/encoding.cu"

static MsdagType
word_type (int bytes)
{
  switch (bytes) {
    case 2:
      return MSDAG_TYPE_U16;
    case 4:
      return MSDAG_TYPE_U32;
    case 8:
      return MSDAG_TYPE_U64;
    default:
      return MSDAG_TYPE_U8;
  }
}

static MsdagStage *
coding_stage (MsdagStage *source, const char *role, const MsdagEncoding *encoding)
{
  MsdagStage *stage = msdag_stage_map (source, role, NULL);
  msdag_stage_use (stage, CODE, role);
  msdag_stage_define (stage, "BITS", encoding->width > 4 ? "u64" : "u32");
  msdag_stage_define_int (stage, "WIDTH", encoding->width);
  msdag_stage_define_int (stage, "DEPTH", encoding->depth);
  msdag_stage_define_int (stage, "SWAPPED", encoding->big_endian);
  msdag_stage_define_int (stage, "IS_FLOAT", encoding->kind == MSDAG_ENCODING_FLOAT);
  msdag_stage_define_int (stage, "IS_SIGNED", encoding->kind == MSDAG_ENCODING_SIGNED);
  msdag_stage_define_double (stage, "ZERO", encoding->zero);
  msdag_stage_define_double (stage, "FULL_SCALE", encoding->full_scale);
  return stage;
}

/* A narrow complex sample is one word, so that one load brings both parts. */
static MsdagStage *
make_port (MsdagGraphInput *input, const MsdagEncoding *encoding)
{
  const MsdagType type =
      word_type (encoding->width <= 2 ? msdag_encoding_size (encoding) : encoding->width);
  const int words = (int) (input->spec.item_size / msdag_type_size (type));
  return msdag_stage_port (input, 0, type, (MsdagShape){ .c = words });
}

static MsdagStage *
silence_missing_samples (MsdagGraphInput *input, MsdagStage *samples)
{
  MsdagStage *missing = input->ports[MSDAG_MISSING_PORT];

  if (missing == NULL)
    missing = msdag_stage_port (input, MSDAG_MISSING_PORT, MSDAG_TYPE_U8, (MsdagShape){ 0 });

  MsdagStage *stage =
      msdag_stage_map (samples, "silence_missing", "return in1 () != 0 ? 0 : in0 ();");
  stage->type = samples->type;
  stage->reads[0]->wide = TRUE;
  msdag_stage_read (stage, missing);
  return stage;
}

MsdagStage *
msdag_encoding_decode (MsdagGraphInput *input, const MsdagEncoding *encoding, MsdagType type)
{
  MsdagStage *port = input->ports[0] ? input->ports[0] : make_port (input, encoding);
  const int word = (int) msdag_type_size (port->type);
  MsdagStage *stage = coding_stage (port, "decode_samples", encoding);

  stage->type = type;
  stage->shape = (MsdagShape){ .c = (int) input->spec.item_size / msdag_encoding_size (encoding),
    .z = encoding->is_complex ? 2 : 0 };
  stage->cost = 3;
  msdag_stage_define_int (stage, "IS_WIDE", type == MSDAG_TYPE_F64);
  msdag_stage_define_int (stage, "WORD", word);
  msdag_stage_define_int (stage, "WORDS_IN_NUMBER", MAX (encoding->width / word, 1));
  msdag_stage_define_int (stage, "NUMBERS_IN_WORD", MAX (word / encoding->width, 1));
  return input->index > 0 && encoding->zero != 0 ? silence_missing_samples (input, stage) : stage;
}

static MsdagStage *
join_parts (MsdagStage *numbers, int width)
{
  MsdagStage *stage = msdag_stage_map (numbers, "join_parts", NULL);
  msdag_stage_use (stage, CODE, "join_parts");
  msdag_stage_define_int (stage, "WIDTH", width);
  stage->type = word_type (2 * width);
  stage->shape.z = 0;
  return stage;
}

static MsdagStage *
split_bytes (MsdagStage *numbers, int width)
{
  MsdagStage *stage = msdag_stage_map (numbers, "split_bytes", NULL);
  msdag_stage_use (stage, CODE, "split_bytes");
  stage->type = MSDAG_TYPE_U8;
  stage->shape = (MsdagShape){ .c = (int) msdag_shape_elements (numbers->shape), .n = width };
  return stage;
}

MsdagStage *
msdag_encoding_encode (MsdagStage *value, const MsdagEncoding *encoding)
{
  MsdagStage *numbers = coding_stage (value, "encode_samples", encoding);

  numbers->type = word_type (encoding->width == 3 ? 4 : encoding->width);
  numbers->reads[0]->wide = TRUE;
  numbers->cost = 4;
  msdag_stage_define (numbers, "NUMBER", value->type == MSDAG_TYPE_F64 ? "double" : "float");
  if (encoding->width == 3)
    return split_bytes (numbers, encoding->width);
  if (value->shape.z && encoding->width <= 2)
    return join_parts (numbers, encoding->width);
  return numbers;
}
