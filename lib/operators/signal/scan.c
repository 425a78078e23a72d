/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the three stages of a parallel scan; scan.cu explains them. */
#include "operators/signal/scan.h"

#include "operators/signal/signal.h"

#define THREADS 128
#define RUN 32
#define MAX_COLUMNS 32
/* The middle stage has no tiles to share out, so it makes about this many groups from columns. */
#define MIDDLE_GROUPS 64
#define WHOLE_BATCH ((gint64) 1 << 31)

typedef struct {
  const MsdagRecurrence *recurrence;
  MsdagStage *like;
  int all_columns, columns, tile;
  const char *constants, *expand;
} Scan;

static void
define_name (MsdagStage *stage, const char *name, const Scan *scan, const char *ending)
{
  msdag_stage_define (
      stage, name, msdag_ir_printf (stage->ir, "%s_%s", scan->recurrence->name, ending));
}

static MsdagStage *
scan_stage (const Scan *scan, const char *role, int columns)
{
  MsdagStage *stage = msdag_stage_new (scan->like->ir, MSDAG_STAGE_GROUP, role, scan->like);
  const int blocks = msdag_divide_up (scan->all_columns, columns);

  msdag_stage_use (stage, MSDAG_SCAN_CODE, role);
  define_name (stage, "LINK", scan, "link");
  define_name (stage, "STEP", scan, "step");
  define_name (stage, "JOIN", scan, "join");
  define_name (stage, "RESULT", scan, "result");
  define_name (stage, "TAKES", scan, "takes");
  msdag_stage_define (stage, "CONSTANTS", scan->constants);
  msdag_stage_define (stage, "EXPAND", scan->expand);
  msdag_stage_define_int (stage, "WIDTH", scan->recurrence->width);
  msdag_stage_define_int (stage, "THREADS", THREADS);
  msdag_stage_define_int (stage, "RUN", RUN);
  msdag_stage_define_int (stage, "RUNS", THREADS / columns);
  msdag_stage_define_int (stage, "TILE", scan->tile);
  msdag_stage_define_int (stage, "COLUMNS", columns);
  msdag_stage_define_int (stage, "BLOCKS", blocks);
  stage->as.group.threads = THREADS;
  stage->as.group.groups = (double) blocks / scan->tile;
  stage->cost = 4 * scan->recurrence->width;
  return stage;
}

static MsdagStage *
hold_links (const Scan *scan, MsdagStage *stage)
{
  stage->type = scan->recurrence->link_type;
  stage->shape.x = scan->recurrence->width;
  return stage;
}

static MsdagRead *
read_exactly (MsdagStage *stage, MsdagStage *source)
{
  MsdagRead *read = msdag_stage_read (stage, source);

  read->wide = TRUE;
  if (source->shape.x)
    read->x = MSDAG_ALL;
  return read;
}

static const char *
list_constants (MsdagIr *ir, const double *constants, int count)
{
  GString *text = g_string_new (NULL);

  for (int i = 0; i < count; i++) {
    g_string_append (text, i ? ", " : "");
    msdag_append_literal (text, MSDAG_TYPE_F64, constants[i]);
  }
  return msdag_ir_own (ir, g_string_free (text, FALSE), g_free);
}

static MsdagStage *
build_stages (Scan scan, MsdagStage *x, MsdagStage *other, MsdagStage *settings)
{
  const MsdagRecurrence *recurrence = scan.recurrence;
  MsdagStage *like = scan.like;

  scan.all_columns = (int) msdag_shape_elements (like->shape);
  scan.columns = msdag_signal_share (scan.all_columns, MAX_COLUMNS);
  scan.tile = THREADS / scan.columns * RUN;

  MsdagStage *runs = hold_links (&scan, scan_stage (&scan, "scan_runs", scan.columns));
  runs->as.group.chunk = RUN;
  read_exactly (runs, x);
  /* Each item is read by one of two accesses: as the first of its run, or as a later one. */
  read_exactly (runs, other)->runs = 0.5;
  read_exactly (runs, settings);

  MsdagStage *state = hold_links (&scan, msdag_stage_new (x->ir, MSDAG_STAGE_STATE, "state", like));
  const int middle_columns = CLAMP (scan.all_columns / MIDDLE_GROUPS, 1, MAX_COLUMNS);
  MsdagStage *tiles = hold_links (&scan, scan_stage (&scan, "scan_tiles", middle_columns));
  tiles->as.group.chunk = scan.tile;
  read_exactly (tiles, runs);
  read_exactly (tiles, state)->writes = TRUE;
  tiles->as.group.groups = msdag_divide_up (scan.all_columns, middle_columns);

  MsdagStage *items = scan_stage (&scan, "scan_items", scan.columns);
  read_exactly (items, x);
  read_exactly (items, other);
  read_exactly (items, runs);
  read_exactly (items, tiles);
  read_exactly (items, settings);
  items->type = recurrence->result_type;
  msdag_stage_define (items, "REAL", msdag_type_name (items->type));
  items->code.counts = TRUE;
  return items;
}

MsdagStage *
msdag_scan_build (const MsdagRecurrence *recurrence, MsdagStage *like, MsdagStage *x,
    MsdagStage *other, const double *constants, int n_constants)
{
  const Scan scan = { recurrence, like, .constants = list_constants (x->ir, constants, n_constants),
    .expand = "(double)" };
  return build_stages (scan, x, other, msdag_stage_constant (x->ir, 0));
}

MsdagStage *
msdag_scan_build_varying (const MsdagRecurrence *recurrence, MsdagStage *like, MsdagStage *x,
    MsdagStage *other, MsdagStage *settings, const char *expand)
{
  return build_stages (
      (Scan){ recurrence, like, .constants = "0", .expand = expand }, x, other, settings);
}

void
msdag_scan_run_once (MsdagStage *group)
{
  group->as.group =
      (MsdagGroupDetails){ .groups = 1.0 / WHOLE_BATCH, .threads = 32, .chunk = WHOLE_BATCH };
}
