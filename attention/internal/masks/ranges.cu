// masks_check_ranges: copies the ranges of a mask, and any positions. Thread: one query, which
// gets no keys if anything of it is wrong. ranges.go does the same on the CPU.
#include "attention/internal/masks/planes.cuh"
#include "attention/internal/masks/ranges.go.cuh"
#include "internal/sparse/each.cuh"

struct RangesArgs {
  int2* ranges;
  int32_t* positions;  // null without them
  const int32_t *givenRanges, *givenPositions;
  int64_t rows;
  IndexCheck bound, length, position, lead;
};
SAME_LAYOUT(rangesArgs, RangesArgs);

KERNEL(masks_check_ranges, RangesArgs, kEachThreads, 4) {
  const int64_t row = eachIndex();
  if (row >= args.rows) return;
  const int32_t lo = args.givenRanges[2 * row], hi = args.givenRanges[2 * row + 1];
  bool attends = args.bound.allows(lo) && args.bound.allows(hi) && args.length.allows(hi - lo) && lo < hi;
  if (args.positions) {
    const int32_t position = args.givenPositions[row];
    attends = attends && args.position.allows(position) && args.lead.allows(position - lo);
    args.positions[row] = attends ? position : 0;
  }
  args.ranges[row] = attends ? make_int2(lo, hi) : make_int2(0, 0);
}
