// The tiles of a mask that is made on the device, and how a block lists those of a row block.
#pragma once

#include "attention/internal/masks/survey.go.cuh"
#include "attention/internal/tiling/tiling.go.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/kernel/scan.cuh"

// ones has those of the bits from lo up to hi that exist.
DEVICE uint32_t ones(int32_t lo, int32_t hi) { return __funnelshift_lc(0, ~0u, max(lo, 0)) & ~__funnelshift_lc(0, ~0u, max(hi, 0)); }

// Piece is neighbouring tiles of a band of queries that have one shape.
struct alignas(8) Piece {
  uint32_t col, shape;
};

struct Survey {
  uint32_t* occupied;     // [plane][32 columns of tiles][band]: a bit for each tile that has entries
  Piece* pieces;          // [plane][band][room], from left to right. They cover those tiles
  uint32_t* pieceCounts;  // [plane][band]
  uint32_t rows, keys, bands, room;

  DEVICE uint32_t cols() const { return (keys + kSide - 1) / kSide; }
  DEVICE uint32_t words() const { return (cols() + 31) / 32; }
  DEVICE uint32_t& word(uint32_t plane, uint32_t band, uint32_t word) const { return occupied[(uint64_t(plane) * words() + word) * bands + band]; }

  DEVICE bool has(uint32_t plane, uint32_t band, uint32_t col) const { return band < bands && col < cols() && word(plane, band, col / 32) >> col % 32 & 1; }

  DEVICE uint32_t shape(uint32_t plane, uint32_t band, uint32_t col) const {
    if (!has(plane, band, col)) return kEmpty;
    const Piece* piece = pieces + (plane * bands + band) * room;
    for (uint32_t n = pieceCounts[plane * bands + band]; n > 1; n -= n / 2) {
      if (piece[n / 2].col <= col) piece += n / 2;
    }
    return piece->shape;
  }
};
SAME_LAYOUT(SurveyArgs, Survey);

struct List {
  uint32_t* items;
  const uint32_t* shapes;
  uint32_t* tally;  // the items that are taken, and the most that a row block has

  // take gives all the threads of a block the first of so many items. Which those are depends on
  // the order of the blocks, and no result does.
  DEVICE uint32_t take(uint32_t count) const {
    __shared__ uint32_t first;
    if (threadIdx.x == 0) first = atomicAdd(tally, count), atomicMax(tally + 1, count);
    __syncthreads();
    return first;
  }
};
SAME_LAYOUT(List, List);

// Lister goes through the columns of tiles in some bands of a plane, or of its transpose. Its
// methods are for the whole block, whose threads take a column each.
struct Lister {
  const Survey& survey;
  bool transposed;
  uint32_t plane, firstBand, bands;

  DEVICE uint32_t cols() const { return transposed ? survey.bands : survey.cols(); }

  DEVICE uint32_t shape(uint32_t band, uint32_t col) const {
    return transposed ? survey.shape(plane, col, firstBand + band) : survey.shape(plane, firstBand + band, col);
  }

  DEVICE bool has(uint32_t col) const {
    bool any = false;
    for (uint32_t band = firstBand; band < firstBand + bands; band++) any |= transposed ? survey.has(plane, col, band) : survey.has(plane, band, col);
    return any;
  }

  // count returns how many columns have entries.
  DEVICE uint32_t count() const {
    uint32_t own = 0;
#pragma unroll 4
    for (uint32_t col = threadIdx.x; col < cols(); col += kListThreads) own += has(col);
    __syncthreads();
    return groupPrefix(own, kListThreads).total;
  }

  // each has a thread call f with each of those columns, and its place among them. It returns their number.
  template <class F> DEVICE uint32_t each(F f) const {
    uint32_t before = 0;
    for (uint32_t col = threadIdx.x; col - threadIdx.x < cols(); col += kListThreads) {
      const bool listed = has(col);
      if (!__syncthreads_or(listed)) continue;
      const Prefix<uint32_t> place = groupPrefix(uint32_t(listed), kListThreads);
      if (listed) f(col, before + place.before);
      before += place.total;
    }
    return before;
  }
};
