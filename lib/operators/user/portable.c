/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lowers a portable kernel to a map, with a macro for each argument that the body reads. */
#include "operators/site.h"
#include "operators/user/user.h"

#include <math.h>
#include <string.h>

#define MAX_IMAGE_REACH 1024
#define MAX_SIGNAL_REACH (1 << 20)

void
msdag_append_line_mark (GString *text, guint line, const char *file)
{
  g_string_append_printf (text, "\n#line %u \"", line);
  for (; *file != '\0'; file++)
    g_string_append_c (text, strchr ("\"\\", *file) || g_ascii_iscntrl (*file) ? '_' : *file);
  g_string_append (text, "\"\n");
}

static gboolean
is_image (const MsdagStage *stage)
{
  return stage->shape.y > 0 && stage->shape.x > 0;
}

static const char *
argument_name (const MsdagCall *call, guint i)
{
  return msdag_routine_formal (call->site->routine, i)->name;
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

/* Adds the read, and stage code for msdag_read_I (two offsets and a channel) and msdag_value_I. */
static void
add_read (MsdagStage *stage, MsdagStage *source, int reach, GString *code)
{
  guint i = stage->n_reads;
  MsdagRead *read = msdag_stage_read (stage, source);

  g_string_append_printf (code, "\n#define msdag_read_%u(first_, second_, channel_) in%u (", i, i);
  if (is_image (stage)) {
    read->y = read->x = MSDAG_SPAN (-reach, reach);
    read->taps = is_image (source) ? pow (2 * reach + 1, 2) : 1;
    g_string_append_printf (code,
        "t = msdag_t, x = msdag_x + clamp_int (first_, %d, %d), "
        "y = msdag_y + clamp_int (second_, %d, %d), ",
        -reach, reach, -reach, reach);
  } else {
    read->y = read->x = MSDAG_SPAN (0, 0);
    if (reach > 0 && msdag_stage_has_time (source)) {
      read->t = MSDAG_SPAN (-reach, 0);
      read->taps = reach + 1;
    }
    g_string_append_printf (
        code, "t = msdag_t - clamp_int (first_, 0, %d), x = msdag_x, y = msdag_y, ", reach);
  }
  g_string_append_printf (code,
      "c = clamp_int (channel_, 0, in%u_SIZE_C - 1), n = msdag_n, z = 0)\n"
      "  const float msdag_value_%u = msdag_read_%u (0, 0, msdag_c);",
      i, i, i);
  stage->cost += 2 * read->taps;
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
  static const char *const coordinates[] = { "x", "y", "c", "width", "height", NULL };
  const MsdagStage *source = stage->reads[i]->source;

  hide_macro (text, after, name);
  if (!is_image (source) || !g_strv_contains (coordinates, name))
    g_string_append_printf (text, "  const float %s = msdag_value_%u;\n", name, i);
  if (is_image (stage))
    g_string_append_printf (text,
        "#define msdag_here_%u(dx, dy) msdag_read_%u (dx, dy, msdag_c)\n"
        "#define %s(...) MSDAG_FOURTH (__VA_ARGS__, msdag_read_%u, msdag_here_%u, "
        "an_image_is_read_with_dx_and_dy, 0) (__VA_ARGS__)\n",
        i, i, name, i, i);
  else
    g_string_append_printf (text,
        "#define msdag_there_%u(k, channel) msdag_read_%u (k, 0, channel)\n"
        "#define msdag_here_%u(k) msdag_read_%u (k, 0, msdag_c)\n"
        "#define %s(...) MSDAG_FOURTH (__VA_ARGS__, a_signal_is_read_with_k_and_channel, "
        "msdag_there_%u, msdag_here_%u, 0) (__VA_ARGS__)\n",
        i, i, i, i, name, i, i);
  g_string_append_printf (
      after, "#undef msdag_read_%u\n#undef msdag_here_%u\n#undef msdag_there_%u\n", i, i, i);
}

/* Keeps a compiler's columns right on the body's first line, unless that starts very far in. */
static int
indent_of (MsdagPlace place)
{
  guint indent = 0;

  while (indent < MIN (place.offset, 200) && place.source->text[place.offset - indent - 1] != '\n')
    indent++;
  return (int) indent;
}

/* All that has the user's names in it, which the generator must not rewrite. */
static const char *
wrap_body (MsdagCall *call, const MsdagStage *stage)
{
  const MsdagPortableKernel *kernel = call->op->data;
  GString *text = g_string_new ("{\n");
  g_autoptr (GString) after = g_string_new (NULL);

  for (guint i = 0; i < stage->n_reads; i++)
    declare_argument (stage, i, argument_name (call, i), text, after);
  hide_own_macros (kernel->body, text, after);
  g_string_append (text, "  {");
  msdag_append_line_mark (text, msdag_place_line (kernel->place), kernel->place.source->name);
  g_string_append_printf (text, "%*s%s}}", indent_of (kernel->place), "", kernel->body);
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
  int reach = 0;

  if (first == NULL)
    return NULL;
  if (msdag_call_value (call, MSDAG_OPTION_REACH) != NULL)
    reach = msdag_call_int (
        call, MSDAG_OPTION_REACH, 0, is_image (first) ? MAX_IMAGE_REACH : MAX_SIGNAL_REACH);

  stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "kernel", first);
  for (guint i = 0; i < kernel->n_arguments; i++) {
    MsdagStage *source = msdag_call_nth_stage (call, i);
    if (source == NULL || !check_argument (call, i, first, source))
      return NULL;
    add_read (stage, source, reach, reads);
  }
  /* Nothing tells what the body costs but its length. */
  stage->cost += (double) strlen (kernel->body) / 8;
  msdag_stage_use (stage, "operators/user/portable.cu", "kernel");
  msdag_stage_define (stage, "READS", reads->str);
  stage->verbatim = wrap_body (call, stage);
  return msdag_value_stage (stage);
}
