// How an operand of a product gets from global to shared memory.
//
// Both operands are seen as rows by k: a as it is, and b transposed. A slab is
// the part that a tile needs for one step: its rows, by 16 terms, or 8 in
// float64.
#pragma once

#include "internal/kernel/common.cuh"

// Operand is operand in cuda.go. Steps are in elements.
template <class T> struct Operand {
  const T* data;
  int64_t rows, rowStep, kStep;
  bool alongK;       // adjacent lanes read along k, and not down the rows,
  uint8_t alignment;  // in lines that start on a run of kPack<T>, 2 or 1 adjacent elements
  bool packed;        // and are whole packs
};

// Corner is where a tile's sums start in an operand.
struct Corner {
  int64_t item, row;  // the offset of the matrix, and a row of it
};

// storeShared stores a pack in one access. The compiler splits a plain store
// that has an element in common with another branch's, and the parts conflict.
template <class T, int N> DEVICE void storeShared(T* to, Pack<T, N> pack) {
#if __CUDA_ARCH__ >= 750
  if constexpr (sizeof pack == sizeof(int4)) {
    int4 bits;
    memcpy(&bits, &pack, sizeof bits);
    asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(uint32_t(__cvta_generic_to_shared(to))),
                 "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w) : "memory");
    return;
  }
#endif
  *reinterpret_cast<Pack<T, N>*>(to) = pack;
}

// Slab holds the widened elements with the rows adjacent, as FmaTile reads them.
template <class T, int Rows> struct alignas(16) Slab {
  using F = Compute<T>;
  static constexpr int kRows = Rows;
  static constexpr int kDepth = 64 / sizeof(F);

  // The padding of each k, and the skew after eight, send the stores of a warp
  // that transposes packs to 32 different banks.
  static constexpr int kPitch = kRows + kPack<F>;
  static constexpr int kSkew = 2 * kPack<T>;

  F at[kDepth * kPitch + kSkew];

  static DEVICE int offset(int row, int k) { return k * kPitch + k / 8 * kSkew + row; }
};

// SlabLoader is one thread's share of copying an operand's slabs, in order of k.
// fetch starts the loads and stash waits for them, so arithmetic between the two
// hides their latency. What lies outside the operand becomes 0.
//
// The order in memory is a branch that the whole grid takes alike. That costs a
// few instructions a step; template arguments would cost 16 times the kernels.
template <class T, class Slab, int kThreads> class SlabLoader {
  using F = Compute<T>;

  // Walk lays the threads over a slab. A line runs the way that lanes read, and
  // a thread takes Width elements at the same place in every kStride-th line.
  template <bool AlongK, int Width> struct Walk {
    static constexpr bool kAlongK = AlongK;
    static constexpr int kWidth = Width;
    static constexpr int kLines = AlongK ? Slab::kRows : Slab::kDepth;
    static constexpr int kLanes = (AlongK ? Slab::kDepth : Slab::kRows) / Width;
    static constexpr int kStride = kThreads / kLanes;
    static constexpr int kPasses = (kLines + kStride - 1) / kStride;
    static constexpr int kRowStride = AlongK ? kStride : 0, kKStride = AlongK ? 0 : kStride;
    static_assert(kThreads % kLanes == 0, "a pass is whole lines");

    // A small slab has fewer packs than the block has threads.
    static DEVICE bool idle() { return kLines < kStride && threadIdx.x >= kLines * kLanes; }
  };

  template <class Body> DEVICE void withWalk(Body body) {
    if (from.packed) {
      from.alongK ? body(Walk<true, kPack<T>>()) : body(Walk<false, kPack<T>>());
    } else {
      from.alongK ? body(Walk<true, 1>()) : body(Walk<false, 1>());
    }
  }

  // read starts the loads of the thread's elements whose k is within kLeft of its first.
  DEVICE void read(int kLeft) {
    withWalk([&](auto walk) {
      using W = decltype(walk);
      using Run = Pack<T, W::kWidth>;
      const T* source = next;
#pragma unroll
      for (int pass = 0; pass < W::kPasses; pass++) {
        Run run = {};
        if (pass * W::kRowStride < rowsLeft && pass * W::kKStride < kLeft) run = *reinterpret_cast<const Run*>(source);
#pragma unroll
        for (int i = 0; i < W::kWidth; i++) held[pass * W::kWidth + i] = run.at[i];
        source += W::kRowStride * from.rowStep + W::kKStride * from.kStep;
      }
    });
  }

  const Operand<T>& from;
  const T* next;  // the thread's first element of the next slab,
  int place;      // and its offset in a Slab
  int rowsLeft;  // from its row to the end of the tile or the operand
  T held[Walk<true, kPack<T>>::kPasses * kPack<T>];

 public:
  // The constructor fetches the first slab, which starts at firstRow and
  // firstK of the matrix at item. Only this one may have fewer than kDepth
  // terms, which keeps tests of k out of the loop.
  DEVICE SlabLoader(const Operand<T>& from, int64_t item, int64_t firstRow, int64_t firstK, int terms) : from(from) {
    int row, k;
    withWalk([&](auto walk) {
      using W = decltype(walk);
      int line = threadIdx.x / W::kLanes, along = threadIdx.x % W::kLanes * W::kWidth;
      row = W::idle() ? Slab::kRows : W::kAlongK ? line : along;
      k = W::kAlongK ? along : line;
    });
    next = from.data + item + (firstRow + row) * from.rowStep + (firstK + k) * from.kStep;
    place = Slab::offset(row, k);
    rowsLeft = min(from.rows - firstRow, int64_t(Slab::kRows)) - row;
    read(terms - k);
    next += terms * from.kStep;
  }

  DEVICE void fetch() {
    read(Slab::kDepth);
    next += Slab::kDepth * from.kStep;
  }

  DEVICE void stash(Slab& slab) {
    withWalk([&](auto walk) {
      using W = decltype(walk);
      constexpr int kRun = W::kAlongK || W::kWidth == 1 ? 1 : kPack<F>;
      if (W::idle()) return;
#pragma unroll
      for (int pass = 0; pass < W::kPasses; pass++) {
        F* to = slab.at + place + Slab::offset(pass * W::kRowStride, pass * W::kKStride);
#pragma unroll
        for (int i = 0; i < W::kWidth; i += kRun) {
          Pack<F, kRun> run;
#pragma unroll
          for (int j = 0; j < kRun; j++) run.at[j] = widen(held[pass * W::kWidth + i + j]);
          storeShared(to + (W::kAlongK ? i * Slab::kPitch : i), run);
        }
      }
    });
  }
};
