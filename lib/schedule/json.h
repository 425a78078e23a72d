/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Strict JSON whose values know their lines. JSON-GLib keeps no positions, and version 1.6 silently
 * reads 010 as eight, wraps large numbers and drops a second document. */
#pragma once

#include "schedule/reader.h"

typedef enum {
  MSDAG_JSON_WORD, /* true, false or null */
  MSDAG_JSON_NUMBER,
  MSDAG_JSON_STRING,
  MSDAG_JSON_ARRAY,
  MSDAG_JSON_OBJECT,
} MsdagJsonKind;

typedef struct MsdagJson MsdagJson;

struct MsdagJson {
  MsdagJsonKind kind;
  guint line;
  char *key;               /* of an object's member */
  char *text;              /* a string's; a word or a number as it was written */
  MsdagJson *first, *next; /* its members, and the one after it */
};

/* NULL after msdag_task_reader_fail(). */
MsdagJson *msdag_json_parse (MsdagTaskReader *reader, const char *text);
void msdag_json_free (MsdagJson *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagJson, msdag_json_free)
