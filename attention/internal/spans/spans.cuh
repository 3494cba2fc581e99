// Finding the tiles that have entries, for a mask of one range of keys for each query. The ranges need
// not be monotone, and a band takes time by the span of its keys. Whole warps make every call, on sm_80 or later.
#pragma once

#include "internal/kernel/common.cuh"
#include "internal/kernel/unroll.cuh"

// A Span is the numbers from lo up to hi.
struct alignas(8) Span {
  uint32_t lo, hi;

  DEVICE bool empty() const { return lo >= hi; }
  DEVICE bool has(uint32_t i) const { return lo <= i && i < hi; }
  DEVICE bool meets(Span s) const { return lo < s.hi && s.lo < hi; }
  DEVICE bool covers(Span s) const { return lo <= s.lo && s.hi <= hi; }
};

constexpr uint32_t kNoKey = ~0u;

// Band is the ranges of Rows consecutive queries, spread over a warp.
template <int Rows> struct Band {
  Span ranges[Rows / kWarp];

  // rangeOf gives that of a row of the band, and an empty one past the last query.
  template <class RangeOf> DEVICE explicit Band(RangeOf rangeOf) {
    EACH(i, Rows / kWarp) ranges[i] = rangeOf(i * kWarp + threadIdx.x % kWarp);
    EACH(i, Rows / kWarp) ranges[i] = ranges[i].empty() ? Span{kNoKey, 0} : ranges[i];
  }

  // firstFrom returns the first key, from the given one on, that a row attends to, or kNoKey.
  DEVICE uint32_t firstFrom(uint32_t key) const {
    uint32_t first = kNoKey;
    EACH(i, Rows / kWarp) first = min(first, ranges[i].hi > key ? max(ranges[i].lo, key) : kNoKey);
    return __reduce_min_sync(kAllLanes, first);
  }

  // endBefore returns one more than the last key before the given one that a row attends to, or 0.
  DEVICE uint32_t endBefore(uint32_t key) const {
    uint32_t end = 0;
    EACH(i, Rows / kWarp) end = max(end, ranges[i].lo < key ? min(ranges[i].hi, key) : 0);
    return __reduce_max_sync(kAllLanes, end);
  }

  // hull is the least span that holds every range.
  DEVICE Span hull() const { return {firstFrom(0), endBefore(kNoKey)}; }

  // covers tells whether every row attends to all of some keys, whose tile then needs no masking.
  DEVICE bool covers(Span keys) const {
    bool all = true;
    EACH(i, Rows / kWarp) all &= ranges[i].covers(keys);
    return __all_sync(kAllLanes, all);
  }
};

// Reach is the bands that may attend to a block of keys. It starts as zeros, and one launch
// fills it for the next.
struct alignas(8) Reach {
  uint32_t notFirst, end;

  DEVICE Span bands() const { return {~notFirst, end}; }

  // note adds a band to the reaches of the blocks of Keys keys that its hull meets.
  template <int Keys> static DEVICE void note(Reach* blocks, uint32_t band, Span hull) {
    for (uint32_t block = hull.lo / Keys + threadIdx.x % kWarp; block < (hull.hi + Keys - 1) / Keys; block += kWarp) {
      atomicMax(&blocks[block].notFirst, ~band), atomicMax(&blocks[block].end, band + 1);
    }
  }

  // eachBand calls f, from the last band down, with those whose hulls meet the keys.
  template <class F> DEVICE void eachBand(const Span* hulls, Span keys, F f) const {
    const uint32_t first = ~notFirst, lane = threadIdx.x % kWarp;
    for (uint32_t top = end; top > first; top -= min(top, kWarp)) {
      uint32_t met = __ballot_sync(kAllLanes, lane < top - first && hulls[top - 1 - lane].meets(keys));
      for (; met; met &= met - 1) f(top - __ffs(met));
    }
  }
};
