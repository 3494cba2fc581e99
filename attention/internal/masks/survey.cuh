// The tiles of a mask that is made on the device, and how a block lists those of a row block.
#pragma once

#include "attention/internal/masks/survey.go.cuh"
#include "attention/internal/tiling/tiling.go.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/kernel/scan.cuh"
#include "internal/sparse/bisect.cuh"

// ones has those of the bits from lo up to hi that exist.
DEVICE uint32_t ones(int32_t lo, int32_t hi) { return __funnelshift_lc(0, ~0u, max(lo, 0)) & ~__funnelshift_lc(0, ~0u, max(hi, 0)); }

// Piece is neighbouring tiles of a band of queries that have one shape.
struct alignas(16) Piece {
  uint32_t col, end, shape;
  uint32_t before;  // the tiles of the band's earlier pieces
};

// Band counts what a band of queries has.
struct alignas(8) Band {
  uint32_t pieces, tiles;
};

// Survey has the round's bands of queries, or by keys all of them.
//
// By keys it can have an index, which finds the pieces that cross a column. Level k cuts the columns of tiles
// into cells of 2ᵏ, and a piece belongs to the cell that it starts in, at the lowest level that is as long.
// So it ends in that cell or the next, and crosses at least a quarter of the columns that look at it.
struct Survey {
  Band* bands;                   // [plane][band]
  Piece* pieces;                 // [plane][band][room], from left to right
  const int32_t *cells, *order;  // [plane][band × room]: the pieces in the order of their cells; null without an index
  uint32_t rows, keys;
  uint32_t firstBand;  // of the round, among the queries or the keys
  uint32_t bandCount, room, levels;
  uint32_t byKeys, unused;

  DEVICE uint32_t cols() const { return (keys + kSide - 1) / kSide; }
  // Cells are numbered from 1, as the nodes of a heap are.
  DEVICE uint32_t cell(uint32_t level, uint32_t col) const { return ((1u << levels) + col) >> level; }

  // last returns the last piece of a band in which a field is at most the value, or else the first.
  DEVICE Piece last(uint32_t band, uint32_t Piece::*field, uint32_t value) const {
    const Piece* piece = pieces + band * room;
    for (uint32_t n = bands[band].pieces; n > 1; n -= n / 2) {
      if (piece[n / 2].*field <= value) piece += n / 2;
    }
    return *piece;
  }

  DEVICE uint32_t shape(uint32_t band, uint32_t col) const {
    if (!bands[band].pieces) return kEmpty;
    const Piece piece = last(band, &Piece::col, col);
    return piece.col <= col && col < piece.end ? piece.shape : kEmpty;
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

// Column is the tiles that the bands of a row block have in one column, which by keys is a band of queries.
struct Column {
  uint32_t col, shapes[kMostListedBands];
};

// Lister goes through the columns of tiles of a row block, in a time that follows their number. Its methods
// are for the whole block, whose threads take a candidate each. Those lie in spans: by queries the tiles
// of each band, and by keys the pieces of each level's cells, or without an index all the bands of queries.
struct Lister {
  const Survey& survey;
  uint32_t firstBand, bands;  // within the round
  uint32_t plane, first;      // Each lane has a span.
  Prefix<uint32_t> candidates;

  // enter comes before the other methods.
  DEVICE void enter(uint32_t ofPlane) {
    static_assert(kFewestListThreads >= 2 * kWarp, "a warp finds each end of the spans");
    __shared__ uint32_t ends[2][kWarp];
    const uint32_t lane = threadIdx.x % kWarp, upper = threadIdx.x / kWarp;
    plane = ofPlane;
    __syncthreads();
    if (upper < 2) ends[upper][lane] = survey.order ? endOfLevel(lane, upper) : upper ? lengthOf(lane) : 0;
    __syncthreads();
    first = ends[0][lane], candidates = lanePrefix(ends[1][lane] - first, kWarp);
  }

  // each has a thread call f with each column that has entries, and its place among them. It returns their number.
  template <class F> DEVICE uint32_t each(F f) const {
    uint32_t before = 0;
    for (uint32_t i = threadIdx.x; i - threadIdx.x < candidates.total; i += blockDim.x) {
      uint32_t span = 0;
#pragma unroll
      for (int d = kWarp / 2; d > 0; d /= 2) span += __shfl_sync(kAllLanes, candidates.before, span + d) <= i ? d : 0;
      const uint32_t at = i + __shfl_sync(kAllLanes, first - candidates.before, span);
      Column column = {};
      const bool listed = i < candidates.total && (survey.byKeys ? findByKeys(column, at) : findByQueries(column, span, at));
      if (!__syncthreads_or(listed)) continue;
      const Prefix<uint32_t> place = groupPrefix(uint32_t(listed), blockDim.x);
      if (listed) f(column, before + place.before);
      before += place.total;
    }
    return before;
  }

  DEVICE uint32_t count() const { return each([](Column, uint32_t) {}); }

  DEVICE bool has(uint32_t band) const { return band < bands && firstBand + band < survey.bandCount; }
  DEVICE uint32_t own(uint32_t band) const { return plane * survey.bandCount + firstBand + band; }
  DEVICE uint32_t slots() const { return survey.bandCount * survey.room; }

  DEVICE uint32_t lengthOf(uint32_t span) const {
    if (survey.byKeys) return span == 0 ? survey.bandCount : 0;
    return has(span) ? survey.bands[own(span)].tiles : 0;
  }

  DEVICE uint32_t endOfLevel(uint32_t level, bool upper) const {
    if (level > survey.levels) return 0;
    const uint32_t col = survey.firstBand + firstBand;
    const uint32_t cell = upper ? survey.cell(level, min(col + bands, survey.cols()) - 1) + 1 : max(survey.cell(level, col) - 1, survey.cell(level, 0));
    return firstFrom(survey.cells + plane * slots(), 0, slots(), cell);
  }

  // A column is listed for the first of its bands.
  DEVICE bool findByQueries(Column& column, uint32_t band, uint32_t tile) const {
    const Piece piece = survey.last(own(band), &Piece::before, tile);
    column.col = piece.col + tile - piece.before;
#pragma unroll
    for (uint32_t b = 0; b < kMostListedBands; b++) {
      if (has(b)) column.shapes[b] = b == band ? piece.shape : survey.shape(own(b), column.col);
      if (b < band && column.shapes[b] != kEmpty) return false;
    }
    return true;
  }

  // With an index, a band of queries is listed for the first of its pieces that meets the keys.
  DEVICE bool findByKeys(Column& column, uint32_t at) const {
    const uint32_t col = survey.firstBand + firstBand;
    if (column.col = at; survey.order) {
      const uint32_t slot = survey.order[plane * slots() + at];
      const Piece* const piece = survey.pieces + plane * slots() + slot;
      if (piece->end <= col || piece->col >= col + bands || slot % survey.room > 0 && piece[-1].end > col) return false;
      column.col = slot / survey.room;
    }
    bool any = false;
#pragma unroll
    for (uint32_t b = 0; b < kMostListedBands; b++) {
      if (b < bands) any |= (column.shapes[b] = survey.shape(plane * survey.bandCount + column.col, col + b)) != kEmpty;
    }
    return any;
  }
};
