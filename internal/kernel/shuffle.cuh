// Reductions over lane groups by butterfly shuffles. A group is a power of two of
// adjacent lanes, and the whole warp must make each call. The direction of a
// butterfly fixes the order of a sum, and so its bits.
#pragma once

#include <type_traits>

#include "internal/kernel/common.cuh"

struct Plus {
  template <class V> DEVICE V operator()(V a, V b) const { return a + b; }
};

struct Larger {
  template <class F> DEVICE F operator()(F a, F b) const { return fmax(a, b); }
};

// butterfly is one step: it combines v with that of the lane at the given XOR distance.
template <class V, class Op = Plus> DEVICE V butterfly(V v, int distance, Op op = {}) { return op(v, __shfl_xor_sync(kAllLanes, v, distance)); }

// allReduce gives every lane the reduction over its group, farthest lanes first.
template <class V, class Op = Plus> DEVICE V allReduce(V v, int lanes, Op op = {}) {
  for (int d = lanes / 2; d > 0; d /= 2) v = butterfly(v, d, op);
  return v;
}

// allReduceUp is allReduce with the nearest lanes first. It takes in only the lanes
// that are a multiple of `nearest` away.
template <class V, class Op = Plus> DEVICE V allReduceUp(V v, int nearest, int lanes, Op op = {}) {
  for (int d = nearest; d < lanes; d *= 2) v = butterfly(v, d, op);
  return v;
}

// reduceScatter sums each of N values over a group of N lanes, in N − 1 shuffles.
// Lane i gets the sum of value i.
template <class F, int N> DEVICE F reduceScatter(F (&values)[N]) {
#pragma unroll
  for (int half = N / 2; half > 0; half /= 2) {
    const bool upper = threadIdx.x & half;
#pragma unroll
    for (int j = 0; j < half; j++) {
      const F kept = upper ? values[j + half] : values[j], sent = upper ? values[j] : values[j + half];
      values[j] = kept + __shfl_xor_sync(kAllLanes, sent, half);
    }
  }
  return values[0];
}

// blockSum gives thread 0 the sum of each value over the block. Two calls need a
// barrier between them.
template <int kBlockThreads, class... F> DEVICE void blockSum(F&... values) {
  __shared__ std::common_type_t<F...> ofWarps[sizeof...(F)][kBlockThreads / kWarp];
  ((values = allReduce(values, kWarp)), ...);
  if (int i = 0; threadIdx.x % kWarp == 0) ((ofWarps[i++][threadIdx.x / kWarp] = values), ...);
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int warp = 1; warp < kBlockThreads / kWarp; warp++) {
    int i = 0;
    ((values += ofWarps[i++][warp]), ...);
  }
}
