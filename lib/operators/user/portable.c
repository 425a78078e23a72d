/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers a portable kernel to a map, with a macro for each argument that the body reads. */
#include "operators/site.h"
#include "operators/user/reach/reach.h"
#include "operators/user/user.h"
#include "picture/describe.h"
#include "picture/fields.h"

#include <math.h>
#include <string.h>

/* Up to here, a body's loops are unrolled on a GPU, so that its windows can lie in registers. */
#define MOST_UNROLLED_OPERATIONS 1000

void
msdag_append_line_mark (GString *text, guint line, const char *file)
{
  g_string_append_printf (text, "\n#line %u \"", line);
  for (; *file != '\0'; file++)
    g_string_append_c (text, strchr ("\"\\", *file) || g_ascii_iscntrl (*file) ? '_' : *file);
  g_string_append (text, "\"\n");
}

static const char *
argument_name (const MsdagCall *call, guint i)
{
  return call->site->names[i];
}

/* Channels need not line up, since the body can choose among them. */
static gboolean
check_argument (MsdagCall *call, guint i, const MsdagStage *first, const MsdagStage *source)
{
  if (source->shape.z != 0)
    msdag_call_fail (call, argument_name (call, i),
        "a kernel takes real values; pass real(x) and imag(x), or merge them as channels");
  for (int axis = 0; axis < MSDAG_N_AXES; axis++) {
    if (axis != MSDAG_AXIS_C && source->shape.size[axis] > 1 &&
        source->shape.size[axis] != first->shape.size[axis]) {
      g_autofree char *own = msdag_shape_to_string (source->shape);
      g_autofree char *wanted = msdag_shape_to_string (first->shape);
      msdag_call_fail (call, argument_name (call, i),
          "the shape (%s) does not line up with the first argument's, (%s)", own, wanted);
    }
  }
  return msdag_call_check_rates (call, first, source) && call->error == NULL;
}

/* Which of an argument's channels belongs to this element. */
static const char *
own_channel (const MsdagStage *stage, const MsdagStage *source)
{
  return msdag_list_lies_along_frame (source, stage->shape) ? "msdag_n" : "msdag_c";
}

/* Adds the read, and stage code for msdag_read_I (two offsets and a channel) and msdag_value_I. */
static void
add_read (MsdagStage *stage, MsdagStage *source, int reach, GString *code)
{
  guint i = stage->n_reads;
  MsdagRead *read = msdag_stage_read (stage, source);

  g_string_append_printf (code, "\n#define msdag_read_%u(first_, second_, channel_) in%u (", i, i);
  if (msdag_shape_is_image (stage->shape)) {
    read->y = read->x = MSDAG_SPAN (-reach, reach);
    read->runs = msdag_shape_is_image (source->shape) ? pow (2 * reach + 1, 2) : 1;
    g_string_append_printf (code,
        "t = msdag_t, x = msdag_x + clamp_int (first_, %d, %d), "
        "y = msdag_y + clamp_int (second_, %d, %d), ",
        -reach, reach, -reach, reach);
  } else {
    read->y = read->x = MSDAG_SPAN (0, 0);
    if (reach > 0 && msdag_stage_has_time (source)) {
      read->t = MSDAG_SPAN (-reach, 0);
      read->runs = reach + 1;
    }
    g_string_append_printf (
        code, "t = msdag_t - clamp_int (first_, 0, %d), x = msdag_x, y = msdag_y, ", reach);
  }
  g_string_append_printf (code,
      "c = clamp_int (channel_, 0, in%u_SIZE_C - 1), n = msdag_n, z = 0)\n"
      "  const float msdag_value_%u = msdag_read_%u (0, 0, %s);",
      i, i, i, own_channel (stage, source));
}

static void
hide_macro (GString *before, GString *after, const char *name)
{
  g_autofree char *restore =
      g_strdup_printf ("#undef %s\n#pragma pop_macro (\"%s\")\n", name, name);

  g_string_append_printf (before, "#pragma push_macro (\"%s\")\n#undef %s\n", name, name);
  g_string_prepend (after, restore);
}

/* The body's own macros must not reach the stages that follow it in the generated text. */
static void
hide_own_macros (const char *body, GString *before, GString *after)
{
  g_autoptr (GRegex) regex = g_regex_new ("^[ \t]*#[ \t]*define[ \t]+([A-Za-z_][A-Za-z0-9_]*)",
      G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, body, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree char *name = g_match_info_fetch (match, 1);
    hide_macro (before, after, name);
  }
}

