// Attention without the tensor cores, in any type.
//
// Block:      up to four rows of a tile, which find each other's keys in L1.
// Warp:       one row, 32 keys at a time.
// Lane group: eight lanes take eight of those keys, 32 columns at a time.
// Lane:       four adjacent columns of the 32, and the score of one key.
#pragma once

#include "attention/internal/decode/softmax.cuh"

constexpr int kGroupLanes = 8, kLaneColumns = kWarp / kGroupLanes, kSlabs = kWidest / kWarp;

template <class T> struct alignas(sizeof(T) == 2 ? 8 : 16) Columns {
  T at[kLaneColumns];
};

// loadColumns takes those from col on that lie within a width. The others, and those of a null row, are zeros.
template <class T> __device__ __noinline__ Columns<T> loadColumns(const T* row, int64_t step, uint32_t col, uint32_t width) {
  Columns<T> x;
  EACH(j, kLaneColumns) x.at[j] = row && col + j < width ? row[(col + j) * step] : T();
  return x;
}

// GroupRows are the rows of keys or values that the lanes of a group have looked up.
template <class T> struct GroupRows {
  const T* rows[kGroupLanes];

  DEVICE explicit GroupRows(const T* own) { EACH(i, kGroupLanes) rows[i] = fromLane(own, threadIdx.x % kWarp / kGroupLanes * kGroupLanes + i); }

  // each calls f with each row's number and its columns from col on.
  template <class F> DEVICE void each(const DecodeArgs& args, Role role, uint32_t col, uint32_t width, F f) const {
    Columns<T> x[kGroupLanes] = {};
    if (RARE(!args.inPacks)) {
      EACH(i, kGroupLanes) x[i] = loadColumns(rows[i], args.operands[role].colStep, col, width);
    } else {
      EACH(i, kGroupLanes) if (rows[i] && col < width) x[i] = *reinterpret_cast<const Columns<T>*>(rows[i] + col);
    }
    EACH(i, kGroupLanes) f(i, x[i]);
  }
};

// The results are spread over the lanes: each has one column of each slab of 32.
DEVICE uint32_t resultColumn(int slab) { return slab * kWarp + threadIdx.x % kGroupLanes * kLaneColumns + threadIdx.x % kWarp / kGroupLanes; }

// reduceRow takes a row through its keys, of which it has some. It joins its chunks into whole and total, or stores them.
template <class T, class Scorer, class F> DEVICE void reduceRow(const DecodeArgs& args, const Piece& piece, const Row& row, Softmax<F>& whole, F (&total)[kSlabs]) {
  const uint32_t lane = threadIdx.x % kWarp, ownColumn = lane % kGroupLanes * kLaneColumns;
  KeyRows<T> cache(args, piece, row.lo, row.hi - 1);
  const Scorer scorer(args, piece.sequence, row);
  const T* const q = args.at<T>(kQ, piece.sequence, row.head, row.token);
  Softmax<F> part = Softmax<F>::empty();
  F out[kSlabs][kLaneColumns] = {};  // over the keys of the group
#pragma unroll 1
  for (uint32_t first = row.lo, slot = piece.slot; first < row.hi; first += kWarp) {
    const uint32_t key = first + lane;
    const auto own = cache.pairOf(first, lane);
    const GroupRows<T> keys(own.found ? own.key : nullptr);
    F products[kGroupLanes] = {};
#pragma unroll 1
    for (uint32_t col = ownColumn; col - ownColumn < args.width; col += kWarp) {
      F x[kLaneColumns];
      EACH(j, kLaneColumns) x[j] = widen(col + j < args.width ? q[col + j] : T());
      keys.each(args, kK, col, args.width, [&](int i, Columns<T> k) { EACH(j, kLaneColumns) products[i] = fma(x[j], widen(k.at[j]), products[i]); });
    }
    const F product = reduceScatter(products), value = scorer(product, key), score = key < row.hi ? value : -INFINITY;
    if (isnan(score)) scorer.report(product, key);
    const F top = fmax(part.top, allReduce(score, kWarp, Larger{})), shrink = exp(part.top - top), weight = exp(score - top);
    part = {top, fma(part.sum, shrink, weight)};

    const GroupRows<T> values(own.found && score != -INFINITY ? own.value : nullptr);
    F weights[kGroupLanes];
    EACH(i, kGroupLanes) weights[i] = __shfl_sync(kAllLanes, weight, i, kGroupLanes);
    EACH(slab, kSlabs) {
      if (slab * kWarp >= args.valueWidth) break;
      for (F& sum : out[slab]) sum = times(sum, shrink);
      values.each(args, kV, slab * kWarp + ownColumn, args.valueWidth, [&](int i, Columns<T> v) {
        EACH(j, kLaneColumns) out[slab][j] = fma(weights[i], widen(v.at[j]), out[slab][j]);
      });
    }

    if (first + kWarp < row.hi && !(args.invariant && (first + kWarp - row.lo) % kChunkKeys == 0)) continue;
    part.sum = allReduce(part.sum, kWarp);
    const Partial<F> partial(args, slot++, threadIdx.x / kWarp);
    const Blend<F> blend = whole.join(part);
    if (args.partials && lane == 0) partial.softmax() = part;
    EACH(slab, kSlabs) {
      if (kPartialHead + slab * kWarp >= args.partialSize) break;
      F sum = 0;
      EACH(j, kLaneColumns) {
        const F ofGroups = allReduceUp(out[slab][j], kGroupLanes, kWarp);
        sum = j == lane / kGroupLanes ? ofGroups : sum, out[slab][j] = 0;
      }
      if (args.partials) partial.template values<1>(resultColumn(slab)) = {sum};
      total[slab] = blend(total[slab], sum);
    }
    part = Softmax<F>::empty();
  }
  cache.reportBadPage();
}

template <class T, class Scorer> DEVICE void attendRows(const DecodeArgs& args) {
  using F = Compute<T>;
  eachPiece(args, [&](const Piece& piece) {
    const Row row = piece.row(args, threadIdx.x / kWarp, [](uint32_t, uint32_t token) { return token; });
    if (row.token >= args.tokens) return;
    awaitPriorGrid();
    Softmax<F> whole = Softmax<F>::empty();
    F total[kSlabs] = {};
    if (row.lo < row.hi) reduceRow<T, Scorer>(args, piece, row, whole, total);
    if (args.partials) return;
    const F share = whole.finish(args, piece.sequence, row, threadIdx.x % kWarp == 0);
    T* const to = args.at<T>(kOut, piece.sequence, row.head, row.token);
    EACH(slab, kSlabs) {
      if (resultColumn(slab) < args.valueWidth) to[resultColumn(slab) * args.operands[kOut].colStep] = narrow<T>(times(total[slab], share));
    }
  });
}
