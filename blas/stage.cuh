// How a half-precision operand gets from global memory to the tensor cores. It stays
// in the order that it has in memory, and ldmatrix transposes it if need be.
#pragma once

#include "blas/slab.cuh"
#include "internal/kernel/ampere.cuh"

constexpr int kStageDepth = 32;

// Stage places Rows by kStageDepth elements in shared memory, as lines that run
// the way they do in global memory. The packs of a line are permuted, so that
// the same pack of eight neighbouring lines lies in eight different banks.
template <int Rows, bool AlongK> struct Stage {
  static constexpr bool kAlongK = AlongK;
  static constexpr int kLines = AlongK ? Rows : kStageDepth, kLength = AlongK ? kStageDepth : Rows;
  static constexpr int kPacks = kLength < 64 ? kLength / 8 : 8;  // that are permuted together

  // offset is in bytes.
  static DEVICE uint32_t offset(uint32_t line, uint32_t along) {
    return 2 * (line * kLength + (along ^ line / (8 / kPacks) % kPacks * 8));
  }

  // moved returns the address so many lines and elements further. They must have
  // no bit in common with those of the address.
  static DEVICE uint32_t moved(uint32_t address, int lines, int along) {
    const uint32_t by = offset(lines, along);
    return (address ^ by % 128) + by / 128 * 128;
  }
};

// StageLoader is one thread's share of copying an operand's stages, in order of
// k. What lies outside the operand becomes 0.
template <class T, int Rows, int kThreads> class StageLoader {
  // A thread takes Width elements at the same place in every kStride-th line.
  template <bool AlongK, int Width> struct Walk : Stage<Rows, AlongK> {
    static constexpr int kWidth = Width, kLanes = Walk::kLength / Width, kStride = kThreads / kLanes;
    static constexpr int kPasses = (Walk::kLines + kStride - 1) / kStride;
    static_assert(kThreads % kLanes == 0, "a pass is whole lines");

    static DEVICE int line() { return threadIdx.x / kLanes; }
    static DEVICE int along() { return threadIdx.x % kLanes * Width; }
    static DEVICE bool idle() { return Walk::kLines < kStride && line() >= Walk::kLines; }
  };

  template <class Body> DEVICE void withWalk(Body body) const {
    if (alignment == kPack<T>) {
      alongK ? body(Walk<true, kPack<T>>()) : body(Walk<false, kPack<T>>());
    } else if (alignment == 2) {
      alongK ? body(Walk<true, 2>()) : body(Walk<false, 2>());
    } else {
      alongK ? body(Walk<true, 1>()) : body(Walk<false, 1>());
    }
  }

  // Single elements are too small for cp.async, and pass through registers.
  template <class W> DEVICE void copyElements(uint32_t to, int lines) const {
    constexpr int kBatch = W::kPasses < 16 ? W::kPasses : 16;
    const T* source = next;
#pragma unroll 1
    for (int first = 0; first < W::kLines; first += kBatch * W::kStride) {
      uint16_t held[kBatch];
#pragma unroll
      for (int i = 0; i < kBatch; i++, source += passStep) {
        held[i] = i * W::kStride < lines - first ? __ldg(reinterpret_cast<const uint16_t*>(source)) : 0;
      }
#pragma unroll
      for (int i = 0; i < kBatch; i++) {
        asm volatile("st.shared.b16 [%0], %1;" ::"r"(W::moved(to + 2 * first * W::kLength, i * W::kStride, 0)), "h"(held[i]));
      }
    }
  }

  const Operand<T>& from;
  const bool alongK;
  const int alignment;
  const T* next;      // the thread's first element of the next stage,
  uint32_t place;     // and its offset in a Stage
  int64_t passStep;  // in the operand
  int rowsLeft;      // from the thread's row to the end of the tile or the operand
  int kLeft;         // and from its k to the end of the sum

 public:
  DEVICE StageLoader(const Operand<T>& from, Corner corner, int64_t firstK, int terms)
      : from(from), alongK(from.alongK), alignment(from.alignment) {
    int row, k, stride;
    withWalk([&](auto walk) {
      using W = decltype(walk);
      row = W::kAlongK ? W::line() : W::along(), k = W::kAlongK ? W::along() : W::line();
      place = W::offset(W::line(), W::along());
      stride = W::kStride;
    });
    next = from.data + corner.item + (corner.row + row) * from.rowStep + (firstK + k) * from.kStep;
    passStep = stride * (alongK ? from.rowStep : from.kStep);
    rowsLeft = min(from.rows - corner.row, int64_t(Rows)) - row;
    kLeft = terms - k;
  }

  // fetch starts to copy the next stage to the given address.
  DEVICE void fetch(uint32_t stage) {
    withWalk([&](auto walk) {
      using W = decltype(walk);
      if (W::idle()) return;
      const int length = min(W::kAlongK ? kLeft : rowsLeft, W::kWidth);
      const int lines = length <= 0 ? 0 : W::kAlongK ? rowsLeft : kLeft;
      if constexpr (W::kWidth == 1) {
        copyElements<W>(stage + place, lines);
      } else {
        const T* source = next;
#pragma unroll
        for (int line = 0; line < W::kLines; line += W::kStride, source += passStep) {
          copy_async<2 * W::kWidth>(W::moved(stage + place, line, 0), source, line < lines ? 2 * length : 0);
        }
      }
    });
    next += kStageDepth * from.kStep, kLeft -= kStageDepth;
  }
};

// StageReader is one lane's share of reading squares of 16 rows by 16 terms, as
// four quarters. Those of a go down the rows first, and those of b along k.
template <int Rows, bool kDownFirst> class StageReader {
  uint32_t place;

 public:
  DEVICE StageReader(bool alongK, int firstRow) {
    const int line = threadIdx.x % 8, minor = threadIdx.x & 8, major = threadIdx.x / 2 & 8;
    const int row = firstRow + (kDownFirst ? minor : major), k = kDownFirst ? major : minor;
    place = alongK ? Stage<Rows, true>::offset(row + line, k) : Stage<Rows, false>::offset(k + line, row);
  }

  template <bool AlongK> DEVICE void read(uint32_t (&to)[4], uint32_t stage, int row, int k) const {
    load_square<!AlongK>(to, Stage<Rows, AlongK>::moved(stage + place, AlongK ? row : k, AlongK ? k : row));
  }
};
