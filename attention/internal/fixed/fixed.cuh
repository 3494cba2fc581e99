// Sums whose terms may come in any order. fixed.go says how they are stored.
#pragma once

#include "attention/internal/fixed/fixed.go.cuh"
#include "internal/kernel/common.cuh"

struct FixedSums {
  unsigned long long* words;  // [bin][element]
  uint32_t elements, lost;

  DEVICE void add(uint32_t element, float term) const {
    const uint32_t bits = __float_as_uint(term), exponent = bits >> 23 & 255;
    if (exponent == 255) {
      atomicOr(words + element, (term < 0 ? 0 : kHasPlusInf) | (term > 0 ? 0 : kHasMinusInf));
    } else if (exponent >= kBinExponents) {
      const int64_t magnitude = (((bits & 0x7fffff | 0x800000) << exponent % kBinExponents) + (1u << lost >> 1)) >> lost;
      atomicAdd(words + uint64_t(exponent / kBinExponents) * elements + element, term < 0 ? -magnitude : magnitude);
    }
  }
};
SAME_LAYOUT(SumsArgs, FixedSums);

// Tally adds up a lane's consecutive terms for one element, which then take one atomic.
template <class F> struct Tally {
  const FixedSums& sums;
  uint32_t element = 0;
  F sum = 0;

  DEVICE void add(uint32_t to, F term) {
    if (term != 0 && to != element) sums.add(element, sum), element = to, sum = 0;
    sum += term;
  }

  // finish is for the whole warp. Its lanes often end on the same element.
  DEVICE void finish() {
#pragma unroll
    for (int distance = 1; distance < kWarp; distance *= 2) {
      const F other = __shfl_xor_sync(kAllLanes, sum, distance);
      if (__shfl_xor_sync(kAllLanes, element, distance) == element) sum = threadIdx.x & distance ? 0 : sum + other;
    }
    sums.add(element, sum);
  }
};
