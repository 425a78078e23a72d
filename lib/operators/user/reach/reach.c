/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the reach of one call of a portable kernel. */
#include "operators/user/reach/reach.h"

#include "operators/site.h"

#include <math.h>

#define MAX_IMAGE_REACH 1024
#define MAX_SIGNAL_REACH (1 << 20)

gboolean
msdag_portable_is_coordinate (const char *name, const MsdagStage *source)
{
  static const char *const coordinates[] = { "x", "y", "c", "width", "height", NULL };

  return msdag_shape_is_image (source->shape) && g_strv_contains (coordinates, name);
}

static MsdagRange
range_of_value (const MsdagValue *value)
{
  if (value->kind == MSDAG_VALUE_NUMBER)
    return msdag_range_of (value->number, MSDAG_C_FLOAT);
  if (value->kind != MSDAG_VALUE_LIST)
    return msdag_range_unknown (MSDAG_C_FLOAT);

  MsdagRange range = msdag_range_of (value->list.numbers[0], MSDAG_C_FLOAT);
  for (gsize i = 1, length = msdag_list_length (&value->list); i < length; i++)
    range = msdag_range_join (range, msdag_range_of (value->list.numbers[i], MSDAG_C_FLOAT));
  range.certainty = MAX (range.certainty, MSDAG_RANGE_BOUNDED);
  return range;
}

static MsdagKernelName
name_index (const char *name, int length, MsdagCertainty certainty)
{
  return (MsdagKernelName){ name, { 0, MAX (length, 1) - 1, MSDAG_C_INT, certainty } };
}

MsdagKernelRun
msdag_portable_follow (MsdagCall *call, MsdagStage *const *sources)
{
  const MsdagPortableKernel *kernel = call->op->data;
  const MsdagShape shape = sources[0]->shape;
  const MsdagKernelName own[] = {
    name_index ("x", shape.x, MSDAG_RANGE_VARIES),
    name_index ("y", shape.y, MSDAG_RANGE_VARIES),
    name_index ("n", shape.n, MSDAG_RANGE_VARIES),
    name_index ("c", shape.c, MSDAG_RANGE_BOUNDED),
    { "width", msdag_range_of (MAX (shape.x, 1), MSDAG_C_INT) },
    { "height", msdag_range_of (MAX (shape.y, 1), MSDAG_C_INT) },
  };
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (MsdagKernelName));

  g_array_append_vals (names, own, G_N_ELEMENTS (own));
  for (guint i = 0; i < kernel->n_arguments; i++) {
    MsdagKernelName name = { call->site->names[i], range_of_value (msdag_call_nth (call, i)), TRUE,
      msdag_portable_is_coordinate (call->site->names[i], sources[i]) };

    if (msdag_shape_is_image (shape))
      name.n_offsets = sources[i]->shape.y > 0 || sources[i]->shape.x > 0 ? 2 : 0;
    else
      name.n_offsets = msdag_stage_has_time (sources[i]) ? 1 : 0;
    g_array_append_val (names, name);
  }
  return msdag_kernel_follow (kernel->body, (MsdagKernelName *) names->data, names->len);
}

/* The body has the characters of the graph's text, though not always their bytes. */
MsdagPlace
msdag_portable_place (const MsdagPortableKernel *kernel, guint offset)
{
  const char *text = kernel->place.source->text;
  const char *at =
      g_utf8_offset_to_pointer (text + kernel->place.offset, g_utf8_strlen (kernel->body, offset));

  return (MsdagPlace){ kernel->place.source, (guint) (at - text) };
}

/* How far the offset needs the reach to go; 0 for one that is clamped to the stated reach. */
static int
judge_offset (MsdagCall *call, const MsdagOffset *offset, gboolean is_image, gboolean is_stated)
{
  const MsdagRange range = offset->range;
  const int limit = is_image ? MAX_IMAGE_REACH : MAX_SIGNAL_REACH;
  const double far = is_image ? fmax (-range.lo, range.hi) : fmax (range.hi, 0);
  const gboolean looks_ahead = !is_image && range.lo < 0;
  const gboolean is_constant =
      range.certainty != MSDAG_RANGE_VARIES && isfinite (range.hi - range.lo);

  if (is_stated && !is_constant)
    return 0;
  if (far <= limit && !looks_ahead)
    return (int) far;
  if (is_stated && range.certainty == MSDAG_RANGE_LOOSE)
    return far <= limit ? (int) far : 0;

  const MsdagPlace place = msdag_portable_place (call->op->data, offset->place);
  const gboolean is_exact = range.certainty == MSDAG_RANGE_EXACT;
  const char *reads = is_exact ? "reads" : "may read";
  const char *remedy = is_exact ? "" : "; if it never does, bound the offset with min and max";
  if (is_constant && looks_ahead)
    msdag_place_fail (place, &call->error, MSDAG_ERROR_GRAPH,
        "this %s at %.0f, an item that has not come yet; offsets count back in time, from 0 up to "
        "the reach, so 1 is the item before%s",
        reads, range.lo, remedy);
  else if (is_constant)
    msdag_place_fail (place, &call->error, MSDAG_ERROR_GRAPH,
        "this %s %.0f %s, and a kernel's reach is at most %d%s", reads, far,
        is_image ? "pixels away" : "items back", limit, remedy);
  else
    msdag_place_fail (place, &call->error, MSDAG_ERROR_GRAPH,
        "cannot tell how far this reads; state the largest offset, up to %d, as in 'kernel %s(...) "
        "reach=8'",
        limit, call->op->name);
  return 0;
}

int
msdag_portable_choose_reach (MsdagCall *call, const GArray *offsets, gboolean is_image)
{
  const gboolean is_stated = msdag_call_value (call, MSDAG_OPTION_REACH) != NULL;
  int reach = 0;

  if (is_stated)
    reach =
        msdag_call_int (call, MSDAG_OPTION_REACH, 0, is_image ? MAX_IMAGE_REACH : MAX_SIGNAL_REACH);
  for (guint i = 0; i < offsets->len && call->error == NULL; i++) {
    const int needed =
        judge_offset (call, &g_array_index (offsets, MsdagOffset, i), is_image, is_stated);

    reach = MAX (reach, needed);
  }
  return reach;
}
