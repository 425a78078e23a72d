/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that finds the connected parts of a mask, by union-find.
 *
 * A cell is 32 columns of two rows. Within a cell, the pixels of a run of columns that are not
 * empty all touch, so each run is one node of a forest. A thread takes a cell through each step:
 *
 *   plant     makes each run a tree of its own
 *   join      joins the trees of runs that touch; the root is always the first node
 *   measure   adds each run's area and bounds to its root's
 *   roots     lists the ranks of the roots that are large enough
 *
 * The forest is the length of that list, and then the nodes. Only those of runs are ever used. */

#ifdef __CUDACC__
#define BLOB_HIGHEST_BIT(word) (31 - __clz (word))
#define BLOB_COUNT_BITS(word) __popc (word)
#define BLOB_SWAP_IF(word, old, next) atomicCAS (&(word), old, next)
#else
#define BLOB_HIGHEST_BIT(word) (31 - __builtin_clz (word))
#define BLOB_COUNT_BITS(word) __builtin_popcount (word)
#define BLOB_SWAP_IF(word, old, next) __sync_val_compare_and_swap (&(word), old, next)
#endif

enum {
  blob_plant,
  blob_join,
  blob_measure,
  blob_roots
};

/* The bits of `left` and `top` are inverted, so that each bound is the highest of its runs'. */
typedef struct {
  u32 parent, area, left, top, right, bottom;
} BlobNode;

typedef struct {
  int index, column, row;
  u32 upper, lower;
} BlobCell;

/* Each run of a cell, as a mask of its columns. */
#define EACH_BLOB_RUN(run, cell)                                                                   \
  for (u32 rest_ = (cell).upper | (cell).lower, run;                                               \
       (run = blob_run_from (rest_, rest_ & -rest_)); rest_ &= ~run)

/* The ones of `columns` that follow `bit` without a gap. */
DEVICE u32
blob_run_from (u32 columns, u32 bit)
{
  return columns & ~(columns + bit);
}

/* The node of the run that has this column. Runs start at least two columns apart. */
DEVICE u32
blob_node_at (BlobCell cell, int column)
{
  const u32 gaps = ~(cell.upper | cell.lower) & ((1u << column) - 1);

  return cell.index * 16 + (gaps != 0 ? BLOB_HIGHEST_BIT (gaps) + 1 : 0) / 2;
}

DEVICE BlobNode
blob_of_run (BlobCell cell, u32 run)
{
  const BlobNode node = { blob_node_at (cell, LOWEST_BIT (run)),
    (u32) (BLOB_COUNT_BITS (run & cell.upper) + BLOB_COUNT_BITS (run & cell.lower)),
    ~(u32) (cell.column + LOWEST_BIT (run)), ~(u32) (cell.row + ((run & cell.upper) == 0)),
    (u32) (cell.column + BLOB_HIGHEST_BIT (run) + 1),
    (u32) (cell.row + 1 + ((run & cell.lower) != 0)) };
  return node;
}

/* It shortens the path on the way. Other threads may do the same, as any ancestor will do. */
DEVICE u32
blob_find_root (volatile BlobNode *nodes, u32 node)
{
  for (u32 parent = nodes[node].parent; parent != node;) {
    const u32 next = nodes[parent].parent;

    if (next != parent)
      nodes[node].parent = next;
    node = parent;
    parent = next;
  }
  return node;
}

DEVICE void
blob_unite (BlobNode *nodes, u32 a, u32 b)
{
  for (;;) {
    a = blob_find_root (nodes, a);
    b = blob_find_root (nodes, b);

    const u32 first = a < b ? a : b, second = a < b ? b : a;
    if (a == b || BLOB_SWAP_IF (nodes[second].parent, second, first) == second)
      return;
  }
}

/* `near` has the three cells above, the one to the left, and the run's own. */
DEVICE void
blob_join_run (BlobNode *nodes, const BlobCell *near, u32 run)
{
  const u32 own = blob_node_at (near[4], LOWEST_BIT (run)), upper = run & near[4].upper;

  if (run & (near[3].upper | near[3].lower) >> 31)
    blob_unite (nodes, own, blob_node_at (near[3], 31));
  if (upper & near[0].lower >> 31)
    blob_unite (nodes, own, blob_node_at (near[0], 31));
  if (upper >> 31 & near[2].lower)
    blob_unite (nodes, own, blob_node_at (near[2], 0));
  for (u32 touched = (upper | upper << 1 | upper >> 1) & near[1].lower; touched != 0;
       touched &= ~blob_run_from (near[1].upper | near[1].lower, touched & -touched))
    blob_unite (nodes, own, blob_node_at (near[1], LOWEST_BIT (touched)));
}

