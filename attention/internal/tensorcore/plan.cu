// A round of the block schedules of a mask that is made on the device, by queries and by keys in one launch.
//
// tiles_list:  Block: a row block of one unit, whose strips it lists.
// tiles_order: gives each item the row blocks of its unit, in the order of schedule.go: by classes of
//              length, and within one by key head and row. Block: a chunk of the row blocks of all units,
//              for some of the items that share each. It counts the classes of all, and so waits for no other.
//
// A unit is a plane or, by keys, the planes of the query heads of a key head.
#include "attention/internal/masks/survey.cuh"
#include "attention/internal/tensorcore/plan.go.cuh"
#include "attention/internal/tensorcore/work.cuh"

struct Plan {
  Survey survey;
  List list;
  RowBlock *unordered, *rowBlocks;  // of the units, and of the items
  uint32_t *lengths, *items, *headEnds;  // the lengths are those of unordered
  uint32_t bands, strips, heads;  // bands in a row block, strips in a step, planes in a unit
  uint32_t units, rowBlocksInUnit, unitsInBatch;
  // So many items share a unit. So many of those are in one batch, and so many read the same keys.
  uint32_t sharers, inBatch, adjacent;
  uint32_t interleaved;  // So many units read the same keys, and their row blocks take turns.
  uint32_t chunks, blocksInChunk;

  DEVICE uint32_t listBlocks() const { return units * rowBlocksInUnit; }
  DEVICE uint32_t orderBlocks() const { return chunks * blocksInChunk; }
  DEVICE uint32_t unitOf(uint32_t number) const { return number / (rowBlocksInUnit * interleaved) * interleaved + number % interleaved; }

  // padded is how many strips hold so many with entries.
  DEVICE uint32_t padded(uint32_t count) const { return (max(count, uint32_t(heads > 1)) + strips - 1) / strips * strips; }
};
SAME_LAYOUT(plan, Plan);

struct PlanArgs {
  Plan plans[2];
};
SAME_LAYOUT(planArgs, PlanArgs);

// existing returns which of the 32 lines from the first on are among n.
DEVICE uint32_t existing(uint32_t first, uint32_t n) { return first < n ? ones(0, min(n - first, uint32_t(kSide))) : 0; }

KERNEL(tiles_list, PlanArgs, kMostListThreads, 6) {
  const bool second = blockIdx.x >= args.plans[0].listBlocks();
  const Plan& plan = args.plans[second];
  const uint32_t number = blockIdx.x - (second ? args.plans[0].listBlocks() : 0), firstPlane = plan.unitOf(number) * plan.heads;
  const Survey& survey = plan.survey;
  const uint32_t rows = survey.byKeys ? survey.keys : survey.rows, cols = survey.byKeys ? survey.rows : survey.keys;
  Lister lister = {survey, number / plan.interleaved % plan.rowBlocksInUnit * plan.bands, plan.bands};
  const uint32_t row = (survey.firstBand + lister.firstBand) * kSide;
  awaitPriorGrid();

  const uint32_t begin = plan.list.take(number * plan.heads, [&] {
    uint32_t length = 0;
    for (uint32_t head = 0; head < plan.heads; head++) lister.enter(firstPlane + head), length += plan.padded(lister.count());
    return length;
  });
  RowBlock& rowBlock = plan.unordered[number];
  if (threadIdx.x < kMostBands) rowBlock.live[threadIdx.x] = existing(row + threadIdx.x * kSide, rows);

  auto put = [&](uint32_t strip, Column column, uint32_t live) {
    static_assert(kMostBands == kMostListedBands && kMostBands == 4, "a strip has the shapes of one or two warpgroups");
    uint2* const words = reinterpret_cast<uint2*>(plan.list.items) + uint64_t(strip) * (1 + plan.bands / 2);
    words[0] = {column.col * kSide, live}, words[1] = {column.shapes[0], column.shapes[1]};
    if (plan.bands > 2) words[2] = {column.shapes[2], column.shapes[3]};
    if (strip - begin < plan.strips) rowBlock.columns[strip - begin] = {column.col * kSide, live};
  };
  uint32_t at = begin, listed = 0;
  for (uint32_t head = 0; head < plan.heads; head++) {
    lister.enter(firstPlane + head);
    const uint32_t count = lister.each([&](Column column, uint32_t place) { put(at + place, column, existing(column.col * kSide, cols)); });
    if (count + threadIdx.x < plan.padded(count)) put(at + count + threadIdx.x, {}, 0);
    at += plan.padded(count), listed += count;
    if (plan.headEnds && threadIdx.x == 0) plan.headEnds[number * plan.heads + head] = at;
  }
  if (threadIdx.x > 0) return;
  // Keys that no head attends to take no step.
  for (uint32_t head = 0; plan.headEnds && !listed && head < plan.heads; head++) at = plan.headEnds[number * plan.heads + head] = begin;
  rowBlock.row = row, rowBlock.begin = begin, rowBlock.end = at, rowBlock.heads = number * plan.heads;
  plan.lengths[number] = at - begin, atomicMax(plan.list.tally + 1, at - begin);
}

