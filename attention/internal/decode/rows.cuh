// Attention without the tensor cores, in any type.
//
// Block: up to four rows of a tile, which find each other's keys in L1.
// Warp:  one row, 32 keys at a time.
// Lane:  every 32nd column, and the score of one key.
#pragma once

#include "attention/internal/decode/softmax.cuh"

constexpr int kColumns = kWidest / kWarp;  // of a lane

// reduceRow takes a row through its keys, of which it has some. It joins its chunks into whole and total, or stores them.
template <class T, class Scorer, class F> DEVICE void reduceRow(const DecodeArgs& args, const Piece& piece, const Row& row, Softmax<F>& whole, F (&total)[kColumns]) {
  const uint32_t lane = threadIdx.x % kWarp, place = threadIdx.x / kWarp;
  KeyRows<T> cache(args, piece, row.lo, row.hi - 1);
  const Scorer scorer(args, piece.sequence, row);
  const T* const q = args.at<T>(kQ, piece.sequence, row.head, row.token);
  Softmax<F> part = Softmax<F>::empty();
  F out[kColumns] = {};
  for (uint32_t first = row.lo, slot = piece.slot; first < row.hi; first += kWarp) {
    const uint32_t key = first + lane;
    auto own = cache.pairOf(first, lane);
    if (!own.found) own = {};
    F products[kWarp / 8][8] = {};
#pragma unroll 1
    for (uint32_t col = lane; col < args.width + lane; col += kWarp) {
      const F x = col < args.width ? widen(q[col * args.operands[kQ].colStep]) : 0;
      EACH(j, kWarp) {
        const T* const k = fromLane(own.key, j);
        products[j / 8][j % 8] += x * widen(k && col < args.width ? k[col * args.operands[kK].colStep] : T());
      }
    }
    F product = 0;
    EACH(i, kWarp / 8) {
      const F sum = allReduceUp(reduceScatter(products[i]), 8, kWarp);
      if (i == lane / 8) product = sum;
    }
    const F value = scorer(product, key), score = key < row.hi ? value : -INFINITY;
    if (isnan(score)) scorer.report(product, key);
    const F top = fmax(part.top, allReduce(score, kWarp, Larger{})), shrink = exp(part.top - top), weight = exp(score - top);
    part = {top, part.sum * shrink + weight};
    EACH(i, kColumns) out[i] *= shrink;
    const T* const counted = score == -INFINITY ? nullptr : own.value;
#pragma unroll 4
    for (int j = 0; j < kWarp; j++) {
      const T* const v = fromLane(counted, j);
      const F p = __shfl_sync(kAllLanes, weight, j);
      EACH(i, kColumns) {
        const uint32_t col = i * kWarp + lane;
        out[i] = fma(p, widen(v && col < args.valueWidth ? v[col * args.operands[kV].colStep] : T()), out[i]);
      }
    }

    if (first + kWarp < row.hi && !(args.invariant && (first + kWarp - row.lo) % kChunkKeys == 0)) continue;
    part.sum = allReduce(part.sum, kWarp);
    if (args.partials) {
      const Partial<F> partial(args, slot++, place);
      EACH(i, kColumns) if (kPartialHead + i * kWarp < args.partialSize) partial.template values<1>(i * kWarp + lane) = {out[i]};
      if (lane == 0) partial.softmax() = part;
    } else {
      const Blend<F> blend = whole.join(part);
      EACH(i, kColumns) total[i] = blend(total[i], out[i]);
    }
    part = Softmax<F>::empty();
    EACH(i, kColumns) out[i] = 0;
  }
  cache.reportBadPage();
}

template <class T, class Scorer> DEVICE void attendRows(const DecodeArgs& args) {
  using F = Compute<T>;
  const uint32_t lane = threadIdx.x % kWarp;
  eachPiece(args, [&](const Piece& piece) {
    const Row row = piece.row(args, threadIdx.x / kWarp, [](uint32_t, uint32_t token) { return token; });
    if (row.token >= args.tokens) return;
    awaitPriorGrid();
    Softmax<F> whole = Softmax<F>::empty();
    F total[kColumns] = {};
    if (row.lo < row.hi) reduceRow<T, Scorer>(args, piece, row, whole, total);
    if (args.partials) return;
    const F share = whole.finish(args, piece.sequence, row, lane == 0);
    T* const to = args.at<T>(kOut, piece.sequence, row.head, row.token);
    EACH(i, kColumns) {
      if (i * kWarp + lane < args.valueWidth) to[(i * kWarp + lane) * args.operands[kOut].colStep] = narrow<T>(times(total[i], share));
    }
  });
}
