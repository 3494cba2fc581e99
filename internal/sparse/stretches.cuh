// A prefix sum within a kernel that computes its terms and uses its results, so that neither is stored.
//
// Block:  a stretch of the terms, a tile at a time. If there are several blocks, a first
//         launch leaves the sum of each stretch.
// Thread: a few adjacent terms of the tile.
#pragma once

#include "internal/kernel/scan.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/sparse/stretches.go.cuh"

// Stretches is sparse.stretches. The whole block makes each call.
struct Stretches {
  int64_t* sums;  // null if there is one block
  int64_t n, each;

  DEVICE static Stretches one(int64_t n) { return {nullptr, n, n}; }
  DEVICE uint32_t first() const { return min(blockIdx.x * each, n); }
  DEVICE uint32_t end() const { return min((blockIdx.x + 1) * each, n); }

  // sum is the first launch.
  template <class Term> DEVICE void sum(Term term) const {
    decltype(term(0)) own = 0;
#pragma unroll 4
    for (uint32_t i = first() + threadIdx.x; i < end(); i += kStretchThreads) own += term(i);
    const auto total = groupPrefix(own, kStretchThreads).total;
    if (threadIdx.x == 0) sums[blockIdx.x] = total;
  }

  // scan calls visit(i, the sum before i, term(i)) for the stretch, and returns the sum of all terms.
  // A barrier lies before the first visit and after the last. Whole warps visit, so i may be past end().
  template <class Term, class Visit> DEVICE auto scan(Term term, Visit visit) const {
    using V = decltype(term(0));
    constexpr int kOwn = kStretchTile / kStretchThreads;
    __shared__ V ofEarlierBlocks;
    V before = 0, total = 0;
    if (sums) {
      const Prefix<V> blocks = groupPrefix(threadIdx.x < gridDim.x ? V(sums[threadIdx.x]) : V(0), kStretchThreads);
      if (threadIdx.x == blockIdx.x) ofEarlierBlocks = blocks.before;
      __syncthreads();
      before = ofEarlierBlocks, total = blocks.total;
    }
    const uint32_t stop = end();
    for (uint32_t tile = first(); tile < stop; tile += kStretchTile) {
      // A short tile is spread over more warps.
      const uint32_t own = min((stop - tile + kStretchThreads - 1) / kStretchThreads, kOwn), i = tile + threadIdx.x * own;
      V terms[kOwn], sum = 0;
      EACH(k, kOwn) terms[k] = k < own && i + k < stop ? term(i + k) : 0, sum += terms[k];
      const Prefix<V> threads = groupPrefix(sum, kStretchThreads);
      sum = before + threads.before, before += threads.total;
      EACH(k, kOwn) if (k < own) visit(i + k, sum, terms[k]), sum += terms[k];
      __syncthreads();
    }
    return sums ? total : before;
  }
};