KERNEL(tiles_order, PlanArgs, kOrderThreads, 4) {
  constexpr int kCountBits = 10;
  static_assert(kOrderThreads < 1 << kCountBits && kLengthClasses * kCountBits <= 64, "one word counts every class in a block");
  __shared__ uint32_t sizes[kLengthClasses], before[kLengthClasses];  // the latter are in front of the row blocks at hand
  const bool second = blockIdx.x >= args.plans[0].orderBlocks();
  const Plan& plan = args.plans[second];
  const uint32_t block = blockIdx.x - (second ? args.plans[0].orderBlocks() : 0), all = plan.listBlocks(), lane = threadIdx.x % kWarp;
  const uint32_t chunk = ((all - 1) / (plan.chunks * kOrderThreads) + 1) * kOrderThreads, lo = block % plan.chunks * chunk;
  if (threadIdx.x < kLengthClasses) sizes[threadIdx.x] = before[threadIdx.x] = 0;
  __syncthreads();
  awaitPriorGrid();
  const uint32_t longest = plan.list.tally[1];
  auto classOf = [&](uint32_t i) {
    const uint32_t length = plan.lengths[min(i, all - 1)];
    uint32_t c = 0;
#pragma unroll
    for (int halvings = 1; halvings < kLengthClasses; halvings++) c += length <= longest >> halvings;
    return i < all ? c : kLengthClasses;
  };

  uint32_t size = 0, earlier = 0;  // of the lane's class
#pragma unroll 4
  for (uint32_t first = 0; first < all; first += kOrderThreads) {
    const uint32_t own = classOf(first + threadIdx.x);
#pragma unroll
    for (int c = 0; c < kLengthClasses; c++) {
      const uint32_t count = __popc(__ballot_sync(kAllLanes, own == c));
      if (lane == c) size += count, earlier += first < lo ? count : 0;
    }
  }
  if (lane < kLengthClasses) atomicAdd(sizes + lane, size), atomicAdd(before + lane, earlier);

  for (uint32_t first = lo; first < min(lo + chunk, all); first += kOrderThreads) {
    const uint32_t i = first + threadIdx.x, c = classOf(i), unit = plan.unitOf(i);
    const RowBlock rowBlock = plan.unordered[min(i, all - 1)];
    const Prefix<uint64_t> counts = groupPrefix(i < all ? uint64_t(1) << c * kCountBits : 0, kOrderThreads);
    auto countOf = [](uint64_t counts, uint32_t c) { return uint32_t(counts >> c * kCountBits) % (1 << kCountBits); };
    if (i < all) {
      uint32_t longer = 0;
      for (uint32_t other = 0; other < c; other++) longer += sizes[other];
      const uint32_t rank = before[c] + countOf(counts.before, c);
      for (uint32_t s = block / plan.chunks; s < plan.sharers; s += plan.blocksInChunk) {
        const uint32_t place = longer * plan.sharers + (s / plan.adjacent * sizes[c] + rank) * plan.adjacent + s % plan.adjacent;
        plan.rowBlocks[place] = rowBlock;
        plan.items[place] = (s / plan.inBatch * plan.unitsInBatch + unit) * plan.inBatch + s % plan.inBatch;
      }
    }
    __syncthreads();
    if (threadIdx.x < kLengthClasses) before[threadIdx.x] += countOf(counts.total, threadIdx.x);
  }
}
