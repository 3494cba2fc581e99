// masks_survey: finds the runs of equal tiles in a mask that is made on the device.
//
// Warp: a band of queries of one plane. It sweeps from left to right, and leaps over the tiles
//       that are like the one before, so its time follows the ranges and blocks, and not the keys.
// Lane: one query.
#include "attention/internal/masks/survey.cuh"
#include "internal/kernel/shuffle.cuh"

struct SweepArgs {
  Survey survey;
  const uint2* ranges;
  const uint32_t* blocks;
  uint32_t *shapes, *tally;  // By keys the shapes are transposed.
  uint32_t* cells;           // for an index: that of each piece, and 0 for the rest of the room
  uint32_t planes, queries, group, size, count, groupsInPlane;  // the group is 0 without a choice
};
SAME_LAYOUT(sweepArgs, SweepArgs);

// Runs goes through the runs of keys that a query has.
struct Runs {
  static constexpr uint32_t kNever = ~0u;
  const SweepArgs& args;
  uint2 range;
  const uint32_t *block, *end;

  // from returns the first run from a key on, which starts at kNever if there is none. The keys must not fall.
  DEVICE uint2 from(uint32_t key) {
    uint64_t lo = max(key, range.x), hi = range.y;
    if (args.group && lo < hi) {
      while (block < end && (*block + 1ull) * args.size <= lo) block++;
      const uint64_t first = block < end ? uint64_t(*block) * args.size : hi;
      lo = max(lo, first), hi = min(hi, first + args.size);
    }
    return lo < hi ? make_uint2(lo, hi) : make_uint2(kNever, kNever);
  }

  // word returns the query's entries in a column of tiles, and the next column in which they can differ.
  DEVICE uint32_t word(uint32_t col, uint32_t& until) {
    const uint32_t left = col * kSide, right = left + kSide;
    uint2 run = from(left);
    until = run.x >= right ? run.x / kSide : run.x == left && run.y >= right ? run.y / kSide : col + 1;
    uint32_t bits = 0;
    for (; run.x < right; run = from(min(run.y, right))) bits |= ones(run.x - left, min(run.y, right) - left);
    return bits;
  }
};

DEVICE void storeShape(const SweepArgs& args, uint32_t shape, uint32_t word) {
  const uint32_t lane = threadIdx.x % kWarp;
  uint32_t own = word;
  if (args.survey.byKeys) {
#pragma unroll
    for (int j = 0; j < kSide; j++) {
      const uint32_t bits = __ballot_sync(kAllLanes, word >> j & 1);
      if (lane == j) own = bits;
    }
  }
  args.shapes[uint64_t(shape) * kSide + lane] = own;
}

KERNEL(masks_survey, SweepArgs, kSurveyThreads, 8) {
  const Survey& survey = args.survey;
  const uint32_t lane = threadIdx.x % kWarp, number = blockIdx.x * (kSurveyThreads / kWarp) + threadIdx.x / kWarp;
  awaitPriorGrid();
  if (number == 0) {
    if (lane < 2) args.tally[lane] = 0;
    storeShape(args, kEmpty, 0), storeShape(args, kFull, ~0u);
  }
  if (number >= args.planes * survey.bandCount) return;
  const uint32_t plane = number / survey.bandCount, row = (survey.firstBand + number % survey.bandCount) * kSide + lane, query = row % args.queries;
  Runs runs = {args, row < survey.rows ? args.ranges[uint64_t(plane) * args.queries + query] : uint2{}};
  if (args.group) runs.block = args.blocks + (uint64_t(plane) * args.groupsInPlane + query / args.group) * args.count, runs.end = runs.block + args.count;

  Band band = {};
  for (uint32_t col = 0, until; col < survey.cols(); col = until) {
    const uint32_t word = runs.word(col, until);
    until = allReduce(until, kWarp, [](uint32_t a, uint32_t b) { return min(a, b); });
    if (!__any_sync(kAllLanes, word)) continue;
    const uint32_t slot = number * survey.room + band.pieces++, shape = __all_sync(kAllLanes, word == ~0u) ? kFull : kFull + 1 + slot;
    if (shape != kFull) storeShape(args, shape, word);
    if (lane == 0) survey.pieces[slot] = {col, until, shape, band.tiles};
    if (lane == 0 && args.cells) args.cells[slot] = survey.cell(32 - __clz(until - col - 1), col);
    band.tiles += until - col;
  }
  if (lane == 0) survey.bands[number] = band;
  for (uint32_t i = band.pieces + lane; args.cells && i < survey.room; i += kWarp) args.cells[number * survey.room + i] = 0;
}
