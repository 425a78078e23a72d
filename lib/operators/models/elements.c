/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The types of a model's elements. Those of 8 and 16 bits have the scales that `tensor` gives them.
 */
#include "operators/models/infer.h"

static const struct {
  MsdagType stored;
  const char *encode; /* an expression of in0 () */
  const char *decode; /* an expression of `bits` */
} types[] = {
  [MSDAG_ONNX_F32] = { MSDAG_TYPE_F32, "in0 ()", "bits_float (bits)" },
  [MSDAG_ONNX_F16] = { MSDAG_TYPE_U16, NULL, "infer_half_value (bits)" },
  [MSDAG_ONNX_F64] = { MSDAG_TYPE_F64, "in0 ()", "(float) bits_double (bits)" },
  [MSDAG_ONNX_U8] = { MSDAG_TYPE_U8, "to_level (in0 () * 255, 0, 255)",
      "from_level ((u8) bits, 255)" },
  [MSDAG_ONNX_S8] = { MSDAG_TYPE_S8, "to_level (in0 () * 128, -128, 127)", "(s8) bits / 128.0f" },
  [MSDAG_ONNX_U16] = { MSDAG_TYPE_U16, "to_level (in0 () * 65535, 0, 65535)",
      "from_level ((u16) bits, 65535)" },
  [MSDAG_ONNX_S16] = { MSDAG_TYPE_S16, "to_level (in0 () * 32768, -32768, 32767)",
      "(s16) bits / 32768.0f" },
  [MSDAG_ONNX_S32] = { MSDAG_TYPE_S32, "to_wide_level (in0 (), -2147483648.0, 2147483647.0)",
      "(float) (s32) bits" },
  [MSDAG_ONNX_S64] = { MSDAG_TYPE_U64, "to_wide_level (in0 (), -9e15, 9e15)",
      "(float) (i64) bits" },
  [MSDAG_ONNX_BOOL] = { MSDAG_TYPE_U8, "in0 () != 0", "(u8) bits != 0" },
};

MsdagStage *
msdag_model_encode (MsdagStage *floats, MsdagOnnxType type)
{
  MsdagStage *stage = msdag_stage_map (floats, "to_model", NULL);

  stage->type = types[type].stored;
  if (type == MSDAG_ONNX_F16)
    msdag_stage_use (stage, "formats/tensor/tensor.cu", "pack_half");
  else
    stage->code.text = msdag_ir_printf (stage->ir, "return %s;", types[type].encode);
  return stage;
}

void
msdag_model_decode (
    MsdagStage *stage, MsdagOnnxType type, gsize offset, const char *row, const char *index)
{
  const gsize size = msdag_onnx_type_size (type);

  msdag_stage_use (
      stage, "operators/models/infer.cu", size == 8 ? "from_wide_model" : "from_model");
  msdag_stage_define_int (stage, "FIRST_WORD", (gint64) offset / 4);
  msdag_stage_define_int (stage, "PER_WORD", 4 / (gint64) size);
  msdag_stage_define (stage, "ROW", row);
  msdag_stage_define (stage, "INDEX", index);
  msdag_stage_define (stage, "VALUE", types[type].decode);
  stage->cost = 3;
}
