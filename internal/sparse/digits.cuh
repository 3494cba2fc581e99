// The ranking of keys within a warp, for a pass of a stable radix sort.
#pragma once

#include "internal/kernel/common.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/sparse/sort.go.cuh"

constexpr int kDigits = 1 << kDigitBits;

// lanesWith returns the lanes that have the same digit of so many bits. Where many differ, a
// vote on each bit is faster than __match_any_sync.
DEVICE unsigned lanesWith(int digit, int bits = kDigitBits) {
  unsigned alike = kAllLanes;
  EACH(bit, kDigitBits) {
    if (bit == bits) break;
    const bool set = digit & 1 << bit;
    alike &= __ballot_sync(kAllLanes, set) ^ (set ? 0 : kAllLanes);
  }
  return alike;
}

// takeRank numbers the lanes that are alike from their shared count on, and raises that. The whole warp makes the call.
template <class I> DEVICE int takeRank(I& count, unsigned alike) {
  const unsigned lane = threadIdx.x % kWarp;
  const int rank = count + __popc(alike & ((1u << lane) - 1));
  __syncwarp();
  if (alike >> lane == 1) count = rank + 1;
  __syncwarp();
  return rank;
}
