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

// Hull is the columns of tiles from a band's first entry to its last, and the number of its pieces.
struct alignas(16) Hull {
  uint32_t first, end, pieces, unused;
};

struct Survey {
  Hull* hulls;         // [plane][band]
  uint32_t* occupied;  // [plane][32 columns of tiles][band]: within the hull, a bit for each tile that has entries
  Piece* pieces;       // [plane][band][room], from left to right. They cover those tiles
  uint32_t rows, keys, bands, room;

  DEVICE uint32_t cols() const { return (keys + kSide - 1) / kSide; }
  DEVICE Hull hull(uint32_t plane, uint32_t band) const { return band < bands ? hulls[plane * bands + band] : Hull{}; }
  DEVICE uint32_t& word(uint32_t plane, uint32_t band, uint32_t word) const { return occupied[(uint64_t(plane) * ((cols() + 31) / 32) + word) * bands + band]; }

  DEVICE bool has(uint32_t plane, uint32_t band, uint32_t col) const {
    const Hull h = hull(plane, band);
    return h.first <= col && col < h.end && word(plane, band, col / 32) >> col % 32 & 1;
  }

  DEVICE uint32_t shape(uint32_t plane, uint32_t band, uint32_t col) const {
    if (!has(plane, band, col)) return kEmpty;
    const Piece* piece = pieces + (plane * bands + band) * room;
    for (uint32_t n = hull(plane, band).pieces; n > 1; n -= n / 2) {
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
  uint32_t room;    // for each row block of each plane; 0 if they take what they need
  uint32_t unused;

  // take gives all the threads of a block the first item of its row blocks, which start at the given one. Without
  // room they need count() items. Which those are depends on the order of the blocks, and no result does.
  template <class Count> DEVICE uint32_t take(uint32_t rowBlock, Count count) const {
    if (room) return rowBlock * room;
    __shared__ uint32_t first;
    const uint32_t needed = count();
    if (threadIdx.x == 0) first = atomicAdd(tally, needed);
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
  uint32_t first = ~0u, end = 0;  // No column outside these has entries.

  // bound finds first and end for so many planes, from the present one on. It comes before the other methods.
  DEVICE void bound(uint32_t planes) {
    auto cover = [&](uint32_t lo, uint32_t hi) { first = min(first, lo), end = max(end, hi); };
    for (uint32_t p = plane; p < plane + planes; p++) {
      if (transposed) {
#pragma unroll 8
        for (uint32_t col = threadIdx.x; col < survey.bands; col += blockDim.x) {
          const uint2 h = *reinterpret_cast<const uint2*>(survey.hulls + p * survey.bands + col);
          if (h.x < firstBand + bands && firstBand < h.y) cover(col, col + 1);
        }
      } else if (const Hull h = survey.hull(p, firstBand + threadIdx.x % bands); h.pieces) {
        cover(h.first, h.end);
      }
    }
    __shared__ uint2 ofWarps[kMostListThreads / kWarp];
    for (int d = 1; d < kWarp; d *= 2) cover(__shfl_xor_sync(kAllLanes, first, d), __shfl_xor_sync(kAllLanes, end, d));
    if (threadIdx.x % kWarp == 0) ofWarps[threadIdx.x / kWarp] = {first, end};
    __syncthreads();
    for (uint32_t warp = 0; warp < blockDim.x / kWarp; warp++) cover(ofWarps[warp].x, ofWarps[warp].y);
    first = min(first, end);
  }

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
    for (uint32_t col = first + threadIdx.x; col < end; col += blockDim.x) own += has(col);
    __syncthreads();
    return groupPrefix(own, blockDim.x).total;
  }

  // each has a thread call f with each of those columns, and its place among them. It returns their number.
  template <class F> DEVICE uint32_t each(F f) const {
    uint32_t before = 0;
    for (uint32_t col = first + threadIdx.x; col - threadIdx.x < end; col += blockDim.x) {
      const bool listed = has(col);
      if (!__syncthreads_or(listed)) continue;
      const Prefix<uint32_t> place = groupPrefix(uint32_t(listed), blockDim.x);
      if (listed) f(col, before + place.before);
      before += place.total;
    }
    return before;
  }
};
