/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathering items into frames, and weighting them: frames and window. */
#include "operators/frames/frames.h"

#include "operators/anywhere/anywhere.h"
#include "operators/signal/design.h"
#include "operators/signal/signal.h"
#include "picture/describe.h"
#include "picture/fields.h"

#define LONGEST_UNROLLED_LOOP 32

typedef enum {
  PAD_ZEROS,
  PAD_REFLECT,
  PAD_NONE,
} Padding;

MsdagAxisList
msdag_frames_get_axes (MsdagCall *call, const MsdagStage *f)
{
  if (call->error)
    return (MsdagAxisList){ 0 };
  if (msdag_call_value (call, "over") != NULL)
    return msdag_call_axis_list (call, "over", &f->shape);
  if (!f->shape.n && (f->shape.y || f->shape.x))
    return msdag_axes_list (msdag_call_default_axes (call, f));
  if (!f->shape.n)
    msdag_call_fail (call, "f", MSDAG_NEEDS_FRAMES);
  return msdag_axes_list (1U << MSDAG_AXIS_N);
}

MsdagStage *
msdag_frames_get_samples (MsdagCall *call, const char *argument)
{
  MsdagStage *x = msdag_call_signal (call, argument);

  if (!call->error && x->shape.n)
    msdag_call_fail (call, argument,
        "'%s' takes samples, but this signal is in frames of %d; leave out frames, or unframe it",
        call->op->name, x->shape.n);
  return x;
}

void
msdag_frames_define_loop (MsdagStage *stage, int depth)
{
  msdag_stage_define_int (stage, "DEPTH", depth);
  msdag_stage_define (stage, "UNROLLING", depth <= LONGEST_UNROLLED_LOOP ? "UNROLL" : "");
  stage->cost = depth;
  for (guint k = 0; k < stage->n_reads; k++)
    stage->reads[k]->runs = depth;
}

static Padding
get_padding (MsdagCall *call)
{
  static const char *const names[] = { "zeros", "reflect", NULL };

  return msdag_call_value (call, "pad") ? (Padding) msdag_call_choice (call, "pad", names)
                                        : PAD_NONE;
}

/* Pictures are stacked only on request, so that a graph with frames(in, 256) asks for audio. */
static MsdagAxis
get_new_axis (MsdagCall *call, const MsdagStage *x)
{
  static const char *const names[] = { "y", "x", "c", "n", NULL };
  const gboolean named = msdag_call_value (call, "axis") != NULL;
  const MsdagAxis axis = named ? (MsdagAxis) msdag_call_choice (call, "axis", names) : MSDAG_AXIS_N;
  if (call->error)
    return axis;

  const gboolean from_video = msdag_ir_lead (call->ir)->media == MSDAG_MEDIA_VIDEO;
  if (!named && msdag_shape_is_image (x->shape))
    msdag_call_fail_as (call, from_video ? MSDAG_ERROR_MEDIA : MSDAG_ERROR_GRAPH, "x",
        "'frames' takes a signal, from audio or from unpacked bytes, but this is an image; to "
        "stack images, name the axis, as in axis='n'");
  else if (!named && x->shape.n)
    msdag_call_fail (call, "x",
        "this signal is in frames already, of %d; reduce each to a number first, as with rms, or "
        "stack them with axis='y'",
        x->shape.n);
  else if (x->shape.size[axis] > 1)
    msdag_call_fail (call, "axis",
        "this value is %s, so %s is taken; stack along an axis that it lacks, or reduce over %s "
        "first",
        msdag_stage_shape_text (x), names[axis], names[axis]);
  return axis;
}

/* Frame t has item t hop in its middle. As in SciPy's stft, frames go on until a middle has reached
 * the end, so every item lies between two middles. */
