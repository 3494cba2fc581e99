// Prefix sums over groups of adjacent threads, in a fixed order.
#pragma once

#include "internal/kernel/common.cuh"

// Prefix is the sum over the earlier threads of a group, and over all of them.
template <class V> struct Prefix {
  V before, total;
};

// lanePrefix is for groups of a power of two of lanes. The whole warp makes the call.
template <class V> DEVICE Prefix<V> lanePrefix(V v, int lanes) {
  const int lane = threadIdx.x & (lanes - 1);
  for (int d = 1; d < lanes; d *= 2) {
    const V below = __shfl_up_sync(kAllLanes, v, d, lanes);
    if (lane >= d) v += below;
  }
  const V before = __shfl_up_sync(kAllLanes, v, 1, lanes);
  return {lane > 0 ? before : V(0), __shfl_sync(kAllLanes, v, lanes - 1, lanes)};
}

// groupPrefix also takes groups of several whole warps. The whole block makes the
// call, and two calls need a barrier between them.
template <class V> DEVICE Prefix<V> groupPrefix(V v, int threads) {
  __shared__ V ofWarps[kWarp];
  if (threads <= kWarp) return lanePrefix(v, threads);
  const int lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp, warps = threads / kWarp, place = warp % warps;
  const Prefix<V> inWarp = lanePrefix(v, kWarp);
  if (lane == 0) ofWarps[warp] = inWarp.total;
  __syncthreads();
  const Prefix<V> ofWarp = lanePrefix(lane < warps ? ofWarps[warp - place + lane] : V(0), kWarp);
  return {__shfl_sync(kAllLanes, ofWarp.before, place) + inWarp.before, ofWarp.total};
}
