// A tile of a product on the ordinary arithmetic units, for any type.
#pragma once

#include "blas/result.cuh"
#include "blas/slab.cuh"

// FmaTile is a thread's ThreadRows×ThreadCols sums of a Rows×Cols tile.
// It holds them as runs, each a few adjacent columns of one row.
template <class T, int Rows, int Cols, int ThreadRows, int ThreadCols> class FmaTile {
 public:
  using F = Compute<T>;
  static constexpr int kRows = Rows, kCols = Cols;
  static constexpr int kThreads = Rows / ThreadRows * (Cols / ThreadCols);
  static constexpr int kRun = kPack<F>, kRuns = ThreadRows * ThreadCols / kRun;
  static constexpr bool kFillsShared = false;
  using Run = Pack<F, kRun>;

  Run sums[kRuns] = {};

  // accumulate adds the terms from k to k+depth. While it multiplies one pair of
  // slabs the next is on its way to the other buffer, so a step has one barrier.
  // It has at least one step.
  DEVICE void accumulate(const Operand<T>& a, Corner inA, const Operand<T>& b, Corner inB, int64_t k, int depth) {
    constexpr int kDepth = SlabA::kDepth;
    __shared__ struct {
      SlabA a;
      SlabB b;
    } slabs[2];

    int terms = (depth - 1) % kDepth + 1;
    SlabLoader<T, SlabA, kThreads> fromA(a, inA.item, inA.row, k, terms);
    SlabLoader<T, SlabB, kThreads> fromB(b, inB.item, inB.row, k, terms);
    for (int stepsLeft = (depth - 1) / kDepth; stepsLeft >= 0; stepsLeft--, terms = kDepth) {
      auto& now = slabs[stepsLeft & 1];
      fromA.stash(now.a), fromB.stash(now.b);
      __syncthreads();
      if (stepsLeft > 0) fromA.fetch(), fromB.fetch();
      if (terms == kDepth) {
        multiply<kDepth>(now.a, now.b, 0);
      } else {
#pragma unroll 1
        for (int first = 0; first < terms; first += kLeastDepth) multiply<kLeastDepth>(now.a, now.b, first);
      }
    }
  }

  // row and col say where sum i of a thread is in the tile.
  static DEVICE int row(int i, uint32_t thread) { return threadRow(i / ThreadCols, thread); }
  static DEVICE int col(int i, uint32_t thread) { return threadCol(i % ThreadCols, thread) + i % kRun; }

  // store blends the window's part of the tile into c.
  DEVICE void store(const Result<T>& c, const Window& window) const {
    const int rows = window.rows, cols = window.cols;
    auto eachRun = [&](auto body) {
#pragma unroll
      for (int run = 0; run < kRuns; run++) {
        const int i = row(run * kRun, threadIdx.x), j = col(run * kRun, threadIdx.x);
        if (i < rows && j < cols) body(i, j, sums[run].at);
      }
    };
    withBlender(c, window, [&](const auto& blender) {
      if (c.width == kPack<T>) return eachRun([&](int row, int col, const F* run) { blender.template blend<kRun>(row, col, run); });
      eachRun([&](int row, int col, const F* run) {
#pragma unroll
        for (int i = 0; i < kRun; i++) {
          if (col + i < cols) blender.template blend<1>(row, col + i, run + i);
        }
      });
    });
  }

 private:
  using SlabA = Slab<T, Rows>;
  using SlabB = Slab<T, Cols>;
  static constexpr int kLeastDepth = 4;  // that multiply takes

  // multiply adds the terms from first to first+kDepth.
  template <int kDepth> DEVICE void multiply(const SlabA& a, const SlabB& b, int first) {
    const F* as = a.at + SlabA::offset(0, first);
    const F* bs = b.at + SlabB::offset(0, first);
#pragma unroll
    for (int k = 0; k < kDepth; k++) {
      Run u[ThreadRows / kRun], v[kRunsAcross];
#pragma unroll
      for (int i = 0; i < ThreadRows; i += kRun) u[i / kRun] = *reinterpret_cast<const Run*>(as + SlabA::offset(threadRow(i), k));
#pragma unroll
      for (int j = 0; j < ThreadCols; j += kRun) v[j / kRun] = *reinterpret_cast<const Run*>(bs + SlabB::offset(threadCol(j), k));
#pragma unroll
      for (int j = 0; j < ThreadCols; j++) {
#pragma unroll
        for (int i = 0; i < ThreadRows; i++) {
          F& sum = sums[i * kRunsAcross + j / kRun].at[j % kRun];
          sum = fma(u[i / kRun].at[i % kRun], v[j / kRun].at[j % kRun], sum);
        }
      }
    }
  }

  static constexpr int kDown = Rows / ThreadRows, kAcross = Cols / ThreadCols;  // threads
  static constexpr int kRunsAcross = ThreadCols / kRun;
  static_assert(ThreadRows % kRun == 0 && ThreadCols % kRun == 0, "a thread reads whole packs");
  static_assert(kThreads % kWarp == 0 && kDown % 2 == 0, "threads come in warps, and in pairs of rows");

  // Threads interleave by packs, so a warp reads adjacent banks. Each four lanes
  // form a square: they read two packs of either slab, and shared memory then
  // serves half a warp at a time instead of a quarter.
  static DEVICE int threadRow(int i, uint32_t thread = threadIdx.x) {
    return (i / kRun * kDown + thread / (2 * kAcross) * 2 + thread % 2) * kRun + i % kRun;
  }
  static DEVICE int threadCol(int j, uint32_t thread = threadIdx.x) { return (j / kRun * kAcross + thread / 2 % kAcross) * kRun; }
};
