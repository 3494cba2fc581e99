// A tile of a half-precision product, on the tensor cores of sm_80 and later.
#pragma once

#include "blas/result.cuh"
#include "blas/stage.cuh"

// MmaTile is a thread's sums of a Rows×Cols tile. A warp takes up to 64 columns,
// so that it stores whole cache lines. A run is the sums of one instruction.
template <class T, int Rows, int Cols, int Threads> class MmaTile {
  static constexpr int kWarpCols = Cols < 64 ? Cols : 64, kWarpRows = Rows * Cols / kWarpCols / (Threads / kWarp);
  static constexpr int kDown = kWarpRows / 16, kAcross = kWarpCols / 8;  // instructions
  static_assert(kWarpRows % 16 == 0 && kWarpCols % 16 == 0, "a warp reads whole squares");

  static constexpr int kBytesOfA = Rows * kStageDepth * sizeof(T), kStageBytes = kBytesOfA + Cols * kStageDepth * sizeof(T);
  static constexpr int kMostBytes = 48 << 10;  // that a kernel may declare
  static constexpr int kStages = 4 * kStageBytes <= kMostBytes ? 4 : 3;

 public:
  using F = float;
  static constexpr int kRows = Rows, kCols = Cols, kThreads = Threads;
  static constexpr int kRun = 4, kRuns = kDown * kAcross;
  static constexpr bool kFillsShared = true;

  Pack<F, kRun> sums[kRuns] = {};

  // accumulate adds the terms from k to k+depth. While it multiplies one stage
  // all the others are on their way, and a step has one barrier.
  DEVICE void accumulate(const Operand<T>& a, Corner inA, const Operand<T>& b, Corner inB, int64_t k, int depth) {
    constexpr int kAhead = (kStages - 1) * kStageDepth;
    StageLoader<T, Rows, Threads> fromA(a, inA, k, depth);
    StageLoader<T, Cols, Threads> fromB(b, inB, k, depth);
    const bool aAlongK = a.alongK, bAlongK = b.alongK;
    const ReaderA as(aAlongK, warpRow());
    const ReaderB bs(bAlongK, warpCol());
    const uint32_t first = __cvta_generic_to_shared(memory());
    uint32_t stage = first;
#pragma unroll 1
    for (int done = -kAhead; done < depth; done += kStageDepth) {
      if (done >= 0) {
        await_copies<kStages - 2>();
        __syncthreads();
      }
      if (done + kAhead < depth) fromA.fetch(stage), fromB.fetch(stage + kBytesOfA);
      commit_copies();
      stage = stage == first + (kStages - 1) * kStageBytes ? first : stage + kStageBytes;
      if (done < 0) continue;
      if (aAlongK) {
        bAlongK ? multiply<true, true>(as, bs, stage) : multiply<true, false>(as, bs, stage);
      } else {
        bAlongK ? multiply<false, true>(as, bs, stage) : multiply<false, false>(as, bs, stage);
      }
    }
  }

  // row and col say where sum i of a thread is in the tile.
  static DEVICE int row(int i, uint32_t thread) { return warpRow(thread) + i / kRun / kAcross * 16 + i % kRun / 2 * 8 + thread % kWarp / 4; }
  static DEVICE int col(int i, uint32_t thread) { return warpCol(thread) + i / kRun % kAcross * 8 + thread % 4 * 2 + i % 2; }

  // store blends the window's part of the tile into c.
  DEVICE void store(const Result<T>& c, const Window& window) const {
    __syncthreads();
    withBlender(c, window, [&](const auto& blender) {
      if (c.width == kPack<T>) {
        storeBands<kPack<T>>(blender, window);
      } else if (c.width == 2) {
        storeBands<2>(blender, window);
      } else {
        storeBands<1>(blender, window);
      }
    });
  }

 private:
  using ReaderA = StageReader<Rows, true>;
  using ReaderB = StageReader<Cols, false>;

  // A Band is 16 rows of a warp's sums. A row has the first four of every eight
  // columns, then the second four. With the padding, packs move without conflicts.
  using Band = F[16][kWarpCols + 8];
  static DEVICE uint32_t inBand(uint32_t col) { return col % 8 / 4 * (kWarpCols / 2 + 4) + col / 8 * 4 + col % 4; }

  static DEVICE char* memory() {
    __shared__ __align__(128) char bytes[kStages * kStageBytes];
    return bytes;
  }

  static DEVICE int warpRow(uint32_t thread = threadIdx.x) { return thread / kWarp / (Cols / kWarpCols) * kWarpRows; }
  static DEVICE int warpCol(uint32_t thread = threadIdx.x) { return thread / kWarp % (Cols / kWarpCols) * kWarpCols; }

  template <bool AAlongK, bool BAlongK> DEVICE void multiply(const ReaderA& as, const ReaderB& bs, uint32_t stage) {
#pragma unroll
    for (int k = 0; k < kStageDepth; k += 16) {
      uint32_t u[kDown][4], v[4];
#pragma unroll
      for (int i = 0; i < kDown; i++) as.template read<AAlongK>(u[i], stage, 16 * i, k);
#pragma unroll
      for (int j = 0; j < kAcross; j += 2) {
        bs.template read<BAlongK>(v, stage + kBytesOfA, 8 * j, k);
#pragma unroll
        for (int i = 0; i < kDown; i++) {
          mma<T>(sums[i * kAcross + j].at, u[i], v[0], v[1]);
          mma<T>(sums[i * kAcross + j + 1].at, u[i], v[2], v[3]);
        }
      }
    }
  }

  // A lane holds only pairs of columns, so the sums pass through shared memory,
  // and leave in runs of Width.
  template <int Width, class Blender> DEVICE void storeBands(const Blender& blender, const Window& window) const {
    constexpr int kLanes = kWarpCols / Width < kWarp ? kWarpCols / Width : kWarp;  // in a row
    constexpr int kPiece = Width < 4 ? Width : 4, kUnroll = Width == kPack<T> ? 4 : 2;
    static_assert(Threads / kWarp * sizeof(Band) <= kStages * kStageBytes, "the bands fit where the stages were");
    Band& band = reinterpret_cast<Band*>(memory())[threadIdx.x / kWarp];
    const uint32_t lane = threadIdx.x % kWarp;
    const int rows = window.rows, cols = window.cols;
#pragma unroll
    for (int i = 0; i < kDown; i++) {
      F* const own = &band[lane / 4][inBand(lane % 4 * 2)];
#pragma unroll
      for (int j = 0; j < kAcross; j++) {
        const F* four = sums[i * kAcross + j].at;
        *reinterpret_cast<float2*>(own + inBand(8 * j)) = {four[0], four[1]};
        *reinterpret_cast<float2*>(own + inBand(8 * j) + sizeof(Band) / sizeof(F) / 2) = {four[2], four[3]};
      }
      __syncwarp();
#pragma unroll kUnroll
      for (int first = 0; first < 16; first += kWarp / kLanes) {
#pragma unroll
        for (int left = 0; left < kWarpCols; left += kLanes * Width) {
          const int line = first + lane / kLanes, along = left + lane % kLanes * Width;
          Pack<F, kPiece> run[Width / kPiece];
#pragma unroll
          for (int piece = 0; piece < Width / kPiece; piece++) {
            run[piece] = *reinterpret_cast<const Pack<F, kPiece>*>(&band[line][inBand(along) + inBand(piece * kPiece)]);
          }
          const int row = warpRow() + 16 * i + line, col = warpCol() + along;
          if (row < rows && col < cols) blender.template blend<Width>(row, col, reinterpret_cast<const F*>(run));
        }
      }
      __syncwarp();
    }
  }
};
