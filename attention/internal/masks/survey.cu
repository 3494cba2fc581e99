// masks_survey: finds the tiles of a mask that is made on the device.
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
  uint32_t *shapes, *transposedShapes;  // the latter may be null
  uint32_t* tallies;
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
  args.shapes[uint64_t(shape) * kSide + lane] = word;
  if (!args.transposedShapes) return;
  uint32_t column = 0;
#pragma unroll
  for (int j = 0; j < kSide; j++) {
    const uint32_t bits = __ballot_sync(kAllLanes, word >> j & 1);
    if (lane == j) column = bits;
  }
  args.transposedShapes[uint64_t(shape) * kSide + lane] = column;
}

KERNEL(masks_survey, SweepArgs, kSurveyThreads, 8) {
  const Survey& survey = args.survey;
  const uint32_t lane = threadIdx.x % kWarp, number = blockIdx.x * (kSurveyThreads / kWarp) + threadIdx.x / kWarp;
  awaitPriorGrid();
  if (number == 0) {
    if (lane < 2 * kSurveyTallies) args.tallies[lane] = 0;
    storeShape(args, kEmpty, 0), storeShape(args, kFull, ~0u);
  }
  if (number >= args.planes * survey.bands) return;
  const uint32_t plane = number / survey.bands, band = number % survey.bands, row = band * kSide + lane, query = row % args.queries;
  Runs runs = {args, row < survey.rows ? args.ranges[uint64_t(plane) * args.queries + query] : uint2{}};
  if (args.group) runs.block = args.blocks + (uint64_t(plane) * args.groupsInPlane + query / args.group) * args.count, runs.end = runs.block + args.count;

  Hull hull = {};
  for (uint32_t col = 0, until; col < survey.cols(); col = until) {
    const uint32_t word = runs.word(col, until);
    until = allReduce(until, kWarp, [](uint32_t a, uint32_t b) { return min(a, b); });
    if (!__any_sync(kAllLanes, word)) continue;
    const uint32_t place = number * survey.room + hull.pieces, shape = __all_sync(kAllLanes, word == ~0u) ? kFull : kFull + 1 + place;
    if (shape != kFull) storeShape(args, shape, word);
    if (lane == 0) survey.pieces[place] = {col, shape};

    // Each word of occupied is written by one lane, so its writes come in order.
    if (hull.pieces++ == 0) hull.first = col;
    const uint32_t unwritten = hull.end ? (hull.end + 31) / 32 : col / 32, from = min(unwritten, col / 32);
    for (uint32_t w = from + (lane - from) % kWarp; w * 32 < until; w += kWarp) {
      const uint32_t bits = ones(col - w * 32, until - w * 32);
      if (w < unwritten) {
        atomicOr(&survey.word(plane, band, w), bits);
      } else {
        survey.word(plane, band, w) = bits;
      }
    }
    hull.end = until;
  }
  if (lane == 0) survey.hulls[number] = hull;
}
