/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A binary heap of numbered things, least key first and then lowest number. */
#pragma once

#include <glib.h>

typedef struct {
  double key;
  guint value;
} MsdagHeapEntry;

/* Starts as all zeros. entries[0] is the least. */
typedef struct {
  MsdagHeapEntry *entries;
  guint length, capacity;
} MsdagHeap;

void msdag_heap_push (MsdagHeap *heap, double key, guint value);
/* The heap is not empty. */
guint msdag_heap_pop (MsdagHeap *heap);
void msdag_heap_clear (MsdagHeap *heap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagHeap, msdag_heap_clear)
