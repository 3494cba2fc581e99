// The walk over a matrix whose columns have parameters, and the join over its rows.
//
// Block:  a tile of columns, and a slab: groups of rows at a fixed stride.
//         Neighbouring blocks take neighbouring tiles of the same rows.
// Thread: N adjacent columns, which are one access. It keeps them for all its
//         rows, so their parameters and sums stay in registers.
//
// A block joins its threads in shared memory, and the last block of a tile to
// finish joins the slabs. Both go in a fixed order, so results repeat bit for bit.
//
// The launch takes a kernel whose N divides the width and the alignment of the rows.
#pragma once

#include "internal/kernel/arrival.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/ops/columnwise/cuda.go.cuh"

// Speed matters little in double, which goes one element at a time.
#define FOR_EACH_ACCESS(X) X(f32, 1) X(f32, 4) X(f64, 1) X(f16, 1) X(f16, 8) X(bf16, 1) X(bf16, 8)

struct Matrix {
  void* data;
  int64_t pitch;

  template <class T, int N> DEVICE Pack<T, N>& at(int64_t row, int64_t column) const {
    return *reinterpret_cast<Pack<T, N>*>(static_cast<T*>(data) + row * pitch + column);
  }
};

struct Tiling {
  int64_t rows, width;
  void* partials;      // [slabs, width, numbers] of the compute type
  unsigned* finished;  // one for each tile
  int32_t lanes;       // along a row; a power of two
  int32_t tiles;
  int64_t slabs;
};

// parameter returns an element of a vector that may be null.
template <class T> DEVICE Compute<T> parameter(const void* vector, int64_t i, Compute<T> otherwise) {
  return vector ? widen(static_cast<const T*>(vector)[i]) : otherwise;
}

// Walk is a thread's columns and rows. One past the width has column 0 and no rows.
template <int N> struct Walk {
  int64_t column, first, step;

  DEVICE Walk(const Tiling& t) {
    const int down = kThreads / t.lanes;
    column = (int64_t(blockIdx.x % t.tiles) * t.lanes + threadIdx.x % t.lanes) * N;
    first = int64_t(blockIdx.x / t.tiles) * down + threadIdx.x / t.lanes;
    step = t.slabs * down;
    if (column >= t.width) column = 0, first = t.rows;
  }
};

// Sums is a Part: K numbers, all zero for no rows, and a way to take in another.
template <class F, int K> struct Sums {
  using Number = F;
  static constexpr int kNumbers = K;
  F at[K];

  DEVICE void join(const Sums& other) { EACH(k, K) at[k] += other.at[k]; }
};

// joinRows calls done(column, total) once for each column in the grid. All the
// threads of a block must reach it.
template <class Part, int N, class Done> DEVICE void joinRows(const Tiling& t, const Part (&mine)[N], Done done) {
  static_assert((N == 1 ? kMostScalarLanes : kMostPackLanes) * N <= kThreads, "a thread joins each column of a tile");
  constexpr int K = Part::kNumbers;
  __shared__ Part parts[kThreads * N];
  const int columns = t.lanes * N, tile = blockIdx.x % t.tiles;
  const int64_t column = int64_t(tile) * columns + threadIdx.x % columns;
  const bool inside = column < t.width, leads = inside && int(threadIdx.x) < columns;
  auto joinShared = [&](int count) {
    Part total = {};
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += columns) total.join(parts[i]);
    return total;
  };
  auto partial = [&](int64_t slab) { return static_cast<volatile typename Part::Number*>(t.partials) + (slab * t.width + column) * K; };

  EACH(i, N) parts[threadIdx.x * N + i] = mine[i];
  __syncthreads();
  if (leads) {
    const Part total = joinShared(kThreads * N);
    EACH(k, K) partial(blockIdx.x / t.tiles)[k] = total.at[k];
  }
  if (!blockArrivesLast(t.finished + tile, t.slabs - 1)) return;

  constexpr int kInFlight = K == 1 ? 8 : 4;
  const int groups = kThreads / columns;
  Part total = {};
#pragma unroll 1
  for (int slab = threadIdx.x / columns; inside && slab < t.slabs; slab += kInFlight * groups) {
    Part some[kInFlight] = {};
    EACH(i, kInFlight) {
      if (slab + i * groups < t.slabs) EACH(k, K) some[i].at[k] = partial(slab + i * groups)[k];
    }
    EACH(i, kInFlight) total.join(some[i]);
  }
  parts[threadIdx.x] = total;
  __syncthreads();
  if (leads) done(column, joinShared(kThreads));
}
