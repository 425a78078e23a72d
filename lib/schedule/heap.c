/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The schedulers' priority queue. */
#include "schedule/heap.h"

static inline gboolean
is_less (MsdagHeapEntry a, MsdagHeapEntry b)
{
  return a.key < b.key || (a.key == b.key && a.value < b.value);
}

void
msdag_heap_push (MsdagHeap *heap, double key, guint value)
{
  MsdagHeapEntry entry = { key, value };

  if (heap->length == heap->capacity) {
    heap->capacity = MAX (16, 2 * heap->capacity);
    heap->entries = g_renew (MsdagHeapEntry, heap->entries, heap->capacity);
  }

  guint at = heap->length++;
  for (; at > 0 && is_less (entry, heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
    heap->entries[at] = heap->entries[(at - 1) / 2];
  heap->entries[at] = entry;
}

guint
msdag_heap_pop (MsdagHeap *heap)
{
  guint least = heap->entries[0].value;
  MsdagHeapEntry last = heap->entries[--heap->length];
  guint at = 0;

  for (guint child = 1; child < heap->length; child = 2 * at + 1) {
    if (child + 1 < heap->length && is_less (heap->entries[child + 1], heap->entries[child]))
      child++;
    if (!is_less (heap->entries[child], last))
      break;
    heap->entries[at] = heap->entries[child];
    at = child;
  }
  heap->entries[at] = last;
  return least;
}

void
msdag_heap_clear (MsdagHeap *heap)
{
  g_free (heap->entries);
  *heap = (MsdagHeap){ 0 };
}
