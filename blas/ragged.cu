// What a product needs before it can take its segments' sizes from the device.
//
// ragged_offsets: one block checks the sizes and adds them up. Thread: a run of them.
//
// ragged_table: writes the table that grouped.cu reads. Thread: one entry, and the
// owner of one block.
//
// Blocks come in slots, each for a unit of a segment's rows: a tile's worth, or the
// terms of one split. A segment's first slot follows from its offset alone, at the
// price of at most one idle slot after each.
#include "blas/grouped_cuda.go.cuh"
#include "blas/ragged_cuda.go.cuh"
#include "blas/tile.cuh"
#include "internal/kernel/scan.cuh"

struct OffsetsArgs {
  int32_t* offsets;
  const int32_t* sizes;
  int64_t segments, step;
  IndexCheck each, sum;
};
SAME_LAYOUT(offsetsArgs, OffsetsArgs);

KERNEL(ragged_offsets, OffsetsArgs, kRaggedThreads, 1) {
  const int64_t run = (args.segments + kRaggedThreads - 1) / kRaggedThreads, lo = threadIdx.x * run, hi = min(lo + run, args.segments);
  int64_t sum = 0;
  bool bad = false;
  for (int64_t s = lo; s < hi; s++) {
    bad |= !args.each.allows(args.sizes[s * args.step]);
    sum += args.sizes[s * args.step];
  }
  bad = __syncthreads_or(bad);
  const Prefix<int64_t> rows = groupPrefix(sum, kRaggedThreads);
  if (threadIdx.x == 0) args.offsets[0] = 0;
  for (int64_t s = lo, start = rows.before; s < hi; s++) {
    const int64_t end = start + args.sizes[s * args.step];
    if (!bad && start < args.sum.bound) args.sum.allows(min(end, int64_t(INT32_MAX)));
    args.offsets[s + 1] = bad || rows.total >= args.sum.bound ? 0 : end;
    start = end;
  }
}

// TableEntry is an entry of grouped.cu for any type, so its pointers move by bytes.
struct TableEntry {
  Product<char> product;
  uint32_t firstBlock, firstPart;
};
SAME_LAYOUT(groupedEntry, TableEntry);

DEVICE uint32_t ceilDiv(uint32_t a, uint32_t b) { return (a + b - 1) / b; }

// After the segments come two more entries: the rows that are left, and the idle blocks.
struct RaggedArgs {
  TableEntry* entries;
  int32_t* owners;
  const int32_t* offsets;
  Product<char> whole;
  int64_t cStep, aStep, bStep;  // in bytes, for each row, or for each matrix of w
  int64_t segments, rows;
  uint32_t unit, slotBlocks, blocks;
  RaggedAxis axis;

  // Along k even an empty segment has a result to write, and so needs a slot.
  DEVICE uint32_t firstBlock(uint32_t s) const {
    const uint32_t first = offsets[s];
    return (first / unit + (axis == kRaggedK ? s : min(s, first))) * slotBlocks;
  }

  DEVICE TableEntry entry(uint32_t s) const {
    const uint32_t first = offsets[s], size = (s < segments ? offsets[s + 1] : rows) - first, units = ceilDiv(size, unit);
    TableEntry e = {whole, firstBlock(s), firstBlock(s)};
    Product<char>& p = e.product;
    p.a.data += (axis == kRaggedN ? s : first) * aStep;
    p.b.data += (axis == kRaggedM ? s : first) * bStep;
    p.c.addend.data = p.c.to.data += (axis == kRaggedK ? s : first) * cStep;
    if (axis == kRaggedM) p.a.rows = size, p.down = units;
    if (axis == kRaggedN) p.b.rows = size, p.across = units;
    if (s == segments || size == 0 || p.k == 0) {
      p.k = 0, p.splits = 1, p.depth = 0;
    } else if (axis == kRaggedK) {
      p.k = size, p.depth = ceilDiv(ceilDiv(size, units), kSlabDepth) * kSlabDepth, p.splits = ceilDiv(size, p.depth);
      e.firstPart = 2 * (first / unit) * slotBlocks;  // A segment that is split has at most twice its whole units.
    }
    return e;
  }

  // idle is a product with no rows and no terms, and a tile for any block.
  DEVICE TableEntry idle() const {
    TableEntry e = {whole};
    Product<char>& p = e.product;
    p.a.rows = 0, p.k = 0, p.down = 1, p.across = blocks, p.splits = 1, p.depth = 0;
    return e;
  }

  DEVICE uint32_t owner(uint32_t block) const {
    uint32_t lo = 0, hi = axis == kRaggedK ? segments : segments + 1;
    while (hi - lo > 1) {
      const uint32_t middle = (lo + hi) / 2;
      (firstBlock(middle) <= block ? lo : hi) = middle;
    }
    const TableEntry e = entry(lo);
    return block - e.firstBlock < e.product.down * e.product.across * e.product.splits ? lo : segments + 1;
  }
};
SAME_LAYOUT(raggedArgs, RaggedArgs);

KERNEL(ragged_table, RaggedArgs, kRaggedThreads, 1) {
  const uint32_t i = blockIdx.x * kRaggedThreads + threadIdx.x;
  if (i <= args.segments + 1) args.entries[i] = i <= args.segments ? args.entry(i) : args.idle();
  if (i < args.blocks) args.owners[i] = args.owner(i);
}