/* `name (...)` reads the argument, by the number of offsets; `name` alone is its value here. */
static void
declare_argument (const MsdagStage *stage, guint i, const char *name, GString *text, GString *after)
{
  hide_macro (text, after, name);
  if (!msdag_portable_is_coordinate (name, stage->reads[i]->source))
    g_string_append_printf (text, "  const float %s = msdag_value_%u;\n", name, i);
  if (msdag_shape_is_image (stage->shape))
    g_string_append_printf (text,
        "#define msdag_here_%u(dx, dy) msdag_read_%u (dx, dy, msdag_c)\n"
        "#define %s(...) MSDAG_FOURTH (__VA_ARGS__, msdag_read_%u, msdag_here_%u, "
        "an_image_is_read_with_dx_and_dy, 0) (__VA_ARGS__)\n",
        i, i, name, i, i);
  else
    g_string_append_printf (text,
        "#define msdag_there_%u(k, channel) msdag_read_%u (k, 0, channel)\n"
        "#define msdag_here_%u(k) msdag_read_%u (k, 0, %s)\n"
        "#define %s(...) MSDAG_FOURTH (__VA_ARGS__, a_signal_is_read_with_k_and_channel, "
        "msdag_there_%u, msdag_here_%u, 0) (__VA_ARGS__)\n",
        i, i, i, i, own_channel (stage, stage->reads[i]->source), name, i, i);
  g_string_append_printf (
      after, "#undef msdag_read_%u\n#undef msdag_here_%u\n#undef msdag_there_%u\n", i, i, i);
}

/* Makes a compiler name the user's line and column for what follows, which is `offset` bytes into
 * the body. A column that lies very far in is given up. */
static void
append_place (GString *text, const MsdagPortableKernel *kernel, guint offset)
{
  const MsdagPlace place = msdag_portable_place (kernel, offset);
  int indent = 0;

  while (indent < (int) MIN (place.offset, 200) &&
      place.source->text[place.offset - indent - 1] != '\n')
    indent++;
  msdag_append_line_mark (text, msdag_place_line (place), place.source->name);
  g_string_append_printf (text, "%*s", indent, "");
}

static void
append_body (GString *text, const MsdagPortableKernel *kernel, const GArray *unrolled_loops)
{
  guint done = 0;

  for (guint i = 0; unrolled_loops != NULL && i < unrolled_loops->len; i++) {
    const guint loop = g_array_index (unrolled_loops, guint, i);

    append_place (text, kernel, done);
    g_string_append_printf (
        text, "%.*s MSDAG_UNROLL_ON_GPU", (int) (loop - done), kernel->body + done);
    done = loop;
  }
  append_place (text, kernel, done);
  g_string_append (text, kernel->body + done);
}

/* All that has the user's names in it, which the generator must not rewrite. */
static const char *
wrap_body (MsdagCall *call, const MsdagStage *stage, const GArray *unrolled_loops)
{
  const MsdagPortableKernel *kernel = call->op->data;
  GString *text = g_string_new ("{\n");
  g_autoptr (GString) after = g_string_new (NULL);

  for (guint i = 0; i < stage->n_reads; i++)
    declare_argument (stage, i, argument_name (call, i), text, after);
  hide_own_macros (kernel->body, text, after);
  g_string_append (text, "  {");
  append_body (text, kernel, unrolled_loops);
  g_string_append (text, "}}");
  msdag_append_line_mark (text, 1, "generated code");
  g_string_append (text, after->str);
  return msdag_ir_own (call->ir, g_string_free (text, FALSE), g_free);
}

const MsdagValue *
msdag_portable_lower (MsdagCall *call)
{
  const MsdagPortableKernel *kernel = call->op->data;
  MsdagStage *first = msdag_call_stream (call, argument_name (call, 0)), *stage;
  g_autoptr (GString) reads = g_string_new (NULL);
  MsdagStage *sources[MSDAG_MAX_FORMALS];

  if (first == NULL)
    return NULL;
  for (guint i = 0; i < kernel->n_arguments; i++) {
    sources[i] = msdag_call_nth_stage (call, i);
    if (sources[i] == NULL || !check_argument (call, i, first, sources[i]))
      return NULL;
  }

  g_auto (MsdagKernelRun) run = msdag_portable_follow (call, sources);
  const int reach =
      msdag_portable_choose_reach (call, run.offsets, msdag_shape_is_image (first->shape));
  if (call->error != NULL)
    return NULL;
  for (guint i = 0; reach > 0 && i < kernel->n_arguments; i++)
    sources[i] = msdag_picture_deinterlace (sources[i]);
  msdag_picture_align_fields (sources, kernel->n_arguments);

  stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "kernel", first);
  for (guint i = 0; i < kernel->n_arguments; i++)
    add_read (stage, sources[i], reach, reads);
  msdag_describe_combination (stage, sources, kernel->n_arguments);
  stage->as.map.period = run.fixed_loops != NULL && run.operations <= MOST_UNROLLED_OPERATIONS &&
      msdag_shape_is_image (stage->shape);
  /* Where the data decides a loop, nothing tells what the body costs but its length. */
  stage->cost += run.fixed_loops != NULL ? run.operations : (double) strlen (kernel->body) / 8;
  msdag_stage_use (stage, "operators/user/portable.cu", "kernel");
  msdag_stage_define (stage, "READS", reads->str);
  stage->code.verbatim = wrap_body (call, stage, stage->as.map.period > 0 ? run.fixed_loops : NULL);
  return msdag_value_stage (stage);
}
