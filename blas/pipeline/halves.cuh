// The consumers for half precision, whose wgmma reads the stages as they are.
#pragma once

#include "blas/pipeline/args.cuh"
#include "blas/pipeline/storage.cuh"

template <class S> struct HalfConsumer {
  using T = typename S::T;
  const PipelineArgs<T>& args;
  const int warp;
  decltype(S::stageRing()) ring = S::stageRing();

  // release tells the loaders of all the cluster that the warp is done with a stage.
  DEVICE void release(uint32_t barrier) const {
    if (args.cluster == 1) return arriveAsWarp(barrier);
    if (laneIndex() < args.cluster) arriveInBlock(barrier, laneIndex());
  }

  DEVICE void multiply(float (&sums)[S::kCols / 2], const Job<T>& job) {
    const int terms = uniform(job.terms);
    if (terms == 0 || uniform(job.sides[0].rows) <= warp / 4 * 64) {
      for (int first = 0; first < terms; first += S::kDepth, ring.advance()) ring.awaitFull(), release(ring.empty());
      return;
    }
    const bool narrow = S::kCols == 256 && uniform(job.sides[1].rows) <= 128;
    withMajors(job, [&](auto a, auto b) { narrow ? steps<a, b, S::kCols / 2>(sums, terms) : steps<a, b, S::kCols>(sums, terms); });
  }

  // descriptor names 16 terms of a stage's boxes. It holds no block's number, as an address in a cluster does.
  template <Major M> static DEVICE uint64_t descriptor(uint32_t boxes, int term) {
    constexpr uint32_t kInBlock = (1 << 18) - 1;
    return matrixDescriptor(boxes & kInBlock, S::kBoxBytes) + term * (M == Major::K ? sizeof(T) : kLineBytes) / 16;
  }

  template <Major A, Major B, int Cols> DEVICE void steps(float (&sums)[S::kCols / 2], int terms) {
    const bool copied = !args.mapped[0] || !args.mapped[1];
    uint32_t before = 0;
    fenceRegisters(sums);
#pragma unroll 1
    for (int first = 0; first < terms; first += S::kDepth, ring.advance()) {
      ring.awaitFull();
      if (copied || (args.members == kByTerms && terms - first < S::kDepth)) fenceAsyncProxy();
      const uint32_t a = S::stage(ring.slot, 0) + warp / 4 * S::kBoxBytes, b = S::stage(ring.slot, 1);
      wgmmaFence();
#pragma unroll
      for (int k = 0; k < S::kDepth; k += 16) wgmma<T, Cols, A, B>(sums, descriptor<A>(a, k), descriptor<B>(b, k), true);
      wgmmaCommit();
      wgmmaWait<1>(sums);
      if (first > 0) release(before);
      before = ring.empty();
    }
    wgmmaWait<0>(sums);
    release(before);
  }
};
