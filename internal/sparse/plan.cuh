// The making of a plan, by a prefix sum that ranks the rows with entries. What these functions
// read may come from the same launch, so they do not use the accessors of Rows.
#pragma once

#include "internal/sparse/rows.cuh"
#include "internal/sparse/stretches.cuh"

// eachWordFrom calls f with each word of the plan from first on, in some thread of the grid.
template <class F> DEVICE void eachWordFrom(const Rows& rows, uint32_t first, F f) {
  const uint32_t last = (rows.entries + kWarp - 1) / kWarp;
  for (uint32_t word = first + blockIdx.x * kStretchThreads + threadIdx.x; word <= last; word += gridDim.x * kStretchThreads) f(word);
}

DEVICE void clearEnds(const Rows& rows) {
  eachWordFrom(rows, 0, [&](uint32_t word) { rows.ends[word] = 0; });
}

DEVICE int32_t hasEntries(const Rows& rows, uint32_t row) { return rows.ptr[row + 1] > rows.ptr[row]; }

// rankWords gives the words in [first, end) a rank. The whole warp makes the call, and shares the long ranges.
DEVICE void rankWords(const Rows& rows, uint32_t first, uint32_t end, int32_t rank) {
  constexpr int kFewWords = 8;
  const bool many = end - first > kFewWords;
  for (uint32_t word = first; word < end && !many; word++) rows.ranks[word] = rank;
  for (unsigned lanes = __ballot_sync(kAllLanes, many); lanes; lanes &= lanes - 1) {
    const auto ofLane = [=](uint32_t v) { return __shfl_sync(kAllLanes, v, __ffs(lanes) - 1); };
    const uint32_t stop = ofLane(end), value = ofLane(rank);
    for (uint32_t word = ofLane(first) + threadIdx.x % kWarp; word < stop; word += kWarp) rows.ranks[word] = value;
  }
}

// planRows makes the plan. With several stretches the first launch has cleared the ends.
// The empty rows fill the order from its end, and the padding may take the place after it.
DEVICE void planRows(const Rows& rows, const Stretches& stretches) {
  if (!stretches.sums) clearEnds(rows);
  const uint32_t stop = stretches.end(), entries = rows.ptr[rows.count];
  const auto visit = [&](uint32_t row, int32_t rank, int32_t filled) {
    const uint32_t lo = filled ? rows.ptr[row] : 0, hi = filled ? rows.ptr[row + 1] : 0;
    if (filled) atomicOr(rows.ends + (hi - 1) / kWarp, 1u << (hi - 1) % kWarp);
    if (rows.order && row < stop) rows.order[filled ? rank : rows.count - 1 - (row - rank)] = row;
    rankWords(rows, (lo + kWarp - 1) / kWarp, (hi + kWarp - 1) / kWarp, rank);
  };
  const int32_t filled = stretches.scan([&](uint32_t row) { return hasEntries(rows, row); }, visit);
  eachWordFrom(rows, (entries + kWarp - 1) / kWarp, [&](uint32_t word) { rows.ranks[word] = filled; });
  if (rows.order && blockIdx.x == 0 && threadIdx.x == 0) rows.order[rows.count] = 0;
}
