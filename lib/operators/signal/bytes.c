/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Samples from raw bytes and back: unpack, pack and iq. */
#include "operators/signal/signal.h"

#include "formats/samples/sigmf.h"
#include "operators/signal/packets.h"

#include <string.h>

static MsdagEncoding
get_type (MsdagCall *call)
{
  g_autoptr (GError) error = NULL;
  MsdagEncoding encoding = { 0 };
  const char *name = msdag_call_string (call, "type");

  if (!call->error && !msdag_encoding_parse (&encoding, MSDAG_MEDIA_BYTES, name, &error))
    msdag_call_fail (call, "type", "%s", error->message);
  return encoding;
}

static MsdagGraphInput *
get_input (MsdagCall *call)
{
  const MsdagValue *bytes = msdag_call_value (call, "x");
  const MsdagMedia media = msdag_ir_lead (call->ir)->media;

  if (bytes && bytes->kind == MSDAG_VALUE_BYTES)
    return bytes->input;
  if (media != MSDAG_MEDIA_BYTES)
    msdag_call_fail_as (call, MSDAG_ERROR_MEDIA, "x",
        "unpack reads raw bytes, but the input is %s, which 'in' already holds as numbers",
        media == MSDAG_MEDIA_AUDIO ? "audio" : "video");
  else
    msdag_call_fail (call, "x", "unpack reads the raw input; write unpack(in, ...)");
  return NULL;
}

/* All inputs have the rate of `in`. If that is bytes, it has the first rate that is known. */
static void
settle_rate (MsdagCall *call, MsdagRatio rate)
{
  MsdagRatio *common = &msdag_ir_input (call->ir, 0)->spec.rate;

  if (common->n == 0)
    *common = rate;
  else if (!msdag_ratio_equal (rate, *common))
    msdag_call_fail (call, "rate", "another input has the rate %s; all inputs need the same rate",
        msdag_signal_text (call->ir, msdag_ratio_value (*common)));
}

/* The first unpack of an input says what its items are. */
static void
settle_input (MsdagCall *call, MsdagGraphInput *input, const MsdagSpec *spec)
{
  const MsdagSpec *earlier = &input->spec;

  if (!input->ports[0]) {
    settle_rate (call, spec->rate);
    input->spec = *spec;
  } else if (memcmp (&spec->packets, &earlier->packets, sizeof spec->packets) != 0) {
    msdag_call_fail (call, NULL,
        "an earlier unpack reads packets in another way; give both the same packet, header, "
        "counter and rate, and with a counter, types of one size that are both signed or both "
        "unsigned");
  } else if (spec->item_size != earlier->item_size) {
    msdag_call_fail (call, "type",
        "this unpack takes %zu bytes for each sample, but an earlier one takes %zu; "
        "give both the same size of sample",
        spec->item_size, earlier->item_size);
  } else if (!msdag_ratio_equal (spec->rate, earlier->rate)) {
    msdag_call_fail (call, "rate", "an earlier unpack has the rate %s; give both the same rate",
        msdag_signal_text (call->ir, msdag_ratio_value (earlier->rate)));
  }
}

/* What the arguments say, and where they are silent, what `meta` does. */
static MsdagSigmf
describe_samples (MsdagCall *call)
{
  const char *path = msdag_call_value (call, "meta") ? msdag_call_path (call, "meta") : NULL;
  MsdagSigmf samples = { .channels = 1 };
  g_autoptr (GError) error = NULL;

  if (path != NULL && !msdag_sigmf_load (&samples, path, &error))
    msdag_call_fail_as (call, (MsdagError) error->code, "meta", "%s", error->message);
  if (msdag_call_value (call, "type"))
    samples.encoding = get_type (call);
  if (msdag_call_value (call, "rate"))
    samples.rate = msdag_call_number (call, "rate", MSDAG_MIN_RATE, MSDAG_MAX_RATE);
  if (msdag_call_value (call, "channels"))
    samples.channels = msdag_call_int (call, "channels", 1, MSDAG_MAX_CHANNELS);
  if (msdag_call_value (call, "zero"))
    samples.encoding.zero = msdag_call_number (call, "zero", -G_MAXFLOAT, G_MAXFLOAT);

  if (path != NULL && samples.rate == 0)
    msdag_call_fail (call, "meta",
        "this file has no \"core:sample_rate\"; give unpack the rate, as in rate=2.4e6");
  else if (samples.encoding.name == NULL || samples.rate == 0)
    msdag_call_fail (call, NULL,
        "'unpack' needs its argument '%s', as in unpack(in, 'cu8', rate=2.4e6), or a SigMF file as "
        "in unpack(in, meta='x.sigmf-meta')",
        samples.encoding.name == NULL ? "type" : "rate");
  return samples;
}

