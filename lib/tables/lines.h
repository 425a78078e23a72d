/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table's text as lines without comments, and a line as cells. */
#pragma once

#include "tables/number.h"

#define MSDAG_QUOTES "\"'"
#define MSDAG_PADDING MSDAG_BLANKS MSDAG_QUOTES ",;|"

/* A line such as ######## or "#### 0.5": a comment, or a row that a spreadsheet could not show. */
typedef struct {
  guint line, cells;
} MsdagHashes;

/* Each line ends with a NUL, and keeps its number. */
typedef struct {
  char *first;
  const char *end; /* of the last one */
  GArray *hashes;  /* MsdagHashes */
} MsdagLines;

/* Drops comments from `text` where it is, and spells typographic signs in ASCII. */
MsdagLines msdag_lines_new (char *text);
void msdag_lines_clear (MsdagLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagLines, msdag_lines_clear)

gboolean msdag_line_is_empty (const char *line);
gboolean msdag_line_starts_like_number (const char *line);

typedef struct {
  GPtrArray *texts; /* without quotes, and without the empty ones at the end */
  guint indent;     /* how many at the start are empty */
  guint count;      /* with those at the end */
} MsdagCells;

/* Cuts `line` where it is. A space as `separator` stands for any run of blanks. */
void msdag_line_split (char *line, char separator, MsdagCells *cells);

/* A piece of the text, kept for a message. */
typedef struct {
  guint line; /* 0 until one is seen */
  char text[41];
} MsdagSighting;

MsdagSighting msdag_sight (guint line, const char *text);
