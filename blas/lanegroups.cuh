// How the kernels on vectors share a sum among the lanes of a warp.
#pragma once

#include "blas/lanegroups.go.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/kernel/divisor.cuh"
#include "internal/kernel/shuffle.cuh"

// LaneGroups cuts each warp into groups of 1<<laneBits lanes, which are
// 1<<gapBits threads apart.
struct LaneGroups {
  int32_t laneBits, gapBits;

  static DEVICE int64_t warp() { return int64_t(blockIdx.x) * (kVectorThreads / kWarp) + threadIdx.x / kWarp; }

  DEVICE int lanes() const { return 1 << laneBits; }
  DEVICE int lane() const { return threadIdx.x >> gapBits & (lanes() - 1); }

  // number is that of this thread's group among the groups of all warps, given its warp.
  DEVICE int64_t number(int64_t warp) const {
    const int thread = threadIdx.x % kWarp, below = thread & ((1 << gapBits) - 1);
    return warp * (kWarp >> laneBits) + (thread >> (gapBits + laneBits) << gapBits) + below;
  }

  // addUp gives every lane its group's sums, in a fixed order. The whole warp calls it.
  template <class F, int N> DEVICE void addUp(F (&sums)[N]) const {
#pragma unroll 1
    for (int bit = gapBits; bit < gapBits + laneBits; bit++) {
#pragma unroll
      for (int i = 0; i < N; i++) sums[i] = butterfly(sums[i], 1 << bit);
    }
  }
};

// Axes is the batch axes of N operands, from the last to the first. The last has
// grouped broadcasting: one item can serve several consecutive results.
template <int N> struct Axes {
  int64_t rank;
  Divisor64 size[kMaxRank], group[N];
  int64_t stride[N][kMaxRank];

  // offset is where an operand's item for the given result starts, in elements.
  DEVICE int64_t offset(int operand, int64_t result) const {
    if (rank == 1) return group[operand].divide(result) * stride[operand][0];
    int64_t sum = group[operand].divide(size[0].split(result)) * stride[operand][0];
#pragma unroll 1
    for (int axis = 1; axis < rank; axis++) sum += size[axis].split(result) * stride[operand][axis];
    return sum;
  }
};