static void
read_centred (MsdagStage *stage, MsdagStage *x, int size, int hop, Padding padding)
{
  const int lead = size / 2;
  /* The last middle is less than a hop past the end, and its mirror image as far before it. */
  MsdagRead *read = msdag_stage_read_across (stage, x,
      padding == PAD_REFLECT ? MSDAG_SCALED (hop, 1, -2 * (gint64) hop - lead, lead)
                             : MSDAG_SCALED (hop, 1, -lead, size - 1 - lead));

  read->ends_short = TRUE;
  read->tail = hop - size % 2;
  msdag_stage_use (stage, MSDAG_FRAMES_CODE, padding == PAD_REFLECT ? "reflected" : "zero_padded");
  msdag_stage_define_int (stage, "LEAD", lead);
  stage->about.early += (hop >> 1) / msdag_ratio_value (x->pace);
  stage->about.in_bursts = TRUE;
}

static const MsdagValue *
lower_frames (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stream (call, "x");
  const int size = msdag_call_int (call, "size", 1, MSDAG_MAX_FRAME_SIZE);
  const int hop = msdag_call_int (call, "hop", 1, G_MAXINT);
  const Padding padding = get_padding (call);
  const MsdagAxis axis = get_new_axis (call, x);
  if (call->error)
    return NULL;

  MsdagShape shape = x->shape;
  shape.size[axis] = size;
  if (!msdag_signal_check_size (call, "size", shape))
    return NULL;

  x = msdag_picture_steady_fields (x);
  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "frames", x);
  if (padding != PAD_NONE) {
    read_centred (stage, x, size, hop, padding);
  } else {
    msdag_stage_read_across (stage, x, MSDAG_SCALED (hop, 1, 0, size - 1));
    stage->code.text = "return in0 (t = t * HOP + PLACE);";
  }
  msdag_stage_define_int (stage, "HOP", hop);
  msdag_stage_define (stage, "PLACE", msdag_ir_printf (call->ir, "%c", MSDAG_AXIS_NAMES[axis]));
  stage->shape = shape;
  stage->about.framed = TRUE;
  stage->about.picture.bayer = NULL;
  if (axis <= MSDAG_AXIS_X)
    msdag_describe_nothing (stage);
  if (axis == MSDAG_AXIS_N) {
    stage->about.transform_size = stage->about.real_size = 0;
    stage->about.framing = (MsdagFraming){ padding != PAD_NONE ? x : NULL, size, hop };
  }
  msdag_precision_follow (stage);
  return msdag_value_stage (stage);
}

MsdagStage *
msdag_frames_weigh (MsdagStage *frames, MsdagAxis axis, const double *window)
{
  MsdagShape along = { 0 };
  along.size[axis] = frames->shape.size[axis];

  MsdagStage *table = msdag_stage_table (frames->ir, along, window);
  MsdagStage *stage = msdag_stage_map (frames, "window", "return in0 () * in1 ();");
  msdag_stage_read (stage, table);
  return stage;
}

static const MsdagValue *
lower_window (MsdagCall *call)
{
  MsdagStage *f = msdag_call_stream (call, "f");
  const MsdagAxisList over = msdag_frames_get_axes (call, f);
  const int which = msdag_call_choice (call, "name", msdag_window_names);
  if (call->error)
    return NULL;

  for (int i = 0; i < over.count; i++) {
    g_autofree double *window = msdag_design_window (which, f->shape.size[over.axes[i]]);
    f = msdag_frames_weigh (f, over.axes[i], window);
  }
  return msdag_value_stage (f);
}

const MsdagOperator msdag_frame_operators[] = {
  { "frames", "x, size, hop=size, pad=..., axis=...",
      "Gathers items into frames, one every `hop` items, along n or along the new `axis`. Only "
      "whole frames come out. With `pad`, 'zeros' or 'reflect', frame k is centred on item k hop, "
      "and the frames cover both ends of the stream.",
      "in | frames(256, hop=128) | rms", lower_frames },
  { "window", "f, name='hann', over=...",
      "Multiplies each frame by a periodic window, as SciPy's get_window: 'hann', 'hamming', "
      "'blackman', 'blackmanharris', 'flattop' or 'boxcar'. It works along the same axes as fft.",
      "in | frames(256) | window('blackman') | rfft | abs", lower_window },
  { NULL },
};