/* Most runs of a large part are within its bounds already, and then need no atomic operation. */
DEVICE void
blob_raise (u32 *bound, u32 value)
{
  for (u32 old = *(volatile u32 *) bound; old < value;)
#ifdef __CUDACC__
    old = max (atomicMax (bound, value), value);
#else
    old = BLOB_SWAP_IF (*bound, old, value);
#endif
}

DEVICE void
blob_add_to_root (BlobNode *nodes, BlobNode own)
{
  BlobNode *root = &nodes[blob_find_root (nodes, own.parent)];

  if (root == &nodes[own.parent])
    return;
  GLOBAL_ADD (root->area, own.area);
  blob_raise (&root->left, own.left);
  blob_raise (&root->top, own.top);
  blob_raise (&root->right, own.right);
  blob_raise (&root->bottom, own.bottom);
}

STAGE (mask_bits)
{
  const int columns = in0_SIZE_X - 32 * (x + ORIGIN_X);
  u32 bits = 0;

  UNROLL
  for (int k = 0; k < 32; k++)
    bits |= (u32) (in0 (x = x * 32 + k) != 0) << k;
  return columns < 32 ? bits & ((1u << (columns & 31)) - 1) : bits;
}

/* A rank has the area above the inverted node, so no two are equal. */
STAGE (blob_step)
{
  EACH_GROUP (g, COUNT * PARTS) {
    const i64 t = FIRST + g / PARTS;
    const int first = g % PARTS * PART;
    u32 *const listed = FOREST;
    BlobNode *const nodes = (BlobNode *) (listed + 1);

    EACH_THREAD (i, min_int (PART, CELLS - first)) {
      BlobCell near[5];

      UNROLL
      for (int k = 0; k < 5; k++) {
        const int y = 2 * ((first + i) / in0_SIZE_X - (k < 3));
        const int x = (first + i) % in0_SIZE_X + k % 3 - 1;
        const int exists = y >= 0 && x >= 0 && x < in0_SIZE_X;
        const BlobCell cell = { y / 2 * in0_SIZE_X + x, 32 * x, y, exists ? in0 () : 0,
          exists && y + 1 < in0_SIZE_Y ? in0 (y = y + 1) : 0 };

        near[k] = cell;
      }
      if (STEP == blob_plant && first + i == 0)
        *listed = 0;
      EACH_BLOB_RUN (run, near[4])
      {
        const BlobNode own = blob_of_run (near[4], run);
        const u32 node = own.parent;

        if (STEP == blob_plant)
          nodes[node] = own;
        else if (STEP == blob_join)
          blob_join_run (nodes, near, run);
        else if (STEP == blob_measure)
          blob_add_to_root (nodes, own);
        else if (nodes[node].parent == node && nodes[node].area >= (double) MIN_AREA)
          out (n = GLOBAL_ADD (*listed, 1u)) = (u64) nodes[node].area << 32 | ~node;
      }
    }
  }
}

/* Read 0 has the ranks, and read 1 is the forest. If there are too many, a radix selection finds
 * the least that is kept, six bits at a time. */
STAGE (blob_select)
{
  SHARED u32 counts[64], taken;
  SHARED u64 kept[MOST];

  EACH_GROUP (g, COUNT) {
    const i64 t = FIRST + g;
    const int length = in1 (n = 0), count = min_int (length, MOST);
    const BlobNode *const nodes = (const BlobNode *) &in1 (n = 1);
    u32 wanted = MOST;
    u64 least = 0;

    for (int shift = (31 + AREA_BITS) / 6 * 6; length > MOST && shift >= 0; shift -= 6) {
      int digit = 63;

      EACH_THREAD (i, 64)
        counts[i] = 0;
      BARRIER ();
      EACH_THREAD (n, length) {
        const u64 rank = in0 ();

        if ((rank ^ least) >> shift < 64)
          SHARED_ADD (counts[rank >> shift & 63], 1u);
      }
      BARRIER ();
      for (; counts[digit] < wanted; digit--)
        wanted -= counts[digit];
      least |= (u64) digit << shift;
      BARRIER ();
    }
    EACH_THREAD (only, 1) {
      taken = 0;
      out (n = 0) = count;
      if (length > MOST)
        COUNT_OVERFLOW ();
    }
    BARRIER ();
    EACH_THREAD (n, length)
      if (in0 () >= least)
        kept[SHARED_TAKE (taken)] = in0 ();
    BARRIER ();
    EACH_THREAD (i, count) {
      const BlobNode root = nodes[~(u32) kept[i]];
      const float fields[FIELDS] = { (float) ~root.left, (float) ~root.top, (float) root.right,
        (float) root.bottom, (float) (root.area / PIXELS) };
      int place = 0;

      for (int k = 0; k < count; k++)
        place += kept[k] > kept[i];
      UNROLL
      for (int k = 0; k < FIELDS; k++)
        out (n = 1 + place * FIELDS + k) = float_bits (fields[k]);
    }
    BARRIER ();
  }
}
