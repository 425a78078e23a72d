/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies the planes of an output's panes into place. */
#include "formats/video/panes.h"

#define CHUNK_BYTES 16
#define WARP 32

gboolean
msdag_panes_fit (const GArray *panes, const MsdagSpec *spec)
{
  const MsdagVideoFormat *format = msdag_video_format_of (spec);
  const int rows = format->block_y << (spec->interlacing != MSDAG_PROGRESSIVE);
  gboolean fit = panes->len > 1 && panes->len <= MSDAG_MOST_PANES;

  for (guint i = 0; i < panes->len; i++) {
    const MsdagStage *stage = g_array_index (panes, MsdagPane, i).stage;

    fit &= msdag_stage_has_time (stage) && stage->shape.y % rows == 0;
    for (int plane = 0; plane < format->n_planes; plane++)
      fit &= stage->shape.x % format->planes[plane].pixels == 0;
  }
  return fit;
}

/* Where the pane starts in a plane, in its words. */
static MsdagShape
find_corner (const MsdagPane *pane, MsdagSpec spec, int index)
{
  spec.width = pane->left;
  spec.height = pane->top;
  return msdag_video_plane_shape (&spec, index);
}

MsdagStage *
msdag_panes_join (const GArray *panes, const MsdagSpec *spec, int index)
{
  g_autoptr (GString) word = g_string_new (NULL), chunk = g_string_new (NULL);
  MsdagStage *first = g_array_index (panes, MsdagPane, 0).planes[index];
  MsdagStage *stage = msdag_stage_new (first->ir, MSDAG_STAGE_GROUP, "panes", first);

  stage->type = first->type;
  stage->shape = msdag_video_plane_shape (spec, index);
  for (guint i = 0; i < panes->len; i++) {
    const MsdagPane *pane = &g_array_index (panes, MsdagPane, i);
    MsdagStage *plane = pane->planes[index];
    const MsdagShape at = find_corner (pane, *spec, index);
    const MsdagShape size = plane->shape;
    const gboolean is_port = plane->kind == MSDAG_STAGE_PORT;
    MsdagRead *read = msdag_stage_read (stage, plane);

    read->y = MSDAG_SPAN (-at.y, -at.y);
    read->x = MSDAG_SPAN (-at.x, -at.x);
    read->runs = (double) size.y * size.x / stage->shape.y / stage->shape.x / CHUNK_BYTES;
    if (!is_port)
      plane->as.map.keep = TRUE;
    g_string_append_printf (word,
        "panes_holds (y - %d, %d) && panes_holds (x - %d, %d) ? in%u (y = y - %d, x = x - %d)\n"
        "            : ",
        at.y, size.y, at.x, size.x, i, at.y, at.x);
    /* A stored plane of triples has each channel's words together, which a frame does not. */
    if (is_port || size.c <= 1)
      g_string_append_printf (chunk,
          "panes_holds (y - %d, %d) && panes_holds (first - %d, %d - RUN + 1)\n"
          "          ? (const void *) &in%u (y = y - %d, x = first - %d, c = 0)\n          : ",
          at.y, size.y, at.x, size.x, i, at.y, at.x);
  }

  const int run = CHUNK_BYTES / (int) msdag_type_size (stage->type);
  const int runs = msdag_divide_up (stage->shape.x, run);
  stage->as.group.groups = stage->shape.y;
  stage->as.group.threads = MIN (MSDAG_DEFAULT_THREADS, (int) msdag_round_up (runs, WARP));
  stage->as.group.by_rows = TRUE;
  stage->cost = 40.0 / run;
  msdag_stage_use (stage, "formats/video/panes.cu", "panes");
  msdag_stage_define (stage, "WORD", g_string_append_c (word, '0')->str);
  msdag_stage_define (stage, "CHUNK", g_string_append_c (chunk, '0')->str);
  msdag_stage_define_int (stage, "RUN", run);
  msdag_stage_define_int (stage, "RUNS", runs);
  return stage;
}