/* The mark has been decoded as one more channel. */
static MsdagStage *
silence_lost_samples (MsdagStage *marked, MsdagStage *port)
{
  MsdagStage *stage = msdag_stage_map (marked, "silence_lost",
      "const float sample = in0 ();\n"
      "return in1 (c = in1_SIZE_C - 1) != 0 ? sample : 0.0f;");

  msdag_stage_read (stage, port);
  stage->shape.c--;
  return stage;
}

static const MsdagValue *
lower_unpack (MsdagCall *call)
{
  MsdagGraphInput *input = get_input (call);
  const MsdagSigmf samples = describe_samples (call);
  if (call->error)
    return NULL;

  MsdagSpec spec = { .media = MSDAG_MEDIA_BYTES,
    .format = samples.encoding.name,
    .rate = msdag_ratio_from_double (samples.rate),
    .channels = samples.channels };
  msdag_spec_lay_out (&spec, NULL);
  msdag_call_get_packets (call, &samples.encoding, &spec);
  settle_input (call, input, &spec);
  if (call->error)
    return NULL;

  MsdagStage *stage = msdag_encoding_decode (input, &samples.encoding, MSDAG_TYPE_F32);
  return msdag_value_stage (
      spec.packets.mark_size > 0 ? silence_lost_samples (stage, input->ports[0]) : stage);
}

static const MsdagValue *
lower_pack (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const MsdagEncoding encoding = get_type (call);
  if (call->error)
    return NULL;
  if (x->shape.z && !encoding.is_complex)
    return msdag_call_fail (call, "type",
        "the signal is complex; pack it as 'c%s', or take real or abs of it first",
        encoding.name + 1);
  if (!x->shape.z && encoding.is_complex)
    return msdag_call_fail (call, "type",
        "the signal is real; pack it as 'r%s', or pair its channels with iq first",
        encoding.name + 1);

  MsdagSpec *spec = msdag_ir_alloc0 (call->ir, sizeof *spec);
  *spec = (MsdagSpec){ .media = MSDAG_MEDIA_BYTES, .format = encoding.name };
  MsdagStage *stage = msdag_stage_map (x, "pack", "return in0 ();");
  stage->type = x->type;
  stage->cost = 0;
  stage->about.leaves_as = spec;
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_iq (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  if (call->error)
    return NULL;
  if (x->shape.z)
    return msdag_call_fail (call, "x", "this signal is complex already; leave iq out");
  if (x->shape.c == 0 || x->shape.c % 2)
    return msdag_call_fail (call, "x",
        "iq needs channels in pairs, but this signal has %d; ask upstream for two channels, "
        "or use complex(re, im)",
        MAX (x->shape.c, 1));

  MsdagStage *stage = msdag_stage_map (x, "iq", "return in0 (c = 2 * c + z);");
  stage->shape.c /= 2;
  stage->shape.z = 2;
  stage->cost = 0;
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_complex_signal (MsdagCall *call)
{
  const MsdagStage *x = msdag_call_signal (call, "x");
  if (!call->error && !x->shape.z)
    msdag_call_fail (call, "x",
        "this needs a complex signal, but gets a real one; pair two channels with iq, or bring the "
        "carrier to 0 Hz with shift(-hz) | lowpass(...)");
  return call->error ? NULL : msdag_call_value (call, "x");
}

const MsdagOperator msdag_signal_byte_operators[] = {
  { "unpack",
      "x, type=..., rate=..., channels=..., zero=..., packet=..., header=..., counter=..., "
      "meta=...",
      "Reads raw bytes as samples of a SigMF type, such as 'cu8', 'ci16' or 'rf32_be', with full "
      "scale at 1; `zero` is the stored number that means 0. The SigMF file `meta` can give "
      "`type`, `rate` and `channels`, which is otherwise 1. Each `packet` of so many bytes loses "
      "its `header`, and with a `counter` at [offset, size], lost packets become zeros.",
      "unpack(in, 'cu8', 2.4e6) | abs", lower_unpack, .file_argument = "meta" },
  { "pack", "x, type", "Sends a signal out as raw bytes of a SigMF type, at any rate.",
      "unpack(in, 'cu8', 2.4e6) | pack('cf32')", lower_pack },
  { "iq", "x", "Takes each pair of channels as the real and the imaginary part of one.",
      "merge(in, delay(in)) | iq | abs", lower_iq },
  { "_complex_signal", "x", "x, which must be a complex signal.",
      "unpack(in, 'cu8', 240e3) | fm_demod(75e3)", lower_complex_signal },
  { NULL },
};
