// The last-block protocol: each block stores its partial result and counts its
// arrival, and the last to arrive combines them all. No block waits for another,
// and the order of the sum does not depend on which one is last.
//
// A counter starts at zero, as those of core.Call.Counters do, and the last arrival
// wraps it back to zero. `others` is the number of blocks that count in it, less one.
// The last block must read the partial results past L1, by __ldcg or as volatile.
#pragma once

#include "internal/kernel/common.cuh"

DEVICE bool countsLast(uint32_t* arrivals, uint32_t others) { return atomicInc(arrivals, others) == others; }

// threadArrivesLast is called by one thread of each block, after its own accesses.
// With a null counter no block is last.
DEVICE bool threadArrivesLast(uint32_t* arrivals, uint32_t others) {
  __threadfence();
  return arrivals && countsLast(arrivals, others);
}

// Writers says which threads of a block have stored its partial result.
enum class Writers { kAll, kFirstThread };

// blockArrivesLast is called by all threads, and is a barrier. Where it is true they
// all see the stores of the other blocks.
template <Writers kWriters = Writers::kAll> DEVICE bool blockArrivesLast(uint32_t* arrivals, uint32_t others) {
  if constexpr (kWriters == Writers::kAll) {
    __threadfence();
    __syncthreads();
  }
  if (!__syncthreads_or(threadIdx.x == 0 && (kWriters == Writers::kAll ? countsLast(arrivals, others) : threadArrivesLast(arrivals, others)))) {
    return false;
  }
  __threadfence();
  return true;
}

// releaseArrival is threadArrivesLast for a kernel whose other warps are still at
// work: unlike __threadfence, it does not invalidate the L1 cache that they use.
DEVICE bool releaseArrival(uint32_t* arrivals, uint32_t others) {
#if __CUDA_ARCH__ >= 800
  uint32_t before;
  asm volatile("atom.release.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(before) : "l"(arrivals), "r"(others) : "memory");
  return before == others;
#else
  __threadfence();
  return countsLast(arrivals, others);
#endif
}

// acquireArrivals follows the last releaseArrival, and makes the others' stores visible.
DEVICE void acquireArrivals() {
#if __CUDA_ARCH__ >= 900
  asm volatile("fence.acquire.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}
