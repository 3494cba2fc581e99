// The block schedules of a mask that is made on the device, by queries and by keys in one launch.
//
// tiles_list:  Block: a row block of one unit, whose strips it lists.
// tiles_order: gives each item the row blocks of its unit, in the order of schedule.go: by classes of
//              length, and within one by key head and row. Block: some of the items that share each unit.
//              Thread: a run of the row blocks of all units.
//
// A unit is a plane or, by keys, the planes of the query heads of a key head.
#include "attention/internal/masks/survey.cuh"
#include "attention/internal/tensorcore/plan.go.cuh"
#include "attention/internal/tensorcore/work.cuh"

struct Plan {
  List list;
  RowBlock *unordered, *rowBlocks;  // of the units, and of the items
  uint32_t *items, *headEnds;
  uint32_t transposed, bands, strips, heads;  // bands in a row block, strips in a step, planes in a unit
  uint32_t units, rowBlocksInUnit, unitsInBatch;
  // So many items share a unit. So many of those are in one batch, and so many read the same keys.
  uint32_t sharers, inBatch, adjacent;
  uint32_t interleaved;  // So many units read the same keys, and their row blocks take turns.
  uint32_t orderBlocks;

  DEVICE uint32_t listBlocks() const { return units * rowBlocksInUnit; }
  DEVICE uint32_t unitOf(uint32_t number) const { return number / (rowBlocksInUnit * interleaved) * interleaved + number % interleaved; }

  // padded is how many strips hold so many with entries.
  DEVICE uint32_t padded(uint32_t count) const { return (max(count, uint32_t(heads > 1)) + strips - 1) / strips * strips; }
};
SAME_LAYOUT(plan, Plan);

struct PlanArgs {
  Survey survey;
  Plan plans[2];
};
SAME_LAYOUT(planArgs, PlanArgs);

// existing returns which of the 32 lines from the first on are among n.
DEVICE uint32_t existing(uint32_t first, uint32_t n) { return first < n ? ones(0, min(n - first, uint32_t(kSide))) : 0; }

KERNEL(tiles_list, PlanArgs, kMostListThreads, 6) {
  const bool second = blockIdx.x >= args.plans[0].listBlocks();
  const Plan& plan = args.plans[second];
  const uint32_t number = blockIdx.x - (second ? args.plans[0].listBlocks() : 0), firstPlane = plan.unitOf(number) * plan.heads;
  const uint32_t rows = plan.transposed ? args.survey.keys : args.survey.rows, cols = plan.transposed ? args.survey.rows : args.survey.keys;
  Lister lister = {args.survey, bool(plan.transposed), firstPlane, number / plan.interleaved % plan.rowBlocksInUnit * plan.bands, plan.bands};
  awaitPriorGrid();
  lister.bound(plan.heads);

  uint32_t length = 0, any = 0;
  for (; lister.plane < firstPlane + plan.heads; lister.plane++) {
    const uint32_t count = lister.count();
    length += plan.padded(count), any |= count;
  }
  if (!any) length = 0;
  RowBlock& rowBlock = plan.unordered[number];
  const uint32_t begin = plan.list.take(length);
  if (threadIdx.x == 0) rowBlock.row = lister.firstBand * kSide, rowBlock.begin = begin, rowBlock.end = begin + length, rowBlock.heads = number * plan.heads;
  if (threadIdx.x < kMostBands) rowBlock.live[threadIdx.x] = existing((lister.firstBand + threadIdx.x) * kSide, rows);

  auto put = [&](uint32_t strip, Lines columns) {
    uint2* const words = reinterpret_cast<uint2*>(plan.list.items) + uint64_t(strip) * (1 + plan.bands / 2);
    auto shape = [&](uint32_t band) { return columns.live ? lister.shape(band, columns.first / kSide) : kEmpty; };
    words[0] = {columns.first, columns.live};
    for (uint32_t band = 0; band < plan.bands; band += 2) words[1 + band / 2] = {shape(band), shape(band + 1)};
    if (strip - begin < plan.strips) rowBlock.columns[strip - begin] = columns;
  };
  for (uint32_t head = 0, at = begin; head < plan.heads; head++) {
    if (lister.plane = firstPlane + head; any) {
      const uint32_t count = lister.each([&](uint32_t col, uint32_t place) { put(at + place, {col * kSide, existing(col * kSide, cols)}); });
      if (count + threadIdx.x < plan.padded(count)) put(at + count + threadIdx.x, {});
      at += plan.padded(count);
    }
    if (plan.headEnds && threadIdx.x == 0) plan.headEnds[number * plan.heads + head] = at;
  }
}

KERNEL(tiles_order, PlanArgs, kOrderThreads, 1) {
  const bool second = blockIdx.x >= args.plans[0].orderBlocks;
  const Plan& plan = args.plans[second];
  const uint32_t run = (plan.listBlocks() + kOrderThreads - 1) / kOrderThreads, lo = threadIdx.x * run, hi = min(lo + run, plan.listBlocks());
  awaitPriorGrid();
  const uint32_t longest = plan.list.tally[1];
  auto classOf = [&](const RowBlock& b) { return min(32 - __clz(longest / max(b.end - b.begin, 1u) >> 1), kLengthClasses - 1); };

  // Of each class: its first row block and its size, and the next place in it for this thread.
  uint32_t first[kLengthClasses], size[kLengthClasses], next[kLengthClasses] = {};
#pragma unroll 4
  for (uint32_t i = lo; i < hi; i++) next[classOf(plan.unordered[i])]++;
  for (uint32_t c = 0, before = 0; c < kLengthClasses; before += size[c++]) {
    const Prefix<uint32_t> count = groupPrefix(next[c], kOrderThreads);
    first[c] = before, size[c] = count.total, next[c] = count.before;
    __syncthreads();
  }
  for (uint32_t i = lo; i < hi; i++) {
    const RowBlock rowBlock = plan.unordered[i];
    const uint32_t c = classOf(rowBlock), rank = next[c]++, unit = plan.unitOf(i);
    for (uint32_t s = blockIdx.x - (second ? args.plans[0].orderBlocks : 0); s < plan.sharers; s += plan.orderBlocks) {
      const uint32_t place = first[c] * plan.sharers + (s / plan.adjacent * size[c] + rank) * plan.adjacent + s % plan.adjacent;
      plan.rowBlocks[place] = rowBlock;
      plan.items[place] = (s / plan.inBatch * plan.unitsInBatch + unit) * plan.inBatch + s % plan.inBatch;
    }
  }
}
