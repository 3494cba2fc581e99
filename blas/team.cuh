// How the kernels on vectors share a sum among the lanes of a warp.
#pragma once

#include "internal/kernel/common.cuh"

constexpr int kThreads = 128;

// Teams is the twin of teams in team.go. It cuts each warp into teams of
// 1<<lane_bits lanes, which are 1<<gap_bits threads apart.
struct Teams {
  int32_t lane_bits, gap_bits;

  static DEVICE int64_t warp() { return int64_t(blockIdx.x) * (kThreads / kWarp) + threadIdx.x / kWarp; }

  DEVICE int lanes() const { return 1 << lane_bits; }
  DEVICE int lane() const { return threadIdx.x >> gap_bits & (lanes() - 1); }

  // team numbers this thread's team among those of all warps, if its own is the given one.
  DEVICE int64_t team(int64_t warp) const {
    const int thread = threadIdx.x % kWarp, below = thread & ((1 << gap_bits) - 1);
    return warp * (kWarp >> lane_bits) + (thread >> (gap_bits + lane_bits) << gap_bits) + below;
  }

  // add_up gives every lane its team's sums, in a fixed order. The whole warp calls it.
  template <class F, int N> DEVICE void add_up(F (&sums)[N]) const {
#pragma unroll 1
    for (int bit = gap_bits; bit < gap_bits + lane_bits; bit++) {
#pragma unroll
      for (int i = 0; i < N; i++) sums[i] += __shfl_xor_sync(kAllLanes, sums[i], 1 << bit);
    }
  }
};

// Divisor is the twin of divisor in team.go. It divides by a multiplication.
struct Divisor {
  int64_t value;
  uint64_t inverse;

  DEVICE int64_t quotient(int64_t n) const {
    const int64_t q = __umul64hi(n, inverse);  // at most one too small
    return q + (n - q * value >= value);
  }

  // take divides n, and returns the remainder.
  DEVICE int64_t take(int64_t& n) const {
    const int64_t before = n;
    n = quotient(n);
    return before - n * value;
  }
};

// Axes is the twin of axes in team.go: the batch axes of N operands, from the
// last to the first. On the last, an item can serve a group of results.
template <int N> struct Axes {
  int64_t rank;
  Divisor size[kMaxRank], group[N];
  int64_t stride[N][kMaxRank];

  // offset is where an operand's item for the given result starts, in elements.
  DEVICE int64_t offset(int operand, int64_t result) const {
    if (rank == 1) return group[operand].quotient(result) * stride[operand][0];
    int64_t sum = group[operand].quotient(size[0].take(result)) * stride[operand][0];
#pragma unroll 1
    for (int axis = 1; axis < rank; axis++) sum += size[axis].take(result) * stride[operand][axis];
    return sum;
  }
};

// awaitEarlier waits for the kernel before this one, and lets the next be placed.
DEVICE void awaitEarlier() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}
