// sample: a dot product of a row of a and a row of b for each entry.
//
// Block: a range of consecutive entries, the same number for every block.
// Warp:  an equal share of that range, in rounds.
// Group: `lanes` lanes that take Batch consecutive entries in each round.
// Lane:  V columns at a time of each of those products. A butterfly of shuffles
//        then leaves each lane with one whole product, for a coalesced store.
//
// Bound by the gather of rows of b. A row of a is read once for a run of
// entries in the batch, and otherwise comes from L1.
//
// Trusts cuda.go: with V > 1, rows are whole, aligned packs.
#pragma once

#include "internal/sparse/columns.cuh"
#include "internal/sparse/walk.cuh"

// Twin of sampleArgs.
template <class T> struct SampleArgs {
  Rows rows;
  Split split;
  Values<T> s, scales;
  Dense<T> a, b;
  Batch<4> batch;  // of the four above
  int64_t width;
  Scalar alpha, beta;
};

// sumAcross adds each of the N values over the group. Lane i gets value i % N.
template <class F, int N> DEVICE F sumAcross(F (&values)[N], int lanes) {
#pragma unroll
  for (int half = N / 2; half > 0; half /= 2) {
    const bool upper = threadIdx.x & half;
#pragma unroll
    for (int j = 0; j < half; j++) {
      const F kept = upper ? values[j + half] : values[j], sent = upper ? values[j] : values[j + half];
      values[j] = kept + __shfl_xor_sync(kAllLanes, sent, half);
    }
  }
  for (int d = N; d < lanes; d *= 2) values[0] += __shfl_xor_sync(kAllLanes, values[0], d);
  return values[0];
}

template <class T, int V, int Batch> DEVICE void sample(const SampleArgs<T>& args) {
  using F = Compute<T>;
  const Rows& rows = args.rows;
  const Split& split = args.split;
  const int lanes = split.lanes, member = split.member(), leader = split.leader(), warp = threadIdx.x / kWarp;
  const auto ofItem = [&](int operand, auto array) { return array.from(args.batch.offset(operand, split.item())); };
  const Values<T> s = ofItem(0, args.s), scales = ofItem(1, args.scales);
  const Dense<T> a = ofItem(2, args.a), b = ofItem(3, args.b);
  const F alpha = args.alpha.template as<F>(), beta = args.beta.template as<F>();

  const uint32_t stop = split.start(warp + 1, rows.entries), round = kWarp / lanes * Batch;
  const uint32_t inRound = leader / lanes * Batch + member % Batch, last = rows.entries - 1;
  uint32_t e = split.start(warp, rows.entries);
  if (e >= stop) return;
  int32_t ownCol = loadOnce(rows.col + min(e + inRound, last)), ownRow = rows.rowOf(min(e + inRound, last));
  for (; e < stop; e += round) {
    int32_t row[Batch], col[Batch];
#pragma unroll
    for (int j = 0; j < Batch; j++) row[j] = fromLane(ownRow, leader + j), col[j] = fromLane(ownCol, leader + j);

    const uint32_t own = e + inRound, next = min(own + round, last);
    const bool stores = member < Batch && own <= last;
    const F scale = stores ? alpha * scales.of(own) : 0, old = stores && beta != 0 ? beta * widen(s[own]) : 0;
    ownCol = loadOnce(rows.col + next);
    const Mark mark = rows.mark(next);

    F dots[Batch] = {};
#pragma unroll(V == 1 ? 2 : 1)
    for (int64_t k = member * V; k < args.width; k += lanes * V) {
      Pack<T, V> left[Batch], right[Batch];
#pragma unroll
      for (int j = 0; j < Batch; j++) right[j] = loadColumns<V>(b, col[j], k);
#pragma unroll
      for (int j = 0; j < Batch; j++) {
        if (j == 0 || row[j] != row[j - 1]) left[j] = loadColumns<V>(a, row[j], k);
      }
#pragma unroll
      for (int j = 0; j < Batch; j++) {
        if (j > 0 && row[j] == row[j - 1]) left[j] = left[j - 1];
#pragma unroll
        for (int v = 0; v < V; v++) dots[j] += widen(left[j].at[v]) * widen(right[j].at[v]);
      }
    }
    ownRow = rows.rowOfRank(mark.rankOf(next));
    const F dot = sumAcross(dots, lanes);
    if (stores) s[own] = narrow<T>(scale * dot + old);
  }
}
